import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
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
import { Lane } from '../../system/lane.ts';
import { privateFolder } from '../../system/paths.ts';
import type { Backend } from '../backend.ts';
import type { Tables } from '../schema.ts';
import { BackupFolder, backupFolder, backupsOf } from './backups.ts';
import { codeOf, explained, isBeingReplaced, reading } from './file.ts';
import { INDEX_SCHEMA, listed, SqliteIndex } from './index-driver.ts';

const KEPT_STATEMENTS = 300;
const SNAPSHOT_BYTES = 512 * 1024 * 1024;
const SETTINGS = [
  'journal_mode = wal',
  'synchronous = normal',
  'secure_delete = on',
  'journal_size_limit = 4194304',
  'temp_store = memory',
];

class ImmediateDriver extends SqliteDriver {
  readonly #file: Sqlite.Database;

  constructor(file: Sqlite.Database, database: SqliteDatabase) {
    super({ database });
    this.#file = file;
  }

  /** Takes the write lock at the start. Taken later, it fails at once if another process has written meanwhile. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }

  /** On a full disk SQLite has rolled back already, and its complaint about a second time would hide the cause. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.#file.inTransaction) await super.rollbackTransaction(connection);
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
      return new ImmediateDriver(file, database);
    }
  })({ database });
}

function connect(path: string, waitMs: number): Sqlite.Database {
  if (path !== ':memory:') {
    privateFolder(dirname(path));
    const stats = statSync(path, { throwIfNoEntry: false });
    // To start afresh here would hide the loss, until the backups had rotated away too.
    if (!stats?.size && backupsOf(path).length)
      throw new StetError(
        'damaged',
        `The store at ${path} is missing or empty. \`stet doctor --fix\` restores its latest backup; to start afresh, delete ${backupFolder(path)}.`,
      );
    // Made here for its mode, and only if it is new: closing a file would drop this process's locks on it.
    if (!stats) closeSync(openSync(path, 'a', 0o600));
  }
  for (const until = Date.now() + waitMs; ; ) {
    if (isBeingReplaced(path)) throw new StetError('unavailable', `The store at ${path} is being restored. Try again.`);
    const file = new Sqlite(path, { timeout: waitMs });
    try {
      for (const setting of SETTINGS) file.pragma(setting);
      return file;
    } catch (error) {
      file.close();
      // Of processes that open a new file together, SQLite turns some away without letting them wait.
      if (!codeOf(error).startsWith('SQLITE_BUSY') || Date.now() > until) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5 + Math.random() * 20);
    }
  }
}

/** Opens the file at `path`, or ':memory:'. `waitMs` is how long a write waits for another process's lock. */
export function sqliteBackend(path: string, waitMs = 10_000): Backend {
  return backendOn(path, () => connect(path, waitMs));
}

/** A copy in memory of a store that is locked, read-only or on a full disk. What is written to it is not kept. */
export function snapshotBackend(path: string): Backend {
  return backendOn(path, () => {
    if (statSync(path).size > SNAPSHOT_BYTES)
      throw new StetError('unavailable', `The store at ${path} cannot be written, and is too large to copy.`);
    // With nothing in its log the file is the whole store, and SQLite could not open it without making one.
    const bytes = statSync(`${path}-wal`, { throwIfNoEntry: false })?.size
      ? reading(path, (file) => file.serialize())
      : readFileSync(path);
    // These two bytes of the header say that it has a log, which a database in memory cannot have.
    return new Sqlite(bytes.fill(1, 18, 20));
  });
}

function backendOn(path: string, open: () => Sqlite.Database): Backend {
  let file: Sqlite.Database;
  try {
    file = open();
  } catch (error) {
    throw explained(error, path);
  }
  const db = new Kysely<Tables>({ dialect: dialectFor(file) });
  const index = new SqliteIndex();
  const checkpoint = async (): Promise<boolean> =>
    !(await sql<{ busy: number }>`pragma wal_checkpoint(truncate)`.execute(db)).rows[0]!.busy;
  const backups = file.memory ? undefined : new BackupFolder(path, db);
  // A copy under way holds the log, so a checkpoint beside it would wait in vain, with the process blocked.
  const lane = new Lane();

  /** Keys are never used twice, so this is how many turns and memories have ever been deleted. */
  async function erasures(): Promise<{ erased: number; scrubbed: number }> {
    const { rows } = await sql<{ erased: number; scrubbed: number }>`
      select (select total(seq) from sqlite_sequence where name in ('turns', 'memories'))
        - (select count(*) from turns) - (select count(*) from memories) as erased,
        (select user_version from pragma_user_version) as scrubbed`.execute(db);
    return rows[0]!;
  }

  async function scrub(withBackups: boolean): Promise<void> {
    const { erased } = await erasures();
    await index.purge(db);
    const isFolded = await checkpoint();
    if (withBackups) await backups?.replaceAll();
    if (!isFolded)
      throw new StetError(
        'unavailable',
        `It is erased, but another program has ${path} open, so its log still holds the bytes. Close that program and run \`stet stop\`.`,
      );
    await sql`pragma user_version = ${sql.lit(erased)}`.execute(db);
  }

  const backend: Backend = {
    db,
    index,
    keyColumn: 'integer primary key autoincrement',
    indexSchema: INDEX_SCHEMA,
    hasTable: async (within, name) =>
      (await sql`select 1 from sqlite_schema where name = ${name}`.execute(within)).rows.length > 0,
    isIn: (column, values) => sql`${sql.ref(column)} in ${listed(values)}`,
    backups: backups && {
      take: (to) => lane.run(() => backups.take('manual', to)),
      keepUp: (now) =>
        lane.run(async () => {
          const { erased, scrubbed } = await erasures();
          // Rows also go when a note is rewritten, which is no reason to give up the backups.
          if (erased > scrubbed) await scrub(await backups.holdForgotten(backend));
          await backups.keepUp(now);
        }),
    },
    beforeMigration: async () => void (await backups?.take('migration')),
    scrub: () => lane.run(() => scrub(true)),
    tidy: () =>
      lane.run(async () => {
        await index.compact(db);
        await checkpoint();
      }),
    explain: (error) => explained(error, path),
    async damage() {
      const { rows } = await sql<{ integrity_check: string }>`pragma integrity_check(3)`.execute(db);
      return rows
        .map((row) =>
          row.integrity_check
            .replace(/^\*.*\n/, '')
            .replaceAll('\n', '; ')
            .slice(0, 200),
        )
        .filter((finding) => finding !== 'ok');
    },
  };
  return backend;
}
