import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, statSync } from 'node:fs';
import { managedFiles } from '../clients/installers.ts';
import { launch } from '../install/launcher.ts';
import { isInstalled } from '../install/plan.ts';
import { modelPaths } from '../models/local/granite.ts';
import { readSettings } from '../settings.ts';
import { messageOf } from '../system/errors.ts';
import { faultsSince } from '../system/faults.ts';
import { cacheFolder } from '../system/paths.ts';
import type { Run } from './command.ts';
import { fetchModel } from './model.ts';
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
const WORKER_WAIT_MS = 120_000;
const either = (ok: boolean, good: string, bad: string): Omit<Finding, 'check'> =>
  ok ? { level: 'ok', message: good } : { level: 'fault', message: bad };

const clients: Check = async () =>
  managedFiles().map((file) =>
    either(isInstalled(file), `${file.path} is set up`, `${file.path} lacks ${file.summary}. Run \`stet setup\`.`),
  );

const launcher: Check = async () => {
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

const store: Check = async (run, fix) => {
  const { home, worker } = run;
  const isLocal = !readSettings(home).embedder.url;
  const giveUp = setTimeout(() => worker.close(), WORKER_WAIT_MS);
  await worker.replaceIfHung();
  let health = await run.call('health', { fix }).finally(() => clearTimeout(giveUp));
  if (fix && isLocal && !health.embeds) {
    await worker.stop();
    for (const path of [modelPaths(cacheFolder()).graph, modelPaths(cacheFolder()).vocabulary])
      rmSync(path, { force: true });
    await fetchModel(run);
    health = await run.call('health', {});
  }
  const { embedder, reader, store: counts } = await run.call('status', {});
  const wrongIndexes = health.indexes.map(
    ({ kind, rows, withTerms, embedded, withVectors }) =>
      `of ${rows} ${kind} rows, ${Math.max(0, withTerms)} are in the keyword index; ${Math.max(0, withVectors)} of ${embedded} vectors are there`,
  );
  const isPrivate = process.platform === 'win32' || (statSync(home).mode & 0o77) === 0;
  return [
    either(
      !health.damage.length,
      `${home} holds ${count(counts.memories, 'memory', 'memories')} and ${count(counts.turns, 'turn')}`,
      `the store is damaged: ${health.damage.join('; ')}`,
    ),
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
  for (const [check, look] of Object.entries({ clients, launcher, store, swallowed })) {
    const found = await look(run, fix).catch((error) => [{ level: 'fault' as const, message: messageOf(error) }]);
    findings.push(...found.map((finding) => ({ check, ...finding })));
  }
  const ok = findings.every(({ level }) => level !== 'fault');
  run.show({ ok, findings }, () => findings.map(({ level, message }) => `${level.padEnd(8)}${oneLine(message)}`));
  if (!ok) process.exitCode = 1;
}
