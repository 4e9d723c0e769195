import { lstatSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StetError } from '../system/errors.ts';
import { privateFolder } from '../system/paths.ts';

/** What a running worker says of itself, in a file of the store's folder that it touches every few seconds. */
export interface WorkerCard {
  pid: number;
  address: string;
}

/** macOS allows 104 bytes. */
const LONGEST_SOCKET_PATH = 100;

export const HEARTBEAT_MS = 5000;
const HUNG_AFTER_MS = 45_000;

export const cardPath = (home: string): string => join(home, 'worker.json');

/** Undefined too for a card that is being written or removed just now. */
export function readCard(home: string): WorkerCard | undefined {
  try {
    const card: WorkerCard = JSON.parse(readFileSync(cardPath(home), 'utf8'));
    return card.pid > 0 && typeof card.address === 'string' ? card : undefined;
  } catch {
    return undefined;
  }
}

/** Makes this process the one that clients look for, and clears away what a killed worker left. */
export function writeCard(home: string): WorkerCard {
  const card = { pid: process.pid, address: newAddress(home) };
  for (const { address } of [readCard(home) ?? card, card]) removeSocket(address);
  writeFileSync(cardPath(home), JSON.stringify(card), { mode: 0o600 });
  return card;
}

/** A named pipe goes with its process, and a socket's file does not. */
export const hasSocketFile = (address: string): boolean => address.endsWith('.sock');

export function removeSocket(address: string): void {
  if (hasSocketFile(address) && lstatSync(address, { throwIfNoEntry: false })?.isSocket())
    rmSync(address, { force: true });
}

export function looksHung(home: string): boolean {
  return Date.now() - (statSync(cardPath(home), { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > HUNG_AFTER_MS;
}

export function kill({ pid }: WorkerCard): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Where a new worker listens. Outside the store's own folder the name is random, so nobody can be there first. */
export function newAddress(home: string, platform: NodeJS.Platform = process.platform): string {
  const name = `stet-${crypto.randomUUID()}`;
  if (platform === 'win32') return `\\\\.\\pipe\\${name}`;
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
