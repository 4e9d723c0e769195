import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, statSync } from 'node:fs';
import { claudeCodeInstaller } from '../clients/claude-code/install.ts';
import { pluginIsEnabled } from '../clients/claude-code/plugin.ts';
import { chosenInstallers, managedFiles } from '../clients/installers.ts';
import { storePath } from '../engine/open.ts';
import type { Health } from '../engine/operations/inspecting.ts';
import { launch } from '../install/launcher.ts';
import { type Installer, isInstalled, planUninstall } from '../install/plan.ts';
import { modelPaths } from '../models/local/granite.ts';
import { damagedModelFiles } from '../models/local/prepare.ts';
import { readSettings } from '../settings.ts';
import { backupsOf } from '../store/sqlite/backups.ts';
import { messageOf, StetError } from '../system/errors.ts';
import { faultsSince } from '../system/faults.ts';
import { cacheFolder } from '../system/paths.ts';
import { minute, repair } from './backup.ts';
import type { Run } from './command.ts';
import { fetchModel, rerankerTrouble } from './model.ts';
import { count, oneLine } from './terminal.ts';

interface Finding {
  check: string;
  /** A warning is something that happened. A fault is something that is wrong now. */
  level: 'ok' | 'warning' | 'fault';
  message: string;
}

type Check = (run: Run, fix: boolean) => Promise<Omit<Finding, 'check'>[]>;

const SWALLOWED_DAYS = 7;
const SHOWN_FAULTS = 5;
const either = (ok: boolean, good: string, bad: string): Omit<Finding, 'check'> =>
  ok ? { level: 'ok', message: good } : { level: 'fault', message: bad };

/** The clients whose files hold anything of Stet's. The person may have left the others out. */
const connected = (home: string): Installer[] =>
  chosenInstallers().filter((installer) => planUninstall(home, managedFiles([installer])).length);

const clients: Check = async ({ home }) => {
  const [setUp, hasPlugin] = [connected(home), pluginIsEnabled()];
  return chosenInstallers().flatMap((installer) => {
    if (setUp.includes(installer) || (!setUp.length && !hasPlugin))
      return managedFiles([installer]).map((file) =>
        either(isInstalled(file), `${file.path} is set up`, `${file.path} lacks ${file.summary}. Run \`stet setup\`.`),
      );
    return installer === claudeCodeInstaller && hasPlugin
      ? { level: 'ok', message: `${installer.name} is connected by the plugin` }
      : { level: 'warning', message: `${installer.name} is not connected. \`stet setup\` connects it.` };
  });
};

const launcher: Check = async ({ home }) => {
  // The plugin runs the `stet` on the PATH.
  if (pluginIsEnabled() && !connected(home).length) return [];
  const { command, args } = launch();
  const { status, stdout } = spawnSync(command, [...args, '--version'], { encoding: 'utf8', timeout: 20_000 });
  return [
    either(
      status === 0,
      `hooks start Stet ${stdout?.trim()}`,
      `${command} cannot start Stet. Run \`stet uninstall\`, then \`stet setup\`.`,
    ),
  ];
};

/** The worker's own look at the store. Damage that keeps it from looking is a finding like any other. */
async function healthOf(run: Run, fix: boolean): Promise<Health> {
  return run.call('health', { fix }).catch((error) => {
    if (!(error instanceof StetError && error.code === 'damaged')) throw error;
    return { damage: [error.message], indexes: [], rebuilt: false, embeds: false };
  });
}

function damageIn(home: string, { damage }: Health): string {
  const found = damage.join('; ');
  return found.includes('--fix')
    ? found
    : `The store in ${home} is damaged (${found}). It was left as it is; \`stet doctor --fix\` repairs it.`;
}

const model: Check = async (run, fix) => {
  if (readSettings(run.home).embedder.url) return [];
  const damaged = await damagedModelFiles(cacheFolder());
  if (!damaged.length) return [];
  if (!fix)
    return [
      { level: 'fault', message: `${damaged.join(' and ')}: wrong checksum. \`stet doctor --fix\` fetches it again.` },
    ];
  await prepareAgain(run, damaged);
  return [{ level: 'ok', message: `${damaged.join(' and ')}: fetched again` }];
};

async function prepareAgain(run: Run, damaged: string[] = []): Promise<void> {
  const { graph, vocabulary } = modelPaths(cacheFolder());
  await run.worker.stop();
  for (const path of [...damaged, graph, vocabulary]) rmSync(path, { force: true });
  await fetchModel(run);
}

const store: Check = async (run, fix) => {
  const { home } = run;
  const mending: Omit<Finding, 'check'>[] = [];
  let health = await healthOf(run, fix);
  if (fix && health.damage.length) {
    const { done, gaps } = await repair(run);
    mending.push(
      ...done.map((message) => ({ level: 'ok', message }) as const),
      ...gaps.map((gap) => ({ level: 'warning', message: `gap: ${gap}` }) as const),
    );
    health = await healthOf(run, fix);
  }
  if (health.damage.length) return [...mending, { level: 'fault', message: damageIn(home, health) }];
  if (fix && !readSettings(home).embedder.url && !health.embeds) {
    // What was mended above must be told even if the model cannot be had.
    await prepareAgain(run).catch((error) => mending.push({ level: 'fault', message: messageOf(error) }));
    health = { ...(await healthOf(run, false)), rebuilt: health.rebuilt };
  }
  const { embedder, reader, store: counts } = await run.call('status', {});
  const wrongIndexes = health.indexes.map(
    ({ kind, rows, withTerms, embedded, withVectors }) =>
      `of ${rows} ${kind} rows, ${Math.max(0, withTerms)} are in the keyword index; ${Math.max(0, withVectors)} of ${embedded} vectors are there`,
  );
  const isPrivate = process.platform === 'win32' || (statSync(home).mode & 0o77) === 0;
  return [
    ...mending,
    {
      level: 'ok',
      message: `${home} holds ${count(counts.memories, 'memory', 'memories')} and ${count(counts.turns, 'turn')}`,
    },
    ...(isPrivate
      ? []
      : [{ level: 'warning', message: `other users can look into ${home}. Run \`chmod 700\` on it.` } as const]),
    either(
      !wrongIndexes.length,
      health.rebuilt ? 'the indexes were rebuilt' : 'the indexes match the store',
      `${wrongIndexes.join('; ')}. \`stet doctor --fix\` rebuilds them.`,
    ),
    either(
      health.embeds,
      `${embedder.model} works; ${embedder.waiting} still to embed`,
      `${embedder.trouble ?? 'There is no embedding model. `stet doctor --fix` fetches it; HF_ENDPOINT names a mirror.'} Recall is by keyword.`,
    ),
    either(
      !reader.lastFailure || reader.llm === 'off',
      `the reader is ${reader.llm}`,
      `${reader.lastFailure} It will try again; ${count(reader.waiting, 'turn')} unread.`,
    ),
    ...(counts.skippedLines
      ? [{ level: 'warning', message: `${count(counts.skippedLines, 'transcript line')} could not be read` } as const]
      : []),
  ];
};

const backups: Check = async ({ home }) => {
  const latest = backupsOf(storePath(home)).find(({ kind }) => kind !== 'damaged');
  return latest ? [{ level: 'ok', message: `the latest backup is of ${minute(latest.at)}` }] : [];
};

const reranker: Check = async (run, fix) => {
  if (!readSettings(run.home).search.reranker) return [];
  const trouble = await rerankerTrouble(run, fix);
  return [either(!trouble, 'the reranker works', `${trouble} Search answers without it.`)];
};

const swallowed: Check = async ({ home }) => {
  const faults = existsSync(home) ? faultsSince(home, Date.now() - SWALLOWED_DAYS * 86_400_000) : [];
  const kinds = [...Map.groupBy(faults, ({ where, message }) => `${where}: ${message}`)].slice(-SHOWN_FAULTS);
  if (!kinds.length) return [{ level: 'ok', message: `nothing went wrong in the last ${SWALLOWED_DAYS} days` }];
  return kinds.map(([what, times]) => ({
    level: 'warning',
    message: `${what} (${count(times.length, 'time')}, last at ${times.at(-1)!.at.slice(0, 16)}Z)`,
  }));
};

export async function doctor(run: Run, fix: boolean): Promise<void> {
  const findings: Finding[] = [];
  for (const [check, look] of Object.entries({ clients, launcher, model, store, backups, reranker, swallowed })) {
    const found = await look(run, fix).catch((error) => [{ level: 'fault' as const, message: messageOf(error) }]);
    findings.push(...found.map((finding) => ({ check, ...finding })));
  }
  const ok = findings.every(({ level }) => level !== 'fault');
  run.show({ ok, findings }, () => findings.map(({ level, message }) => `${level.padEnd(8)}${oneLine(message)}`));
  if (!ok) process.exitCode = 1;
}
