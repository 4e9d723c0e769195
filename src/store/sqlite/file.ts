// A store's file, as something to look into and to explain the faults of.
import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { StetError } from '../../system/errors.ts';

export type Row = Record<string, unknown>;

const REPLACING_MS = { notice: 200, longest: 10_000 };

export const codeOf = (error: unknown): string => String((error as { code?: string } | null)?.code);

export const openToRead = (path: string): Sqlite.Database =>
  new Sqlite(path, { readonly: true, fileMustExist: true, timeout: 1000 });

export function reading<T>(path: string, work: (file: Sqlite.Database) => T): T {
  const file = openToRead(path);
  try {
    return work(file);
  } finally {
    file.close();
  }
}

/** Hands over a query's rows up to the first that cannot be read, and says whether that was all of them. */
export function eachRow(path: string, query: string, onRow: (row: Row) => void, values: string[] = []): boolean {
  if (!existsSync(path)) return false;
  try {
    reading(path, (file) => {
      // SQLite then reads a file that is shorter than its header says.
      file.unsafeMode().pragma('writable_schema = on');
      for (const row of file.prepare<string[], Row>(query).iterate(...values)) onRow(row);
    });
    return true;
  } catch (error) {
    // A lock or a full disk is no damage, and must not be taken for the end of what can be read.
    if (/^SQLITE_(?:CORRUPT|NOTADB|ERROR|CONSTRAINT|MISMATCH|TOOBIG)/.test(codeOf(error))) return false;
    throw error;
  }
}

export function isBeingReplaced(path: string): boolean {
  return Date.now() - (statSync(`${path}.replacing`, { throwIfNoEntry: false })?.mtimeMs ?? 0) < REPLACING_MS.longest;
}

/** Keeps hooks from opening the store meanwhile: one could write the old file's pages into the new one's log. */
export async function replacing(path: string, work: () => void): Promise<void> {
  writeFileSync(`${path}.replacing`, '');
  await sleep(REPLACING_MS.notice)
    .then(work)
    .finally(() => rmSync(`${path}.replacing`, { force: true }));
}

/** Says what one of SQLite's codes, or the system's, means for the person. Other errors pass through. */
export function explained(error: unknown, path: string): unknown {
  const code = codeOf(error);
  const fault = (kind: 'damaged' | 'unavailable', what: string): StetError =>
    new StetError(kind, `The store at ${path} ${what}`, { cause: error });
  if (/^SQLITE_(?:CORRUPT|NOTADB)/.test(code))
    return fault('damaged', 'is damaged. It was left as it is; `stet doctor --fix` repairs it.');
  if (/^SQLITE_(?:BUSY|LOCKED)/.test(code))
    return fault('unavailable', 'is locked by another program. Close that program and try again.');
  if (/^SQLITE_(?:READONLY|CANTOPEN)|^EROFS$/.test(code))
    return fault('unavailable', 'cannot be written. Check its permissions.');
  if (/^SQLITE_(?:FULL|IOERR)|^(?:ENOSPC|EDQUOT|EFBIG)$/.test(code))
    return fault('unavailable', 'could not be written: the disk is full or failing. Nothing stored was lost.');
  if (error instanceof Sqlite.SqliteError && /^no such table|^vtable constructor/.test(error.message))
    return fault('damaged', `has lost a part (${error.message}). \`stet doctor --fix\` repairs it.`);
  return error;
}
