// Where a hook leaves word of a session when no worker takes it. A note holds no text of the conversation.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../engine/caller.ts';
import type { Operations } from '../engine/engine.ts';
import type { SessionEvent } from '../engine/schemas/sessions.ts';
import { StetError } from '../system/errors.ts';
import { recordFault } from '../system/faults.ts';
import { parsedOrNull } from '../system/json.ts';
import { privateFolder } from '../system/paths.ts';

interface Note {
  caller: Caller;
  event: SessionEvent;
}

const ABANDONED_MS = 60_000;

const folderOf = (home: string): string => join(home, 'inbox');

export function leaveNote(
  home: string,
  { folder, session = '', mode, llm }: Caller,
  { client, transcript }: SessionEvent,
): void {
  // A reader's URL may hold a key, so only a refusal of the reader is kept.
  const note: Note = {
    caller: { folder, session, mode, llm: llm?.llm === 'off' ? { llm: 'off' } : undefined },
    event: { kind: 'end', client, transcript },
  };
  const path = join(
    privateFolder(folderOf(home)),
    `${session.replace(/[^\w-]/g, (unit) => `%${unit.charCodeAt(0)}`).slice(0, 200)}.${mode ?? 'on'}.json`,
  );
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(note), { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
}

/** Takes in the notes, exclusions first. One that cannot be taken in now stays for next time. */
export async function takeNotes(home: string, engine: Operations): Promise<void> {
  const names = existsSync(folderOf(home)) ? readdirSync(folderOf(home)) : [];
  const isExclusion = (name: string): number => Number(/\.(?:off|recall-only)\.json$/.test(name));
  for (const name of names.sort((a, b) => isExclusion(b) - isExclusion(a))) {
    const path = join(folderOf(home), name);
    const writtenAt = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    const written = writtenAt();
    if (written === undefined) continue;
    if (!name.endsWith('.json')) {
      if (Date.now() - written > ABANDONED_MS) rmSync(path, { force: true });
      continue;
    }
    try {
      const { caller = {}, event } = (parsedOrNull(readFileSync(path, 'utf8')) ?? {}) as Note;
      await engine.call('event', caller, { ...event, deadline: 0 });
    } catch (error) {
      recordFault(home, 'inbox', error);
      // A store that cannot take this note cannot take the next, and each try may wait long for a lock.
      if (error instanceof StetError && (error.code === 'unavailable' || error.code === 'damaged')) return;
      if (!(error instanceof StetError)) continue;
    }
    // One that a hook has written again meanwhile tells of more than was taken in.
    if (writtenAt() === written) rmSync(path, { force: true });
  }
}
