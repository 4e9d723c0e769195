// What both benchmarks need round them: a scratch folder, npm, and a quick way to put a session in a store.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { spawnSync } from 'cross-spawn';
import { appendTurns, turnOf } from '../src/capture/append.ts';
import type { Store } from '../src/store/store.ts';
import { StetError } from '../src/system/errors.ts';

export interface Message {
  id: string;
  role: 'user' | 'assistant';
  text: string;
  at: number;
}

export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'stet-bench-')));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** npm's own output goes to stderr, so that stdout holds only the tables. */
export function npm(args: string[], cwd: string): void {
  if (spawnSync('npm', args, { cwd, stdio: ['ignore', 2, 2] }).status !== 0)
    throw new StetError('unavailable', `\`npm ${args.join(' ')}\` failed in ${cwd}. Its output above says why.`);
}

/** Redacts, stores and indexes by keyword, as an import does. */
export async function storeSession(store: Store, project: string, id: string, messages: Message[]): Promise<void> {
  const turns = await Promise.all(messages.map(({ at, ...said }) => turnOf({ kind: 'said', ...said }, at)));
  await store.sessions.ensure({ id, project, client: 'bench', mode: 'on', folder: null, started_at: messages[0]!.at });
  await appendTurns(store, id, { turns: turns.filter((turn) => turn !== undefined) });
}
