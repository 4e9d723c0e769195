// Claude Code's own notes, in <config folder>/projects/<slug of the repository's folder>/memory.
import { existsSync, globSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CONFIDENCE, UNFILED } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import { parsedOrNull } from '../../system/json.ts';
import { linesOf } from '../transcript/lines.ts';
import type { Importer } from './importer.ts';
import type { Intake } from './intake.ts';
import { isObject } from './json.ts';
import { IMPORT_LIMITS } from './limits.ts';
import { isMarkdownName, notesAt } from './notes.ts';
import { textOf } from './text.ts';

const INDEX = 'MEMORY.md';
/** How much of the index Claude Code puts in every context. */
const LOADED = { lines: 200, bytes: 25_000 };
/** An index line that points at a topic file, which holds the fact itself. */
const POINTER = /(?:^|[:：]\**\s)\**\[[^\]]*\]\((?![a-z]+:)[^)]+\.md\)/i;
const SEARCHED_LINES = 20;

export const isSlug = (name: string): boolean => /^(?:-|[A-Za-z]--)[A-Za-z\d-]*$/.test(name);
const slugOf = (folder: string): string => folder.replace(/[^A-Za-z\d]/g, '-');

export const autoMemory: Importer = {
  name: "Claude Code's auto memory",
  mostBytes: IMPORT_LIMITS.notesBytes,
  recognises: ({ path }) =>
    isMarkdownName(path) && basename(dirname(path)) === 'memory' && isSlug(basename(dirname(dirname(path)))),
  async run(path, intake) {
    const { store, dryRun, assigned } = intake.job;
    const memoryFolder = dirname(path);
    const folder = await folderOf(dirname(memoryFolder), store);
    const project = folder ? await intake.ofFolder(folder) : assigned ? await intake.here() : UNFILED;
    const isIndex = basename(path).toLowerCase() === INDEX.toLowerCase();
    const notes = (await notesAt(path, intake)).notes.filter(({ content }) => !(isIndex && POINTER.test(content)));
    const before = intake.tally.memories;
    const ids = await intake.notes(
      notes.map((note) => ({ ...note, project, byPerson: false, confidence: CONFIDENCE.medium })),
    );
    if (!folder && !assigned && intake.tally.memories > before)
      intake.warn('the folder that it is about was not found, so it is unfiled');
    if (dryRun || (!isIndex && existsSync(join(memoryFolder, INDEX)))) return;
    const lines = isIndex ? loadedLines(textOf(path)) : 0;
    const loaded = ids.filter((id, index): id is string => Boolean(id) && notes[index]!.lastLine <= lines);
    await noteLoaded(intake, project, memoryFolder, loaded);
  },
};

function loadedLines(index: string): number {
  const bytes = Buffer.from(index);
  const lines = bytes.subarray(0, LOADED.bytes).toString().split('\n').length;
  return Math.min(LOADED.lines, bytes.length > LOADED.bytes ? lines - 1 : lines);
}

/** Tells injection which memories Claude has already. In doubt one is left off: said twice is better than never. */
async function noteLoaded({ job: { store } }: Intake, project: string, folder: string, ids: string[]): Promise<void> {
  const reworded = (await store.changes.of(ids)).filter(({ before }) => before.content).map(({ memory }) => memory);
  // Two clones are one project, but each has an index of its own.
  const name = `auto memory in ${project}`;
  const byFolder = {
    ...(await store.state.get<Record<string, string[]>>(name)),
    [folder]: ids.filter((id) => !reworded.includes(id)),
  };
  const lists = Object.entries(byFolder).filter(([path]) => existsSync(path));
  await store.state.set(name, Object.fromEntries(lists));
  await store.state.set(
    `loaded by claude-code in ${project}`,
    byFolder[folder]!.filter((id) => lists.every(([, list]) => list.includes(id))),
  );
}

/** A slug cannot be turned back into its path. Paths that are known are tried against it, and then the disk. */
async function folderOf(projectFolder: string, store: Store): Promise<string | undefined> {
  const slug = basename(projectFolder);
  const fitting = (path: string): string[] => {
    const start = path.slice(0, slug.length);
    return slugOf(start) === slug && /^[\\/]?$/.test(path.charAt(slug.length)) ? [start] : [];
  };
  const theOne = (paths: string[]): string | undefined => (new Set(paths).size === 1 ? paths[0] : undefined);
  for (const transcript of globSync('*.jsonl', { cwd: projectFolder })) {
    for (const { text } of linesOf(join(projectFolder, transcript), 0).take(SEARCHED_LINES)) {
      const record = parsedOrNull(text ?? '');
      const [found] = isObject(record) && typeof record.cwd === 'string' ? fitting(record.cwd) : [];
      if (found) return found;
    }
  }
  const known = (await store.projects.list()).flatMap(({ folders }) => folders.flatMap(fitting));
  return theOne(known) ?? theOne(onDisk(slug.startsWith('-') ? '/' : `${slug[0]}:\\`, slug));
}

function onDisk(folder: string, slug: string): string[] {
  if (slugOf(folder) === slug) return [folder];
  return globSync(['*', '.*'], { cwd: folder })
    .map((name) => join(folder, name))
    .filter((path) => `${slug}-`.startsWith(`${slugOf(path)}-`))
    .flatMap((path) => onDisk(path, slug));
}
