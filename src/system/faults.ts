import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { maskSecrets } from '../capture/redact/patterns.ts';
import { withoutPrivate } from '../capture/redact/redact.ts';
import { messageOf } from './errors.ts';
import { parsedOrNull } from './json.ts';
import { privateFolder } from './paths.ts';

export interface Fault {
  at: string;
  where: string;
  message: string;
}

const MAX_BYTES = 200_000;
const pathIn = (home: string): string => join(home, 'faults.log');

/** Keeps what a hook or a background task swallowed, for `stet doctor`. It never throws. */
export function recordFault(home: string, where: string, error: unknown): void {
  try {
    const path = pathIn(privateFolder(home));
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) renameSync(path, `${path}.1`);
    const message = maskSecrets(withoutPrivate(messageOf(error)).slice(0, 4000)).slice(0, 400);
    const fault: Fault = { at: new Date().toISOString(), where, message };
    appendFileSync(path, `${JSON.stringify(fault)}\n`, { mode: 0o600 });
  } catch {
    // With the disk full or read-only there is nowhere left to say it.
  }
}

export function faultsSince(home: string, since: number): Fault[] {
  if (!existsSync(pathIn(home))) return [];
  return readFileSync(pathIn(home), 'utf8')
    .split('\n')
    .flatMap((line) => (parsedOrNull(line) as Fault | null) ?? [])
    .filter((fault) => Date.parse(fault.at) >= since);
}
