// Each part starts with no worker running, and prints its own table.
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { settingsPath } from '../../src/settings.ts';
import { DAY_MS } from '../../src/store/tables/projects.ts';
import { messageOf } from '../../src/system/errors.ts';
import { readCard } from '../../src/worker/address.ts';
import { counted, note, printTable, type Row } from '../report.ts';
import { SESSION_TURNS } from './fill.ts';
import { hookTrials, throughMcp } from './hooks.ts';
import { INTERFACES } from './interfaces.ts';
import type { Rig } from './rig.ts';
import { nodeStart, TIME_HEAD, timeCells, timed, timings } from './timing.ts';

export interface PartOptions {
  /** The turns in the store. */
  size: number;
  runs: number;
  importTurns: number;
  transcriptMb: number;
}

const MB = 1024 * 1024;
const COLD_RUNS = 5;
/** Enough for a p95 that is not simply the slowest. */
const LOADED_RUNS = 100;
const SESSIONS = 3;
const IDLE_MS = 3000;
const IDLE_PATIENCE_MS = 30_000;
/** Most of a real transcript is tool output. This many turns' text is about 20 KB of it. */
const TOOL_OUTPUT_TURNS = 130;

const megabytes = (bytes: number): string => `${counted(bytes / MB)} MB`;
const inUnits = (size: number, unit: number): string =>
  `${counted(size)} turns, where × is \`node -e 0\` at ${unit.toFixed(1)} ms`;

export async function disk({ home }: Rig, { size }: PartOptions): Promise<void> {
  const files = readdirSync(home).filter((name) => name.startsWith('stet.db'));
  const bytes = files.reduce((sum, name) => sum + statSync(join(home, name)).size, 0);
  printTable(`Disk at ${counted(size)} turns`, [
    ['Store, without backups', 'Bytes a turn'],
    [megabytes(bytes), counted(bytes / size)],
  ]);
}

export async function operations(rig: Rig, { size, runs }: PartOptions): Promise<void> {
  const unit = await nodeStart(rig);
  const rows: Row[] = [];
  for (const [name, open] of Object.entries(INTERFACES)) {
    note(`Timing: ${name}`);
    await rig.call('search', { query: rig.generator.prompt() });
    const { trials, close } = await open(rig);
    for (const [operation, trial] of Object.entries(trials)) {
      // One operation that fails should not cost the rest of a long run.
      const cells = await timings(trial, runs).then(
        (times) => timeCells(times, unit),
        (error) => {
          note(`${name}, ${operation}: ${messageOf(error)}`);
          process.exitCode = 1;
          return ['failed'];
        },
      );
      rows.push([name, operation, ...cells]);
    }
    await close?.();
  }
  printTable(`Operations at ${inUnits(size, unit)}`, [['Interface', 'Operation', ...TIME_HEAD], ...rows]);
}

export async function cold(rig: Rig, { size, runs }: PartOptions): Promise<void> {
  const unit = await nodeStart(rig);
  const rows: Row[] = [];
  for (const name of ['Hook through MCP', 'Hook as a process']) {
    const { prompt } = (await INTERFACES[name]!(rig)).trials;
    const withoutWorker = async () => {
      // The last run's worker may still be starting, and could not be stopped yet.
      await rig.stet('brief');
      await rig.stet('stop');
      return prompt!();
    };
    rows.push([name, ...timeCells(await timings(withoutWorker, Math.min(runs, COLD_RUNS)), unit)]);
  }
  await rig.stet('brief');
  printTable(`First prompt with no worker, at ${inUnits(size, unit)}`, [['Interface', ...TIME_HEAD], ...rows]);
}

export async function memory(rig: Rig, { size, runs }: PartOptions): Promise<void> {
  rig.fitGauges();
  const pids: number[] = [];
  while (pids.length < SESSIONS) {
    const { pid, call } = await rig.session();
    await call('search', { query: rig.generator.prompt() });
    const hooks = hookTrials(rig, (payload) => call('hook', payload));
    for (const trial of Object.values(hooks)) await timings(trial, runs);
    pids.push(pid);
  }
  printTable(`Resident memory at ${counted(size)} turns, with ${SESSIONS} sessions open`, [
    ['Process', 'Memory'],
    ['Worker', megabytes(rig.gauge().now)],
    ['Worker, at its peak', megabytes(rig.gauge().peak)],
    ['Each further session, at most', megabytes(Math.max(...pids.map((pid) => rig.gauge(pid).now)))],
  ]);
}

export async function idle(rig: Rig): Promise<void> {
  writeFileSync(settingsPath(rig.home), JSON.stringify({ idleMinutes: IDLE_MS / 60_000 }));
  await (await rig.session()).call('search', { query: rig.generator.prompt() });
  const waited = await timed(async () => {
    for (const end = Date.now() + IDLE_PATIENCE_MS; readCard(rig.home) && Date.now() < end; ) await sleep(100);
  });
  printTable(`Idle, with a session open and the idle time set to ${IDLE_MS / 1000} s`, [
    ['Workers left', 'After'],
    [readCard(rig.home) ? '1' : '0', `${(waited / 1000).toFixed(1)} s`],
  ]);
  rmSync(settingsPath(rig.home));
}

export async function importing(rig: Rig, { size, importTurns }: PartOptions): Promise<void> {
  for (let written = 0; written < importTurns; written += SESSION_TURNS) {
    const turns = Math.min(SESSION_TURNS, importTurns - written);
    rig.transcript('history').add(rig.generator.session(turns, Date.now() - 2 * DAY_MS + written));
  }
  const unit = await nodeStart(rig);
  await rig.call('search', { query: rig.generator.prompt() });
  const { prompt } = hookTrials(rig, await throughMcp(rig));
  const started = performance.now();
  const { turns } = await rig.call('import', { paths: [join(rig.root, 'history')] });
  const seconds = (performance.now() - started) / 1000;

  async function prompts(stage: string, left: () => Promise<number>): Promise<Row> {
    const cells = timeCells(await timings(prompt, LOADED_RUNS), unit);
    // With none left, some of the prompts met an idle worker: take a larger --import-turns.
    return [stage, ...cells, counted(await left())];
  }
  const unjudged = async (): Promise<number> => (await rig.call('status', {})).unjudged;
  const rows = [await prompts('judged', unjudged)];
  note('Waiting for the judge to finish the import');
  while (await unjudged()) await sleep(500);
  rows.push(await prompts('embedded', async () => (await rig.call('status', {})).embedder.waiting));

  printTable(`Import into ${counted(size)} turns, until searchable by keyword`, [
    ['Turns', 'Seconds', 'Turns a second'],
    [counted(turns), seconds.toFixed(2), counted(turns / seconds)],
  ]);
  printTable(`Prompts through MCP behind that import, at ${inUnits(size, unit)}`, [
    ['While it is being', ...TIME_HEAD, 'Turns still waiting'],
    ...rows,
  ]);
}

export async function transcript(rig: Rig, { transcriptMb }: PartOptions): Promise<void> {
  note(`Writing a transcript of ${counted(transcriptMb)} MB`);
  const { generator } = rig;
  const file = rig.transcript();
  for (let at = Date.now() - 30 * DAY_MS; file.bytes < transcriptMb * MB; at += 60_000) {
    const output = generator.session(TOOL_OUTPUT_TURNS, at).map(({ text }) => text);
    file.add(generator.session(SESSION_TURNS, at), output.join('\n'));
  }
  rig.fitGauges();
  await rig.call('status', {});
  const started = performance.now();
  const { turns } = await rig.call('import', { paths: [file.path] });
  const seconds = (performance.now() - started) / 1000;
  printTable('One large transcript, until searchable by keyword', [
    ['File', 'Turns', 'Seconds', "The worker's peak memory"],
    [megabytes(file.bytes), counted(turns), seconds.toFixed(1), megabytes(rig.gauge().peak)],
  ]);
}
