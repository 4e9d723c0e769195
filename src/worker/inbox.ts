// Where a hook leaves word of a session when no worker takes it. A note holds no text of the conversation.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Caller } from '../engine/caller.ts';
import type { Operations } from '../engine/engine.ts';
import type { SessionEvent } from '../engine/schemas/sessions.ts';
import { recordFault } from '../system/faults.ts';
import { privateFolder } from '../system/paths.ts';

interface Note {
  caller: Caller;
  event: SessionEvent;
}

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
    `${session.replace(/[^\w-]/g, '_').slice(0, 80)}.${mode ?? 'on'}.json`,
  );
  writeFileSync(`${path}.${process.pid}`, JSON.stringify(note), { mode: 0o600 });
  renameSync(`${path}.${process.pid}`, path);
}

/** Takes in the notes, exclusions first. One that cannot be taken in now stays for next time. */
export async function takeNotes(home: string, engine: Operations): Promise<void> {
  const names = existsSync(folderOf(home)) ? readdirSync(folderOf(home)).filter((name) => name.endsWith('.json')) : [];
  const isExclusion = (name: string): number => Number(/\.(?:off|recall-only)\.json$/.test(name));
  for (const name of names.sort((a, b) => isExclusion(b) - isExclusion(a))) {
    const path = join(folderOf(home), name);
    try {
      const { caller, event }: Note = JSON.parse(readFileSync(path, 'utf8'));
      await engine.call('event', caller, { ...event, deadline: 0 });
      rmSync(path, { force: true });
    } catch (error) {
      if (error instanceof SyntaxError) rmSync(path, { force: true });
      recordFault(home, 'inbox', error);
    }
  }
}
