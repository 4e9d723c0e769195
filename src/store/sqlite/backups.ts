import { chmodSync, existsSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { sql } from 'kysely';
import writeFileAtomic from 'write-file-atomic';
import { StetError } from '../../system/errors.ts';
import { privateFolder } from '../../system/paths.ts';
import type { Backend, Backup } from '../backend.ts';
import type { Db } from '../schema.ts';
import { DAY_MS } from '../tables/projects.ts';
import { Tombstones } from '../tables/tombstones.ts';
import { eachRow, openToRead, reading } from './file.ts';
import { REFUSALS_SUMMARY, refusalsIn } from './refusals.ts';

/** How many of each kind stay. */
const KEPT: Record<Backup['kind'], number> = { daily: 3, manual: 5, migration: 2, restore: 2, damaged: Infinity };
const RETRY_MS = 3_600_000;
const NAME = /^(\d{4}-\d\d-\d\dT\d\d)-(\d\d)-(\d\d\.\d{3}Z)-(daily|manual|migration|restore|damaged)\.db$/;

export const backupFolder = (store: string): string => join(dirname(store), 'backups');
export const refusalsPath = (store: string): string => join(backupFolder(store), 'refusals.json');

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
const remove = (path: string): void => {
  for (const suffix of ['', '-wal', '-shm', '-journal']) rmSync(path + suffix, { force: true });
};

/** Windows allows no colon in a name. */
export function newBackupPath(store: string, kind: Backup['kind'], at: number = Date.now()): string {
  return join(privateFolder(backupFolder(store)), `${new Date(at).toISOString().replaceAll(':', '-')}-${kind}.db`);
}

/** The backups of the store at this path, latest first. */
export function backupsOf(store: string): Backup[] {
  return namesIn(backupFolder(store))
    .sort()
    .reverse()
    .flatMap((name) => {
      const [, hour, minute, second, kind] = NAME.exec(name) ?? [];
      const path = join(backupFolder(store), name);
      const bytes = statSync(path, { throwIfNoEntry: false })?.size;
      return kind && bytes !== undefined
        ? { path, kind: kind as Backup['kind'], at: `${hour}:${minute}:${second}`, bytes }
        : [];
    });
}

export function rotate(store: string): void {
  for (const [kind, backups] of Map.groupBy(backupsOf(store), ({ kind }) => kind))
    for (const { path } of backups.slice(KEPT[kind])) remove(path);
}

/** Copies a store that may be in use, in short steps with room for prompts. The copy appears whole and checked, or not at all. */
export async function copyStore(from: string, to: string): Promise<void> {
  const partial = `${to}.${process.pid}.partial`;
  const source = openToRead(from);
  try {
    writeFileSync(partial, '', { mode: 0o600 });
    // Held open, this keeps the copy at one moment. Without it each write to the store would start it again.
    source.exec('begin; select count(*) from schema_version');
    await source.backup(partial);
    source.close();
    await check(partial, from);
    const written = await open(partial, 'r+');
    await written.sync().finally(() => written.close());
    chmodSync(partial, 0o600);
    renameSync(partial, to);
  } finally {
    source.close();
    remove(partial);
  }
}

async function check(copy: string, original: string): Promise<void> {
  const file = new Sqlite(copy, { fileMustExist: true });
  try {
    // So that it is one file, and reading it makes no others.
    file.pragma('journal_mode = delete');
    const tables = file.prepare("select name from sqlite_schema where type = 'table' and rootpage > 0").pluck().all();
    for (const table of tables) {
      if (file.prepare('select * from pragma_quick_check(?)').pluck().get(table) !== 'ok')
        throw new StetError('damaged', `${original} is damaged, so it was not copied. Run \`stet doctor\`.`);
      await setImmediate();
    }
  } finally {
    file.close();
  }
}

/** The folder of backups of one open store. Its methods are called one at a time. */
export class BackupFolder {
  readonly #store: string;
  readonly #db: Db;
  #mirrored: string | undefined;
  #triedAt = 0;

  constructor(store: string, db: Db) {
    this.#store = store;
    this.#db = db;
  }

  async take(kind: Backup['kind'], to?: string, now: number = Date.now()): Promise<Backup> {
    if (to && existsSync(to)) throw new StetError('invalid', `${to} is there already. Name a new file.`);
    if (to && !existsSync(dirname(to))) throw new StetError('not-found', `There is no folder ${dirname(to)}.`);
    const path = to ?? newBackupPath(this.#store, kind, now);
    await copyStore(this.#store, path);
    rotate(this.#store);
    return { path, kind, at: new Date(now).toISOString(), bytes: statSync(path).size };
  }

  async keepUp(now: number): Promise<void> {
    await this.#mirrorRefusals();
    const isRecent = ({ kind, at }: Backup): boolean => kind === 'daily' && Math.abs(now - Date.parse(at)) < DAY_MS;
    if (Math.abs(now - this.#triedAt) < RETRY_MS || backupsOf(this.#store).some(isRecent)) return;
    if (!(await this.#db.selectFrom('shelves').select('kind').limit(1).executeTakeFirst())) return;
    this.#triedAt = now;
    this.#removePartials(RETRY_MS);
    await this.take('daily', undefined, now);
  }

  /** Whether any backup has a memory or a turn that the store has a tombstone for. */
  async holdForgotten(backend: Backend): Promise<boolean> {
    const db = this.#db;
    for (const { owner } of await db.selectFrom('tombstones').select('owner').distinct().execute()) {
      const tombstones = new Tombstones({ db, owner, backend });
      for (const [kind, table] of [
        ['memory', 'memories'],
        ['turn', 'turns'],
      ] as const) {
        const query = `select id from ${table} where owner = ?`;
        const gone = new Set<string>();
        for (const { path } of backupsOf(this.#store)) {
          eachRow(path, query, ({ id }) => gone.add(String(id)), [owner]);
          await setImmediate();
        }
        eachRow(this.#store, query, ({ id }) => gone.delete(String(id)), [owner]);
        if ((await tombstones.find(kind, [...gone])).size) return true;
      }
    }
    return false;
  }

  /**
   * After forgetting, one new backup takes the place of all. An old one may hold the words in rows that the store has
   * since changed or dropped, so no erasing within it could be sure to reach them.
   */
  async replaceAll(): Promise<void> {
    await this.#mirrorRefusals();
    // First, or another process could still move one into place.
    this.#removePartials(-Infinity);
    const old = backupsOf(this.#store);
    if (!old.length) return;
    const failure = await this.take('daily').then(
      () => undefined,
      (error) => error,
    );
    // They may be all that is left. A restore erases what was forgotten, and then they are replaced.
    if (failure?.code === 'damaged' || /^SQLITE_CORRUPT/.test(failure?.code))
      throw new StetError(
        'damaged',
        'It is erased, but the store is damaged, so its backups were kept and still hold it. Run `stet doctor --fix`.',
      );
    // With no room for a new one, the old must go all the same. The daily backup then tries again, and reports.
    for (const { path } of old) remove(path);
    this.#triedAt = 0;
  }

  #removePartials(olderThanMs: number): void {
    const folder = backupFolder(this.#store);
    for (const path of namesIn(folder).map((name) => join(folder, name))) {
      const written = path.endsWith('.partial') && statSync(path, { throwIfNoEntry: false });
      if (written && Date.now() - written.mtimeMs > olderThanMs) remove(path);
    }
  }

  async #mirrorRefusals(): Promise<void> {
    const [row] = (await sql.raw<object>(REFUSALS_SUMMARY).execute(this.#db)).rows;
    const summary = JSON.stringify(Object.values(row!));
    if (summary === this.#mirrored) return;
    const refusals = reading(this.#store, (file) => refusalsIn((query) => file.prepare<[], object>(query).all()));
    if (Object.values(refusals).some((rows) => rows.length) || existsSync(refusalsPath(this.#store))) {
      privateFolder(backupFolder(this.#store));
      writeFileAtomic.sync(refusalsPath(this.#store), JSON.stringify(refusals), { mode: 0o600 });
    }
    this.#mirrored = summary;
  }
}
