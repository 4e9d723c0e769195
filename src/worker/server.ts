import { chmodSync, existsSync, rmSync, statSync, utimesSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import type { Engine } from '../engine/engine.ts';
import { openEngine, storePath } from '../engine/open.ts';
import type { OperationName } from '../engine/schemas.ts';
import { LIMITS } from '../limits.ts';
import { settingsPath } from '../settings.ts';
import { build } from '../system/build.ts';
import { messageOf, StetError } from '../system/errors.ts';
import { recordFault } from '../system/faults.ts';
import { Lane } from '../system/lane.ts';
import { entryPath, packageRoot } from '../system/paths.ts';
import { hasSocketFile, removeSocket } from './address.ts';
import { takeNotes } from './inbox.ts';
import { cardPath, HEARTBEAT_MS, type Request, receive, send } from './protocol.ts';

/** Waiting work that no event announces, such as a reader's retry, is looked for this often. */
const WAKE_EVERY_TICKS = 6;
const LEAVE_WITHIN_MS = 5000;

/** Serves one store until it is idle, outdated or told to stop. The caller holds the store's lock. */
export async function serve(home: string, address: string): Promise<void> {
  const stamp = (): string =>
    [
      statSync(settingsPath(home), { throwIfNoEntry: false })?.mtimeMs,
      statSync(storePath(home), { throwIfNoEntry: false })?.ino,
      // An upgrade takes away the files that this process has yet to load.
      statSync(entryPath('worker'), { throwIfNoEntry: false })?.mtimeMs,
    ].join();
  const opening: Promise<Engine> = openEngine({ home });
  const startedWith = stamp();
  const underWay = new Set<Promise<void>>();
  const notes = new Lane();
  const readNotes = (engine: Engine): Promise<void> => notes.run(() => takeNotes(home, engine));
  let lastRequest = Date.now();
  let leaving = false;

  async function leave(): Promise<void> {
    if (leaving) return;
    leaving = true;
    const finish = (): never => {
      try {
        removeSocket(address);
        rmSync(cardPath(home), { force: true });
      } finally {
        process.exit(0);
      }
    };
    setTimeout(finish, LEAVE_WITHIN_MS);
    await Promise.all(underWay);
    await opening.then((engine) => engine.close()).catch(() => {});
    finish();
  }

  async function answer(socket: Socket, { id, name, caller, input }: Request): Promise<void> {
    try {
      const engine = await opening;
      // An import must not take a session that a hook has excluded.
      if (name === 'import' || name === 'settle' || name === 'forget') await readNotes(engine);
      const result = await engine.call(name as OperationName, caller, input as never, (progress) =>
        send(socket, { id, progress }),
      );
      send(socket, { id, result });
    } catch (error) {
      if (!(error instanceof StetError)) recordFault(home, name, error);
      send(socket, {
        id,
        error: { code: error instanceof StetError ? error.code : 'unavailable', message: messageOf(error) },
      });
      // Whatever kept the store from opening may be mended by the next request, so that one gets a new worker.
      opening.catch(() => setImmediate(leave));
    }
  }

  function onRequest(socket: Socket, request: Request): void {
    lastRequest = Date.now();
    // A client of this very installation could only start this build again, however new it is itself.
    const isNewer = request.build > build.time && request.root !== packageRoot;
    if (request.name === 'stop' || isNewer || stamp() !== startedWith) void leave();
    if (leaving) {
      send(socket, { id: request.id, leaving: true });
      return;
    }
    const task = answer(socket, request).finally(() => {
      underWay.delete(task);
      lastRequest = Date.now();
    });
    underWay.add(task);
  }

  opening.catch(() => {});
  const server = createServer((socket) =>
    receive<Request>(
      socket.on('error', () => {}),
      (request) => onRequest(socket, request),
      2 * LIMITS.requestBytes,
    ),
  );
  await new Promise<void>((done, fail) => server.once('error', fail).listen(address, done));
  if (hasSocketFile(address)) chmodSync(address, 0o600);
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, leave);

  const engine = await opening.catch((error) => recordFault(home, 'worker', error));
  const idleMs = engine ? engine.runtime.settings.idleMinutes * 60_000 : HEARTBEAT_MS;
  let ticks = 0;
  let isTicking = false;
  async function tick(): Promise<void> {
    const isIdle = Date.now() - lastRequest > idleMs && !underWay.size && !engine?.background.busy;
    // A cleaner of temporary files may take the socket, and nobody could reach this worker or start another.
    const isReachable = existsSync(cardPath(home)) && (!hasSocketFile(address) || existsSync(address));
    if (isIdle || stamp() !== startedWith || !isReachable) return leave();
    utimesSync(cardPath(home), new Date(), new Date());
    if (!engine || leaving || isTicking) return;
    isTicking = true;
    await readNotes(engine).finally(() => {
      isTicking = false;
    });
    if (ticks++ % WAKE_EVERY_TICKS === 0) engine.background.wake();
  }
  setInterval(tick, Math.min(HEARTBEAT_MS, idleMs));
  void tick();
}
