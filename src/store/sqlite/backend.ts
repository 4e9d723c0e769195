import { closeSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  sql,
} from 'kysely';
import { StetError } from '../../system/errors.ts';
import { privateFolder } from '../../system/paths.ts';
import type { Backend } from '../backend.ts';
import type { Tables } from '../schema.ts';
import { INDEX_SCHEMA, listed, SqliteIndex } from './index-driver.ts';

const KEPT_STATEMENTS = 300;

/** Takes the write lock at the start. Taken later, it fails at once if another process has written meanwhile. */
class ImmediateDriver extends SqliteDriver {
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

function dialectFor(file: Sqlite.Database): SqliteDialect {
  const statements = new Map<string, Sqlite.Statement>();
  const database: SqliteDatabase = {
    close: () => file.close(),
    prepare(text) {
      if (statements.size > KEPT_STATEMENTS) statements.clear();
      if (!statements.has(text)) statements.set(text, file.prepare(text));
      return statements.get(text)!;
    },
  };
  return new (class extends SqliteDialect {
    override createDriver(): Driver {
      return new ImmediateDriver({ database });
    }
  })({ database });
}

/** Opens the file at `path`, or ':memory:'. `waitMs` is how long a write waits for another process's lock. */
export function sqliteBackend(path: string, waitMs = 10_000): Backend {
  if (path !== ':memory:') {
    privateFolder(dirname(path));
    // Made here for its mode, and only if it is new: closing a file would drop this process's locks on it.
    if (!statSync(path, { throwIfNoEntry: false })) closeSync(openSync(path, 'a', 0o600));
  }
  const file = new Sqlite(path, { timeout: waitMs });
  try {
    for (const setting of [
      'journal_mode = wal',
      'synchronous = normal',
      'secure_delete = on',
      'journal_size_limit = 4194304',
      'temp_store = memory',
    ]) {
      file.pragma(setting);
    }
  } catch (error) {
    file.close();
    throw explained(error, path);
  }
  const db = new Kysely<Tables>({ dialect: dialectFor(file) });
  const index = new SqliteIndex();
  const checkpoint = async (): Promise<boolean> =>
    !(await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db)).rows[0]!.busy;

  return {
    db,
    index,
    keyColumn: 'integer primary key autoincrement',
    indexSchema: INDEX_SCHEMA,
    hasTable: async (within, name) =>
      (await sql`select 1 from sqlite_schema where name = ${name}`.execute(within)).rows.length > 0,
    isIn: (column, values) => sql`${sql.ref(column)} in ${listed(values)}`,
    async scrub() {
      await index.purge(db);
      if (await checkpoint()) return;
      throw new StetError(
        'unavailable',
        `It is erased, but another program has ${path} open, so its log still holds the bytes. Close that program and run \`stet stop\`.`,
      );
    },
    async tidy() {
      await checkpoint();
    },
    explain: (error) => explained(error, path),
    async damage() {
      const { rows } = await sql<{ quick_check: string }>`pragma quick_check(5)`.execute(db);
      return rows.map((row) => row.quick_check).filter((finding) => finding !== 'ok');
    },
  };
}

/** Says what one of SQLite's codes means for the person. Other errors pass through. */
function explained(error: unknown, path: string): unknown {
  const code = String((error as { code?: string } | null)?.code);
  const fault = (kind: 'damaged' | 'unavailable', what: string): StetError =>
    new StetError(kind, `The store at ${path} ${what}`, { cause: error });
  if (/^SQLITE_(?:CORRUPT|NOTADB)/.test(code))
    return fault('damaged', 'is damaged. It was left as it is; run `stet doctor`.');
  if (/^SQLITE_(?:BUSY|LOCKED)/.test(code))
    return fault('unavailable', 'is locked by another program. Close that program and try again.');
  if (/^SQLITE_(?:READONLY|CANTOPEN)/.test(code))
    return fault('unavailable', 'cannot be written. Check its permissions.');
  if (/^SQLITE_(?:FULL|IOERR)/.test(code))
    return fault('unavailable', 'could not be written: the disk is full or failing. Nothing stored was lost.');
  return error;
}
