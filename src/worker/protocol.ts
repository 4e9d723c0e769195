// How a client finds the worker, and how they speak: one JSON value a line, in both directions.
import { readFileSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { Caller } from '../engine/caller.ts';
import type { Progress } from '../engine/runtime.ts';
import type { OperationName } from '../engine/schemas.ts';
import type { ErrorCode } from '../system/errors.ts';

/** What a running worker says of itself, in a file of the store's folder that it touches every few seconds. */
export interface WorkerCard {
  pid: number;
  address: string;
}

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

export function looksHung(home: string): boolean {
  return Date.now() - (statSync(cardPath(home), { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > HUNG_AFTER_MS;
}

export interface Request {
  id: number;
  /** When the client was built. */
  build: number;
  /** Where the client is installed. */
  root: string;
  name: OperationName | 'stop';
  caller: Caller;
  input: unknown;
}

export interface Reply {
  id: number;
  progress?: Progress;
  result?: unknown;
  error?: { code: ErrorCode; message: string };
  /** The worker is on its way out and did not start on this. Ask the next one. */
  leaving?: true;
}

export function send(socket: Socket, message: Request | Reply): void {
  if (socket.writable) socket.write(`${JSON.stringify(message)}\n`);
}

/** Hands over each message. A line that is too long or is not JSON ends the connection. */
export function receive<T>(socket: Socket, onMessage: (message: T) => void, longest = Infinity): void {
  let held = '';
  socket.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = held + lines[0];
    held = lines.pop()!;
    if (held.length > longest) socket.destroy();
    try {
      for (const line of lines) onMessage(JSON.parse(line));
    } catch {
      socket.destroy();
    }
  });
}
