// A file of the memory tool is kept as a session whose turns are its paragraphs. So search finds it, and export and
// forgetting reach it. The model may have copied anything into it, so it is never judged, read or injected.
import { randomUUID } from 'node:crypto';
import type { Turn } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import { dropSessions } from '../../store/upkeep.ts';

export interface NoteFile {
  path: string;
  session: string;
}

const SESSION_PREFIX = 'notes-';
const CLIENT = 'memory-tool';
/** Up to a blank line, else to the end, else to a line's end, else as much as fits. */
const PARAGRAPH = /.{80,1200}?\n\n|.{1,1200}$|.{1,1200}\n|.{1,1200}/gsu;

export const paragraphsOf = (text: string): string[] => text.match(PARAGRAPH) ?? [];

/** In the order of their paths. */
export async function filesIn(store: Store, project: string): Promise<NoteFile[]> {
  return (await store.sessions.list({ project, idPrefix: SESSION_PREFIX }))
    .filter(({ client, files }) => client === CLIENT && files.length)
    .map(({ id, files }) => ({ path: files[0]!, session: id }))
    .sort((a, b) => a.path.localeCompare(b.path));
}

export const turnsOf = (store: Store, { session }: NoteFile): Promise<Turn[]> =>
  store.turns.range(session, 0, 2 ** 31 - 1);

export async function readNote(store: Store, file: NoteFile): Promise<string> {
  return (await turnsOf(store, file)).map(({ content }) => content).join('');
}

/** Puts redacted text in place of `old`, and returns the new session. Call it in a transaction. */
export async function writeNote(
  store: Store,
  { project, path, text, at }: { project: string; path: string; text: string; at: number },
  old?: NoteFile,
): Promise<string> {
  if (old) {
    await store.turns.remove(await turnsOf(store, old));
    await dropSessions(store, [old.session]);
  }
  const session = SESSION_PREFIX + randomUUID();
  const paragraphs = paragraphsOf(text);
  await store.sessions.ensure({ id: session, project, client: CLIENT, mode: 'headless', folder: null, started_at: at });
  await store.turns.insert(
    paragraphs.map((content, seq) => {
      const place = { id: randomUUID(), project, session, seq, exchange: seq, at };
      return { ...place, role: 'assistant', content, spans: [[0, content.length, 'pasted']], quotable: false };
    }),
  );
  // A session is listed only if it counts a turn, and an empty file is still a file.
  const count = Math.max(1, paragraphs.length);
  await store.sessions.update(session, { files: [path], turn_count: count, judged: count });
  return session;
}
