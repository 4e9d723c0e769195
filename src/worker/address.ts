import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StetError } from '../system/errors.ts';
import { parsedOrNull } from '../system/json.ts';
import { privateFolder } from '../system/paths.ts';

/** What a running worker says of itself, in a file of the store's folder that it touches every few seconds. */
export interface WorkerCard {
  pid: number;
  address: string;
}

/** macOS allows 104 bytes. */
const LONGEST_SOCKET_PATH = 100;

export const cardPath = (home: string): string => join(home, 'worker.json');

export function readCard(home: string): WorkerCard | undefined {
  return (
    (existsSync(cardPath(home)) && (parsedOrNull(readFileSync(cardPath(home), 'utf8')) as WorkerCard)) || undefined
  );
}

/** Where a new worker listens. Outside the store's own folder the name is random, so nobody can be there first. */
export function newAddress(home: string): string {
  const name = `stet-${crypto.randomUUID()}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\${name}`;
  const own = join(home, 'worker.sock');
  if (Buffer.byteLength(own) <= LONGEST_SOCKET_PATH) return own;
  const folder = privateFolder(`/tmp/stet-${process.getuid!()}`);
  const { uid, mode } = lstatSync(folder);
  if (uid === process.getuid!() && (mode & 0o77) === 0) return join(folder, `${name}.sock`);
  throw new StetError(
    'unavailable',
    `${folder} is not private to this user, and STET_HOME is too long to hold a socket. Remove it or shorten STET_HOME.`,
  );
}
