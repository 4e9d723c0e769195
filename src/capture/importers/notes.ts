import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { LIMITS } from '../../limits.ts';
import { CONFIDENCE, type MemoryType } from '../../records.ts';
import { StetError } from '../../system/errors.ts';
import { MARKDOWN_MARK } from './export-format.ts';
import { date, key, plainFields, tags, typeNamed } from './fields.ts';
import type { Importer } from './importer.ts';
import type { Intake, Note } from './intake.ts';
import { isJson, isObject, type Json } from './json.ts';
import { IMPORT_LIMITS } from './limits.ts';
import { parseMarkdown, type Statement } from './markdown.ts';
import { textOf } from './text.ts';

/** The types of Claude Code's auto memory, with Stet's type where one follows from it. */
const TOPIC_TYPES = new Map<string, MemoryType | undefined>([
  ['user', undefined],
  ['project', undefined],
  ['feedback', 'preference'],
  ['reference', 'fact'],
]);

export type FileNote = Omit<Note, 'project'> & Pick<Statement, 'lastLine'>;

export const isMarkdownName = (path: string): boolean => /\.(?:md|markdown)$/i.test(path);

/** Front matter with its `metadata` lifted to the top, since Claude Code has written its fields in both places. */
async function fieldsIn(frontMatter: string): Promise<Json> {
  if (!frontMatter) return {};
  const { parseDocument, visit } = await import('yaml');
  // These are written as prose, often with a bare colon, which would take the fields below with it.
  const quoted = frontMatter.replace(/(?<=^(?:name|title|description): +)[^\s"'|>].*: .*/gim, (text) =>
    JSON.stringify(text),
  );
  const document = parseDocument(quoted, { strict: false, logLevel: 'silent' });
  visit(document, { Alias: () => visit.REMOVE });
  const top: unknown = document.toJS();
  const fields = isObject(top) ? plainFields(top) : {};
  return { ...fields, ...(isObject(fields.metadata) && plainFields(fields.metadata)) };
}

/** The notes in a Markdown file, and the project that it names. */
export async function notesAt(
  path: string,
  intake: Intake,
): Promise<{ notes: FileNote[]; project: string | undefined }> {
  const source = textOf(path);
  if (source.trimStart().startsWith(MARKDOWN_MARK))
    throw new StetError('invalid', 'A Markdown export is for reading. Import what `stet export` prints by default.');
  const { frontMatter, body, statements, titles } = parseMarkdown(source);
  const fields = await fieldsIn(frontMatter);
  const kind = typeof fields.type === 'string' ? fields.type.trim().toLowerCase() : '';
  const isTopic = TOPIC_TYPES.has(kind) && Boolean(fields.name && fields.description);
  const written = date.safeParse(fields.modified ?? fields.updated ?? fields.date).data;
  const common = {
    at: written ?? Math.floor(statSync(path).mtimeMs),
    tags: tags.safeParse(fields.tags).data,
    byPerson: !isTopic,
    confidence: isTopic ? CONFIDENCE.medium : CONFIDENCE.high,
    session: key.safeParse(fields.originsessionid).data,
  };
  const type = isTopic ? TOPIC_TYPES.get(kind) : typeNamed(kind);
  const project = key.safeParse(fields.project).data?.trim();

  // A topic file is one fact, with its reason and its use.
  if (isTopic && statements.length && body.length <= LIMITS.memoryCharacters) {
    const { line, lastLine } = statements[0]!;
    const situation = typeof fields.description === 'string' ? fields.description : '';
    const content = body.replace(/^(?:#{1,6} .*\n+)+/, '').replace(/\n{2,}/g, '\n');
    return { project, notes: [{ ...common, type, content, situation, lastLine, place: `line ${line}`, slot: path }] };
  }
  if (titles.length)
    intake.warn(`taken for a title, not a note: line ${titles.join(', ')}. To keep one, end it with a full stop`);
  const notes = statements.map(({ line, lastLine, text, headings }) => ({
    ...common,
    type: headings.map(typeNamed).findLast(Boolean) ?? type,
    content: text,
    situation: headings.join(' / '),
    lastLine,
    place: `line ${line}`,
  }));
  return { project, notes };
}

export const markdownNotes: Importer = {
  name: 'Markdown notes',
  mostBytes: IMPORT_LIMITS.notesBytes,
  loose: true,
  // Any text is valid Markdown, so here the name must help to keep source code out.
  recognises: (head) =>
    isMarkdownName(head.path) ||
    (!isJson(head) &&
      (/\.txt$/i.test(head.path) ||
        (!extname(head.path) && !head.text.startsWith('#!') && /^[-*] \S/m.test(head.text)))),
  async run(path, intake) {
    const { notes, project: name } = await notesAt(path, intake);
    const project = await (name ? intake.named(name) : intake.here());
    await intake.notes(notes.map((note) => ({ ...note, project })));
  },
};
