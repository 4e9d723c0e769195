import { connect, type Socket } from 'node:net';
import type { Caller } from '../engine/caller.ts';
import type { Operations, Output } from '../engine/engine.ts';
import type { Progress } from '../engine/runtime.ts';
import type { Input, OperationName } from '../engine/schemas.ts';
import { LIMITS } from '../limits.ts';
import { build } from '../system/build.ts';
import { StetError } from '../system/errors.ts';
import { faultsSince } from '../system/faults.ts';
import { entryPath, packageRoot, privateFolder } from '../system/paths.ts';
import { HEARTBEAT_MS, looksHung, type Reply, type Request, readCard, receive, send } from './protocol.ts';

/** Long enough for a hung worker to be noticed and replaced. */
const START_WITHIN_MS = 60_000;
const RESPAWN_EVERY_MS = 700;

const sleep = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

/** A line to the store's worker, which it starts when there is none. */
export class WorkerClient implements Operations {
  readonly #home: string;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  readonly #sockets = new Set<Socket>();
  #socket: Socket | undefined;
  #opening: Promise<Socket> | undefined;
  /** Whether the process that this client last started is still there. */
  #hasChild = false;
  /** When that process was started, if it failed. */
  #failedStart: number | undefined;
  #serial = 0;
  #closed = false;

  constructor(home: string) {
    this.#home = home;
  }

  async call<Name extends OperationName>(
    name: Name,
    caller: Caller,
    input: Input<Name>,
    onProgress?: (progress: Progress) => void,
  ): Promise<Output<Name>> {
    if (Buffer.byteLength(JSON.stringify(input)) > LIMITS.requestBytes)
      throw new StetError('too-large', `A request may have ${LIMITS.requestBytes / 1024 / 1024} MB at most.`);
    for (let lost = 0; ; await sleep(25)) {
      const socket = await this.#connected();
      const watch = setInterval(() => this.replaceIfHung().catch(() => {}), HEARTBEAT_MS);
      const reply = await this.#ask(socket, { name, caller, input }, onProgress);
      clearInterval(watch);
      if (reply?.error) throw new StetError(reply.error.code, reply.error.message);
      if (reply && !reply.leaving) return reply.result as Output<Name>;
      // Every operation can be asked for twice, but one that kills two workers would kill a third.
      if (this.#closed || (!reply && lost++))
        throw new StetError('unavailable', 'The worker stopped before it answered. `stet doctor` may say why.');
    }
  }

  /** Whether a worker is there now. It starts none, and waits for none. */
  async isRunning(): Promise<boolean> {
    return Boolean(await this.#dial());
  }

  /** Starts a process that becomes the worker, or ends at once if there is a sound one already. */
  async start(): Promise<void> {
    const { spawn } = await import('node:child_process');
    if (this.#hasChild) return;
    // One session's mode and reader travel with its requests, and must not become the worker's own.
    const env = Object.fromEntries(
      Object.entries(process.env).filter(
        ([name]) => !/^(?:STET_MODE|STET_LLM|STET_LLM_MODEL|CLAUDE_PROJECT_DIR|CLAUDE_CODE_SESSION_ID)$/.test(name),
      ),
    );
    const options = {
      cwd: privateFolder(this.#home),
      env: { ...env, STET_HOME: this.#home },
      detached: true,
      stdio: 'ignore',
      windowsHide: true,
    } as const;
    const started = Date.now();
    const ended = (failed: boolean): void => {
      this.#hasChild = false;
      this.#failedStart = failed ? started : undefined;
    };
    spawn(process.execPath, [entryPath('worker')], options)
      .on('error', () => ended(true))
      .on('exit', (code) => ended(Boolean(code)))
      .unref();
    this.#hasChild = true;
  }

  /** Ends the worker, by force if it does not go, and returns when it has gone. False if there was none. */
  async stop(): Promise<boolean> {
    const stopped = await (await import('./stop.ts')).stopWorker(this.#home, async () => {
      const socket = await this.#dial();
      if (socket) void this.#ask(socket, { name: 'stop', caller: {}, input: {} });
      return Boolean(socket);
    });
    this.#socket?.destroy();
    return stopped;
  }

  /** The new process makes sure, and ends the old one. */
  async replaceIfHung(): Promise<void> {
    if (!looksHung(this.#home)) return;
    // The hung worker may be the very process that this client started.
    this.#hasChild = false;
    await this.start();
  }

  close(): void {
    this.#closed = true;
    for (const socket of this.#sockets) socket.destroy();
  }

  #connected(): Promise<Socket> {
    this.#opening ??= this.#open().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  async #open(): Promise<Socket> {
    const started = Date.now();
    this.#failedStart = undefined;
    for (let spawned = 0; !this.#closed && Date.now() - started < START_WITHIN_MS; await sleep(10)) {
      const socket = await this.#dial();
      if (socket) return socket;
      if (this.#failedStart) break;
      if (Date.now() - spawned < RESPAWN_EVERY_MS) continue;
      spawned = Date.now();
      await this.start();
    }
    const reason = faultsSince(this.#home, this.#failedStart ?? started).findLast(({ where }) => where === 'worker');
    throw new StetError(
      'unavailable',
      `The worker did not start${reason ? ` (${reason.message})` : ''}. Check that ${this.#home} can be written and that its disk has room.`,
    );
  }

  /** The open connection, or a new one if a worker is listening. */
  #dial(): Promise<Socket | undefined> {
    if (this.#socket?.writable) return Promise.resolve(this.#socket);
    const card = !this.#closed && readCard(this.#home);
    if (!card) return Promise.resolve(undefined);
    return new Promise((done) => {
      const socket = connect(card.address, () => {
        if (this.#socket?.writable) socket.destroy();
        else this.#socket = socket;
        done(this.#socket);
      });
      this.#sockets.add(socket);
      socket
        .on('error', () => {})
        .on('close', () => {
          this.#sockets.delete(socket);
          done(undefined);
        });
      receive<Reply>(socket, (reply) => this.#waiting.get(reply.id)?.(reply));
    });
  }

  /** The last reply to a request, or undefined if the connection ends first. */
  #ask(
    socket: Socket,
    request: Omit<Request, 'id' | 'build' | 'root'>,
    onProgress?: (progress: Progress) => void,
  ): Promise<Reply | undefined> {
    if (!socket.writable) return Promise.resolve({ id: 0, leaving: true });
    const id = ++this.#serial;
    return new Promise((done) => {
      const onClose = (): void => settle(undefined);
      const settle = (reply: Reply | undefined): void => {
        this.#waiting.delete(id);
        socket.off('close', onClose);
        done(reply);
      };
      this.#waiting.set(id, (reply) => (reply.progress ? onProgress?.(reply.progress) : settle(reply)));
      socket.setMaxListeners(0).once('close', onClose);
      send(socket, { ...request, id, build: build.time, root: packageRoot });
    });
  }
}
