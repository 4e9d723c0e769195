import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { StetError } from '../system/errors.ts';
import { privateFolder } from '../system/paths.ts';
import { cardPath, readCard, type WorkerCard } from './protocol.ts';

export { readCard };

/** macOS allows 104 bytes. */
const LONGEST_SOCKET_PATH = 100;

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
