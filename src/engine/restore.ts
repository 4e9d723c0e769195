// Putting another file in the store's place. The new one is made ready aside, so a failure or a kill changes nothing.
import { constants, copyFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { erase, tracesOfMemory } from '../capture/forget.ts';
import type { Context } from '../context.ts';
import { Settings } from '../settings.ts';
import type { Backup } from '../store/backend.ts';
import { sqliteBackend } from '../store/sqlite/backend.ts';
import { backupFolder, backupsOf, copyStore, newBackupPath, rotate } from '../store/sqlite/backups.ts';
import { codeOf, explained, replacing } from '../store/sqlite/file.ts';
import { carryRefusals, copyRows, rescueMemories } from '../store/sqlite/salvage.ts';
import { Store } from '../store/store.ts';
import { rebuildIndexes } from '../store/upkeep.ts';
import { StetError } from '../system/errors.ts';
import { privateFolder } from '../system/paths.ts';
import { storePath } from './open.ts';

export interface Restored {
  /** Where the file that was the store is now, if there was one. */
  kept: string | null;
  /** How many memories and turns the backup held that had been forgotten since. They were erased again. */
  forgotten: number;
}

export interface Repaired extends Restored {
  /** Only what is derived was damaged, so every row was carried over. */
  whole: boolean;
  backup: Backup | null;
  /** Memories newer than the backup that could be read from the damaged file, and whether all could. */
  rescued: number;
  allMemories: boolean;
}

const isDamage = (error: unknown): boolean => error instanceof StetError && error.code === 'damaged';

async function withStore<T>(path: string, work: (store: Store) => Promise<T>): Promise<T> {
  const store = await Store.open(sqliteBackend(path));
  return work(store).finally(() => store.close());
}

/** Runs `work` with a path for the next store, and a way to empty it. */
async function staging<T>(home: string, work: (staged: string, clear: () => void) => Promise<T>): Promise<T> {
  const folder = join(home, 'restoring');
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  const clear = (): void => {
    remove();
    privateFolder(folder);
  };
  try {
    clear();
    return await work(storePath(folder), clear);
  } catch (error) {
    throw explained(error, storePath(home));
  } finally {
    remove();
  }
}

/** Copies a backup, checks it and brings it to today's format. False if it is no sound store. */
async function load(backup: string, staged: string): Promise<boolean> {
  try {
    await copyStore(backup, staged);
  } catch (error) {
    if (isDamage(explained(error, backup))) return false;
    throw error;
  }
  await withStore(staged, async () => {});
  rmSync(backupFolder(staged), { recursive: true, force: true });
  return true;
}

/** Erases whatever the store holds although it has a tombstone. */
async function forgetAgain(own: Store): Promise<number> {
  let count = 0;
  for (const { owner } of await own.access.db.selectFrom('tombstones').select('owner').distinct().execute()) {
    const store = new Store({ ...own.access, owner });
    const idsIn = async (table: 'memories' | 'turns' | 'sessions' | 'projects'): Promise<string[]> =>
      (await store.access.db.selectFrom(table).select('id').where('owner', '=', owner).execute()).map(({ id }) => id);
    const at = (now: number): Context => ({ store, now, settings: Settings.parse({}), space: undefined, urgent: true });
    const buried = await store.tombstones.find('memory', await idsIn('memories'));
    const memories = await store.memories.byIds([...buried.keys()]);
    const turnIds = new Set((await store.tombstones.find('turn', await idsIn('turns'))).keys());
    // A reply that the backup holds under a stand-in's id has a tombstone only under its later one.
    for (const memory of memories) for (const { id } of (await tracesOfMemory(store, memory)).turns) turnIds.add(id);
    const turns = await store.turns.byIds([...turnIds]);
    if (!memories.length && !turns.length) continue;
    await erase(at(Date.now()), { memories, turns });
    count += memories.length + turns.length;

    // What was said in a session or a project after it was forgotten stays, so each is erased as of that moment.
    for (const [session, then] of await store.tombstones.find('session', await idsIn('sessions'))) {
      const rest = await store.turns.list({ sessions: [session] });
      if (rest.every((turn) => turn.at < then)) await erase(at(then), { memories: [], turns: rest }, { session });
    }
    for (const [project, then] of await store.tombstones.find('project', await idsIn('projects'))) {
      const rest = await store.turns.list({ projects: [project] });
      if (rest.every((turn) => turn.at < then)) await erase(at(then), { memories: [], turns: rest }, { project });
    }
  }
  return count;
}

/** Folds the log into a sound store's file, which SQLite refuses while another program has it open. False if damaged. */
function closeForGood(path: string): boolean {
  const file = new Sqlite(path, { timeout: 2000 });
  try {
    if (file.pragma('quick_check(1)', { simple: true }) !== 'ok' || !file.pragma('page_count', { simple: true }))
      return false;
    file.pragma('journal_mode = delete');
    return true;
  } catch (error) {
    if (/^SQLITE_(?:CORRUPT|NOTADB|ERROR)/.test(codeOf(error))) return false;
    throw error;
  } finally {
    file.close();
  }
}

async function swap(live: string, staged: string, isDamaged: boolean): Promise<Restored> {
  carryRefusals(live, staged);
  const forgotten = await withStore(staged, forgetAgain);
  // Or its next worker would take it for a store whose scrub was cut short, and replace the backups.
  await withStore(staged, (store) => store.access.backend.scrub());
  const kept = existsSync(live) ? newBackupPath(live, !isDamaged && closeForGood(live) ? 'restore' : 'damaged') : null;
  for (const suffix of ['', '-wal'])
    if (kept && existsSync(live + suffix)) copyFileSync(live + suffix, kept + suffix, constants.COPYFILE_FICLONE);
  await replacing(live, () => {
    for (const suffix of ['-wal', '-shm']) rmSync(live + suffix, { force: true });
    renameSync(staged, live);
  });
  rotate(live);
  return { kept, forgotten };
}

/** Makes the store what it was at a backup, less all that has been forgotten since. No worker may be running. */
export function restoreStore(home: string, backup: string): Promise<Restored> {
  const live = storePath(home);
  return staging(home, async (staged) => {
    if (await load(backup, staged)) return swap(live, staged, false);
    throw new StetError('invalid', `${backup} is not a Stet backup, or is damaged. Nothing was changed.`);
  });
}

/** Replaces a damaged store with the most that can be had of it. No worker may be running. */
export function repairStore(home: string): Promise<Repaired> {
  const live = storePath(home);
  return staging(home, async (staged, clear) => {
    await withStore(staged, async () => {});
    const whole = copyRows(live, staged);
    let backup: Backup | null = null;
    let memories = { rescued: 0, all: true };
    if (!whole) {
      clear();
      for (const one of backupsOf(live))
        if (!backup && one.kind !== 'damaged' && (await load(one.path, staged))) backup = one;
      await withStore(staged, async () => {});
      memories = rescueMemories(live, staged);
    }
    if (whole || memories.rescued) await withStore(staged, rebuildIndexes);
    const restored = await swap(live, staged, true);
    // The other backups may hold it too, if the damage kept the forgetting from replacing them.
    if (restored.forgotten) {
      const stale = backupsOf(live).filter(({ kind }) => kind !== 'damaged');
      await copyStore(live, newBackupPath(live, 'daily'));
      for (const { path } of stale) rmSync(path);
    }
    return { ...restored, whole, backup, rescued: memories.rescued, allMemories: memories.all };
  });
}
