import { setTimeout as sleep } from 'node:timers/promises';
import { percentile, type Row } from '../report.ts';
import type { Rig } from './rig.ts';

export type Action = () => Promise<unknown>;
/** Does what must come first, untimed, and gives the action to time. */
export type Trial = () => Action | Promise<Action>;

export interface Interface {
  trials: Record<string, Trial>;
  close?(): Promise<unknown>;
}

/** A slow operation is timed fewer times, though never fewer than this. */
const FEWEST_RUNS = 3;
const PATIENCE_MS = 20_000;
const NODE_RUNS = 21;
/** Nobody sends prompts back to back, and one's aftermath should not be charged to the next. */
const PAUSE_MS = 15;

export async function timed(action: Action): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The times of `runs` trials in milliseconds, after one that is not counted. */
export async function timings(trial: Trial, runs: number): Promise<number[]> {
  await (await trial())();
  const times: number[] = [];
  const started = performance.now();
  while (times.length < runs && (times.length < FEWEST_RUNS || performance.now() - started < PATIENCE_MS)) {
    const action = await trial();
    await sleep(PAUSE_MS);
    times.push(await timed(action));
  }
  return times;
}

/** Milliseconds of `node -e 0`: the unit in which figures from two machines compare. */
export async function nodeStart(rig: Rig): Promise<number> {
  return percentile(await timings(() => () => rig.node(['-e', '0']), NODE_RUNS), 0.5);
}

export const TIME_HEAD: Row = ['p50 ×', 'p95 ×', 'p50 ms', 'p95 ms', 'Runs'];

export function timeCells(times: number[], unit: number): Row {
  const both = [percentile(times, 0.5), percentile(times, 0.95)];
  return [...both.map((ms) => (ms / unit).toFixed(2)), ...both.map((ms) => ms.toFixed(1)), String(times.length)];
}
