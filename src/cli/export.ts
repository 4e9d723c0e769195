// Writes an export as it is fetched, a page at a time.
import { createWriteStream, existsSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import {
  EXPORT_KINDS,
  EXPORT_VERSION,
  type ExportKind,
  MARKDOWN_MARK,
  type Written,
} from '../capture/importers/export-format.ts';
import type { Output } from '../engine/engine.ts';
import type { Input } from '../engine/schemas.ts';
import { GLOBAL, isUnconfirmed, MEMORY_TYPES, type MemoryType, shortId } from '../records.ts';
import { StetError } from '../system/errors.ts';
import { day, oneLine } from './terminal.ts';

type Request = Omit<Input<'export'>, 'all'>;
export type FetchPage = (request: Request) => Promise<Output<'export'>>;

const HEADINGS: Record<MemoryType, string> = {
  fact: 'Facts',
  decision: 'Decisions',
  pitfall: 'Pitfalls',
  preference: 'Preferences',
};
const RETIRED = 'No longer current';
const SPEAKERS = { user: 'You', assistant: 'Claude', error: 'Failed command' };

async function* pagesOf<Kind extends ExportKind>(
  fetch: FetchPage,
  request: Request & { kind: Kind },
): AsyncGenerator<Written<Kind>[]> {
  let after: string | undefined;
  do {
    const { lines, next } = await fetch({ ...request, after });
    yield lines as Written<Kind>[];
    after = next;
  } while (after);
}

async function allOf<T>(pages: AsyncIterable<T[]>): Promise<T[]> {
  const all: T[][] = [];
  for await (const page of pages) all.push(page);
  return all.flat();
}

export async function* jsonLines(fetch: FetchPage): AsyncGenerator<string> {
  const written = (lines: object[]): string => lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  // Nothing is written until the first page has come, so that a refusal leaves no start of a file.
  let header = written([{ kind: 'stet-export', version: EXPORT_VERSION }]);
  for (const kind of EXPORT_KINDS) {
    for await (const lines of pagesOf(fetch, { kind })) {
      yield header + written(lines);
      header = '';
    }
  }
  yield written([{ kind: 'end' }]);
}

/** Stored text as a viewer will show it, not obey it: no markup, image or heading but its code spans. */
const asText = (text: string): string =>
  oneLine(text).replace(/(?<!`)`[^`]+`(?!`)|[\\`<[]|^[#>~+*-]/g, (found) => (found.length > 1 ? found : `\\${found}`));

function fenced(text: string): string {
  const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text.replace(/[^\P{Cc}\n\t]/gu, '')}\n${fence}`;
}

function bullet(memory: Written<'memory'>): string {
  const details = [
    day(memory.stated_at),
    shortId(memory.id),
    memory.status !== 'active' && memory.status,
    memory.superseded_by && `by ${shortId(memory.superseded_by)}`,
    memory.pinned && 'pinned',
    isUnconfirmed(memory) && 'unconfirmed',
    memory.outdated && `${memory.outdated} is gone`,
    memory.tags.length > 0 && `tags: ${memory.tags.join(', ')}`,
  ];
  return `- ${asText(memory.content)}  \n  *${asText(details.filter(Boolean).join(' · '))}*\n`;
}

async function* conversationsIn(fetch: FetchPage, project: string): AsyncGenerator<string> {
  const sessions = await allOf(pagesOf(fetch, { kind: 'session', project }));
  for (const { id, started_at } of sessions.sort((a, b) => a.started_at.localeCompare(b.started_at))) {
    const turns = await allOf(pagesOf(fetch, { kind: 'turn', session: id }));
    if (turns.length) yield `\n### Conversation of ${day(started_at)} (${asText(shortId(id))})\n`;
    for (const { role, content } of turns) yield `\n**${SPEAKERS[role]}**\n\n${fenced(content)}\n`;
  }
}

/** Each project's memories by type, then those that no longer hold, then if wanted its conversations. */
export async function* markdown(fetch: FetchPage, withConversations: boolean): AsyncGenerator<string> {
  const projects = await allOf(pagesOf(fetch, { kind: 'project' }));
  yield `${MARKDOWN_MARK}\n\n# Memories\n`;
  for (const { id, name } of projects) {
    let title = `\n## ${id === GLOBAL ? 'All projects' : asText(name)}\n`;
    const sections = new Map<string, string>(
      [...MEMORY_TYPES.map((type) => HEADINGS[type]), RETIRED].map((h) => [h, '']),
    );
    for await (const memories of pagesOf(fetch, { kind: 'memory', project: id })) {
      for (const memory of memories) {
        const heading = memory.status === 'active' ? HEADINGS[memory.type] : RETIRED;
        sections.set(heading, sections.get(heading) + bullet(memory));
      }
    }
    const listed = [...sections].flatMap(([heading, bullets]) => (bullets ? `\n### ${heading}\n\n${bullets}` : []));
    for (const parts of [listed, withConversations ? conversationsIn(fetch, id) : []]) {
      for await (const part of parts) {
        yield title + part;
        title = '';
      }
    }
  }
}

/** A file is for its owner alone, and takes the place of an older one only once it is whole. */
export async function writeOut(text: AsyncIterable<string>, path: string | undefined): Promise<void> {
  if (!path) return pipeline(text, process.stdout, { end: false });
  if (!existsSync(dirname(path))) throw new StetError('not-found', `There is no folder ${dirname(path)} to write to.`);
  // Moving a file into the place of a device or a pipe would replace it.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false)
    throw new StetError('invalid', `${path} is not a plain file. Leave out --output to write to stdout.`);
  const partial = `${path}.${process.pid}.partial`;
  try {
    await pipeline(text, createWriteStream(partial, { mode: 0o600, flush: true }));
    renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true });
  }
}
