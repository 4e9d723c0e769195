import { statSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import type { Caller } from '../engine/caller.ts';
import type { Operations, Output } from '../engine/engine.ts';
import type { Progress } from '../engine/runtime.ts';
import type { Input, OperationName } from '../engine/schemas.ts';
import { LIMITS } from '../limits.ts';
import { build } from '../system/build.ts';
import { StetError } from '../system/errors.ts';
import { entryPath, privateFolder } from '../system/paths.ts';
import { cardPath, readCard } from './address.ts';
import { type Reply, type Request, receive, send } from './protocol.ts';

const START_WITHIN_MS = 20_000;
const RESPAWN_EVERY_MS = 700;
/** A worker that accepts connections but has not touched its card for this long is hung. */
const HUNG_AFTER_MS = 45_000;

const sleep = (ms: number): Promise<void> => new Promise((done) => setTimeout(done, ms));

/** A line to the store's worker, which it starts when there is none. */
export class WorkerClient implements Operations {
  readonly #home: string;
  readonly #waiting = new Map<number, (reply: Reply) => void>();
  #socket: Promise<Socket> | undefined;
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
    if (JSON.stringify(input).length > LIMITS.requestBytes)
      throw new StetError('too-large', `A request may have ${LIMITS.requestBytes / 1024 / 1024} MB at most.`);
    for (let lost = 0; ; ) {
      this.#socket ??= this.#open();
      const socket = await this.#socket.catch((error) => {
        this.#socket = undefined;
        throw error;
      });
      const reply = await this.#ask(socket, { name, caller, input }, onProgress);
      if (reply?.error) throw new StetError(reply.error.code, reply.error.message);
      if (reply && !reply.leaving) return reply.result as Output<Name>;
      // Every operation can be asked for twice, but one that kills two workers would kill a third.
      if (this.#closed || (!reply && lost++))
        throw new StetError('unavailable', 'The worker stopped before it answered. `stet doctor` may say why.');
      this.#socket = undefined;
      await sleep(25);
    }
  }

  /** Whether a worker is there now. It starts none. */
  async isRunning(): Promise<boolean> {
    const socket = this.#socket ? await this.#socket.catch(() => undefined) : await this.#dial();
    if (socket) this.#socket ??= Promise.resolve(socket);
    return Boolean(socket);
  }

  async start(): Promise<void> {
    const { spawn } = await import('node:child_process');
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
    spawn(process.execPath, [entryPath('worker')], options)
      .on('error', () => {})
      .unref();
  }

  /** Ends the worker, by force if it does not go, and returns when it has gone. False if there was none. */
  async stop(graceMs = 8000): Promise<boolean> {
    const [card, socket] = [readCard(this.#home), await this.#dial()];
    if (!card || !socket) return false;
    const gone = new Promise((done) => socket.once('close', done));
    const force = setTimeout(() => process.kill(card.pid, 'SIGKILL'), graceMs);
    void this.#ask(socket, { name: 'stop', caller: {}, input: {} });
    await gone;
    clearTimeout(force);
    return true;
  }

  async replaceIfHung(): Promise<void> {
    const touched = statSync(cardPath(this.#home), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
    if (Date.now() - touched > HUNG_AFTER_MS && (await this.stop(300))) await this.start();
  }

  close(): void {
    this.#closed = true;
    this.#socket?.then(
      (socket) => socket.destroy(),
      () => {},
    );
  }

  async #open(): Promise<Socket> {
    const started = Date.now();
    for (let spawned = 0; !this.#closed && Date.now() - started < START_WITHIN_MS; await sleep(10)) {
      const socket = await this.#dial();
      if (socket) return socket;
      if (Date.now() - spawned < RESPAWN_EVERY_MS) continue;
      spawned = Date.now();
      await this.start();
    }
    throw new StetError(
      'unavailable',
      `The worker did not start. Check that ${this.#home} can be written, and see \`stet doctor\`.`,
    );
  }

  #dial(): Promise<Socket | undefined> {
    const card = readCard(this.#home);
    if (!card) return Promise.resolve(undefined);
    return new Promise((done) => {
      const socket = connect(card.address, () => done(socket)).on('error', () => done(undefined));
      receive<Reply>(socket, (reply) => this.#waiting.get(reply.id)?.(reply));
    });
  }

  /** The last reply to a request, or undefined if the connection ends first. */
  #ask(
    socket: Socket,
    request: Omit<Request, 'id' | 'build'>,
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
      send(socket, { ...request, id, build: build.time });
    });
  }
}
