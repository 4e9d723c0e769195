import { existsSync, rmSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { transcriptsFolder } from '../clients/claude-code/install.ts';
import { storePath } from '../engine/open.ts';
import { repairStore, restoreStore } from '../engine/restore.ts';
import type { Backup } from '../store/backend.ts';
import { backupFolder, backupsOf } from '../store/sqlite/backups.ts';
import { turnsBySession } from '../store/sqlite/salvage.ts';
import { StetError } from '../system/errors.ts';
import { privateFolder } from '../system/paths.ts';
import { takeLock } from '../worker/lock.ts';
import { cardPath } from '../worker/protocol.ts';
import type { Run } from './command.ts';
import { sayProblems } from './commands/transfer.ts';
import { agree, count } from './terminal.ts';

export interface BackupOptions {
  list?: boolean;
  restore?: boolean;
  yes?: boolean;
}

const LOCK_TRIES = 10;
const WHY: Record<Backup['kind'], string> = {
  daily: 'daily',
  manual: 'by `stet backup`',
  migration: 'before an upgrade',
  restore: 'before a restore',
  damaged: 'a damaged store',
};

export const minute = (iso: string): string => `${iso.slice(0, 16).replace('T', ' ')} UTC`;
const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

/** Runs `work` in the worker's stead, so that none starts meanwhile. */
async function alone<T>({ home, worker }: Run, work: () => Promise<T>): Promise<T> {
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    await worker.stop();
    const lock = takeLock(privateFolder(home), 500);
    if (!lock) continue;
    // Left by a killed worker, it would pass for the card of this lock's holder.
    rmSync(cardPath(home), { force: true });
    return work().finally(lock.release);
  }
  throw new StetError(
    'unavailable',
    'Nothing was changed: another restore or repair is under way. Try again after it.',
  );
}

function chosen(home: string, file: string | undefined): string {
  const backups = backupsOf(storePath(home));
  const own = backups.find(({ path, kind }) =>
    file ? basename(path) === file : kind !== 'damaged' && kind !== 'restore',
  );
  if (own) return own.path;
  if (file && statSync(file, { throwIfNoEntry: false })?.isFile()) return resolve(file);
  throw new StetError(
    'not-found',
    file ? `There is no backup ${file}. \`stet backup --list\` lists them.` : 'There is no backup to restore.',
  );
}

export async function backup(run: Run, { list, restore, yes }: BackupOptions, file: string | undefined): Promise<void> {
  const { home } = run;
  if (list)
    return run.show(backupsOf(storePath(home)), (backups) => [
      backups.length ? `In ${backupFolder(storePath(home))}:` : 'There is no backup yet. `stet backup` takes one.',
      ...backups.map(
        ({ path, kind, bytes }) => `${basename(path).padEnd(38)}${megabytes(bytes).padStart(10)}  ${WHY[kind]}`,
      ),
    ]);
  if (!restore)
    return run.show(await run.call('backup', { path: file && resolve(file) }), ({ path, bytes }) => [
      `Backed up to ${path} (${megabytes(bytes)}).`,
      file && 'What you forget later stays in that file, though restoring it here does not bring it back.',
    ]);

  const from = chosen(home, file);
  await agree(yes, `Replace the store with ${from}? The present one is kept among the backups.`, false);
  const restored = await alone(run, () => restoreStore(home, from));
  const { store } = await run.call('status', {});
  run.show({ from, ...restored, memories: store.memories, turns: store.turns }, ({ kept, forgotten }) => [
    `Restored ${from}: ${count(store.memories, 'memory', 'memories')} and ${count(store.turns, 'turn')}.`,
    forgotten > 0 && `It held ${count(forgotten, 'item')} that you had forgotten since. They stay forgotten.`,
    kept && `The store as it was is in ${kept}.`,
    existsSync(transcriptsFolder()) && `\`stet import ${transcriptsFolder()}\` takes in the conversations held since.`,
  ]);
}

/** Mends a damaged store, and says what was done and what may be missing. */
export async function repair(run: Run): Promise<{ done: string[]; gaps: string[] }> {
  const { whole, backup, rescued, allMemories, kept } = await alone(run, () => repairStore(run.home));
  const keeps = kept ? [`the damaged file is kept as ${kept}`] : [];
  if (whole) return { done: ['the store was rebuilt from its own rows, and nothing was lost', ...keeps], gaps: [] };

  const imported = existsSync(transcriptsFolder())
    ? await run.call('import', { paths: [transcriptsFolder()], read: false })
    : undefined;
  if (imported) sayProblems(imported);
  const now = turnsBySession(storePath(run.home));
  const missing = [...(kept ? turnsBySession(kept) : [])]
    .map(([session, turns]) => turns - (now.get(session) ?? 0))
    .filter((turns) => turns > 0);
  const since = backup ? ` since ${minute(backup.at)}` : '';
  return {
    done: [
      backup ? `the backup of ${minute(backup.at)} was restored` : 'there was no sound backup, so a new store was made',
      `${count(rescued, 'newer memory', 'newer memories')} came from the damaged file, and ${count(imported?.turns ?? 0, 'turn')} from transcripts`,
      ...keeps,
    ],
    gaps: [
      ...(allMemories ? [] : [`memories that you saved or edited by hand${since} may be missing`]),
      missing.length
        ? `${count(
            missing.reduce((sum, turns) => sum + turns),
            'turn',
          )} of ${count(missing.length, 'session')} could not be had again. \`stet import\` takes them in if you have their files`
        : `conversations held${since} are missing if their files are not in ${transcriptsFolder()}`,
    ],
  };
}
