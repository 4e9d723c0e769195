// Claude Code changes its own notes as it works. Read again for each session, they are neither missed nor given twice.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Session } from '../../records.ts';
import type { Call } from '../call.ts';
import { importFiles } from '../operations/importing.ts';
import type { Runtime } from '../runtime.ts';
import type { SessionEvent } from '../schemas/sessions.ts';

const refreshed = new WeakMap<Runtime, Set<string>>();

/** A start that finds no worker is answered by the hook itself, so the first prompt that a worker hears counts too. */
export function refreshAutoMemory(call: Call, session: Session, { client, kind, transcript }: SessionEvent): void {
  if (client !== 'claude-code' || !transcript || session.mode === 'excluded') return;
  const sessions = refreshed.get(call.runtime) ?? new Set<string>();
  if (kind !== 'start' && (kind !== 'prompt' || sessions.has(session.id))) return;
  refreshed.set(call.runtime, sessions.add(session.id));

  const folder = join(dirname(transcript), 'memory');
  call.background.aside(`auto memory in ${folder}`, async () => {
    // The event's answer goes out first.
    await setImmediate();
    if (!existsSync(folder)) return;
    // Anywhere else, the files would be taken for the person's own notes.
    const { isSlug } = await import('../../capture/importers/auto-memory.ts');
    if (!isSlug(basename(dirname(folder)))) return;
    await importFiles({ ...call, onProgress() {} }, { paths: [folder], wait: 'keywords', read: false, dryRun: false });
  });
}
