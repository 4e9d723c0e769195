import { statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { WorkerCard } from './protocol.ts';

export interface Lock {
  release(): void;
}

/** Referred to for as long as they are held, or the collector would close them. */
const held = new Set<Sqlite.Database>();

/** The right to be the store's worker, unless another process has it. The system frees it however its process ends. */
export function takeLock(home: string, waitMs: number): Lock | undefined {
  const path = join(home, 'worker.lock');
  // Stet never writes to it, and SQLite would refuse a file that something else had filled.
  if (statSync(path, { throwIfNoEntry: false })?.size) truncateSync(path);
  const file = new Sqlite(path, { timeout: waitMs });
  try {
    file.pragma('journal_mode = memory');
    file.exec('begin exclusive');
  } catch (error) {
    file.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
  held.add(file);
  return { release: () => void held.delete(file.close()) };
}

export function isLocked(home: string): boolean {
  const lock = takeLock(home, 0);
  lock?.release();
  return !lock;
}

export function kill({ pid }: WorkerCard): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
