// The API's memory tool, on the store.
import { erase } from '../../capture/forget.ts';
import { redact, withoutPrivate } from '../../capture/redact/redact.ts';
import type { Store } from '../../store/store.ts';
import { StetError } from '../../system/errors.ts';
import { assertMayWrite, type Call, placeOf } from '../call.ts';
import type { Checked } from '../schemas.ts';
import { inserted, numbered, replaced } from './edits.ts';
import { filesIn, type NoteFile, readNote, turnsOf, writeNote } from './files.ts';
import { checkedPath, isWithin, ROOT } from './paths.ts';

export interface NotesAnswer {
  /** For the model. */
  text: string;
  /** The session that now holds the file, if one was written. */
  session?: string;
}

type Command<Name> = Extract<Checked<'notes'>, { command: Name }>;

/** One project's files, inside a transaction. */
interface Folder {
  store: Store;
  project: string;
  files: NoteFile[];
  now: number;
}

const NOTE_LIMITS = { characters: 32_000, files: 500 } as const;

function under({ files }: Folder, path: string): NoteFile[] {
  const found = files.filter((file) => isWithin(file.path, path));
  if (found.length || path === ROOT) return found;
  throw new StetError('not-found', `The path ${path} does not exist. View ${ROOT} to see what does.`);
}

function fileAt(folder: Folder, path: string): NoteFile {
  const file = under(folder, path).find((one) => one.path === path);
  if (file) return file;
  throw new StetError('invalid', `${path} is a directory. Name a file in it.`);
}

function assertFree({ files }: Folder, path: string): void {
  const taken =
    path === ROOT ? ROOT : files.find((file) => isWithin(file.path, path) || isWithin(path, file.path))?.path;
  if (taken) throw new StetError('invalid', `${taken} already exists. Edit it, delete it, or choose another path.`);
}

function withinLimit(text: string): string {
  if (text.length <= NOTE_LIMITS.characters) return text;
  throw new StetError('too-large', `A file may have ${NOTE_LIMITS.characters} characters at most. Split it in two.`);
}

/** Redaction may lengthen a text, and must not then cut it. */
const cleaned = async (text: string): Promise<string> =>
  withinLimit(await redact(withinLimit(text), 4 * NOTE_LIMITS.characters));

/** Writes what `edit` makes of the new words. They are redacted alone, and again in place, where a secret may form. */
async function save(
  { store, project, now }: Folder,
  path: string,
  old: NoteFile | undefined,
  words: string,
  edit: (text: string, words: string) => string,
): Promise<NotesAnswer> {
  const safe = await cleaned(words);
  const edited = edit(old ? await readNote(store, old) : '', safe);
  // An open span would take the rest of the file with it.
  if (withoutPrivate(edited) !== edited)
    throw new StetError('invalid', 'Nothing was changed: this edit would open a <private> span.');
  const text = await cleaned(edited);
  const session = await writeNote(store, { project, path, text, at: now }, old);
  const isAltered = safe !== words.replace(/\r\n?/g, '\n') || text !== edited;
  const warning = isAltered ? ' Secrets and private spans were taken out.' : '';
  return { text: `The file ${path} has been ${old ? 'edited' : 'created'}.${warning}`, session };
}

async function view(folder: Folder, { path: given, view_range }: Command<'view'>): Promise<NotesAnswer> {
  const path = await checkedPath(given);
  const found = under(folder, path);
  if (found[0]?.path === path) {
    const lines = numbered(await readNote(folder.store, found[0]), view_range ?? undefined);
    return { text: `Here's the content of ${path} with line numbers:\n${lines}` };
  }
  const lines: string[] = [];
  for (const file of found) lines.push(`${Buffer.byteLength(await readNote(folder.store, file))}B\t${file.path}`);
  return { text: lines.length ? [`Here are the files in ${path}:`, ...lines].join('\n') : `${path} is empty.` };
}

async function create(folder: Folder, { path: given, file_text }: Command<'create'>): Promise<NotesAnswer> {
  const path = await checkedPath(given);
  assertFree(folder, path);
  if (folder.files.length >= NOTE_LIMITS.files)
    throw new StetError('too-large', `${ROOT} may hold ${NOTE_LIMITS.files} files at most. Delete or merge some.`);
  return save(folder, path, undefined, file_text, (_, words) => words);
}

async function edit(folder: Folder, input: Command<'str_replace' | 'insert'>): Promise<NotesAnswer> {
  const file = fileAt(folder, await checkedPath(input.path));
  return input.command === 'insert'
    ? save(folder, file.path, file, input.insert_text, (text, words) => inserted(text, input.insert_line, words))
    : save(folder, file.path, file, input.new_str, (text, words) => replaced(text, input.old_str, words));
}

async function rename(folder: Folder, { old_path, new_path }: Command<'rename'>): Promise<NotesAnswer> {
  const [from, to] = [await checkedPath(old_path), await checkedPath(new_path)];
  const moved = under(folder, from);
  if (isWithin(to, from)) throw new StetError('invalid', `${from} cannot be moved into itself.`);
  assertFree(folder, to);
  for (const { session, path } of moved)
    await folder.store.sessions.update(session, { files: [to + path.slice(from.length)] });
  return { text: `Renamed ${from} to ${to}.` };
}

/** Deleting is forgetting: the text leaves the file's bytes, which cannot be done inside a transaction. */
async function remove({ runtime }: Call, folder: Folder, { path: given }: Command<'delete'>): Promise<NotesAnswer> {
  const path = await checkedPath(given);
  if (path === ROOT)
    throw new StetError('invalid', `${ROOT} itself cannot be deleted. Name a file or a directory in it.`);
  for (const file of under(folder, path)) {
    const doomed = { memories: [], turns: await turnsOf(folder.store, file) };
    await runtime.withModels('prompt', (context) => erase(context, doomed, { session: file.session }));
  }
  return { text: `Deleted ${path}.` };
}

export async function notes(call: Call, input: Checked<'notes'>): Promise<NotesAnswer> {
  const { runtime, background, caller } = call;
  const { project, excluded } = await placeOf(call, true);
  if (excluded || caller.mode === 'off') throw new StetError('invalid', 'Memory is off here, so there are no files.');
  if (input.command !== 'view') await assertMayWrite(call);
  const open = async (store: Store): Promise<Folder> => ({
    store,
    project,
    files: await filesIn(store, project),
    now: runtime.now(),
  });
  // The model may send several edits of one file at once.
  const answer = await runtime.inTurn(async () => {
    if (input.command === 'delete') return remove(call, await open(runtime.store), input);
    return runtime.store.transaction(async (store) => {
      const folder = await open(store);
      if (input.command === 'view') return view(folder, input);
      if (input.command === 'create') return create(folder, input);
      return input.command === 'rename' ? rename(folder, input) : edit(folder, input);
    });
  });
  if (answer.session) background.wake();
  return answer;
}
