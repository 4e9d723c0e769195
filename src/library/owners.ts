import { Engine, type EngineOptions } from '../engine/engine.ts';
import { upkeep } from '../engine/upkeep.ts';
import { Store } from '../store/store.ts';
import { StetError } from '../system/errors.ts';
import { Lane } from '../system/lane.ts';

/** An engine holds only caches, so one that is dropped is made again when its owner comes back. */
const KEPT_ENGINES = 100;

/** One owner's engine, and the work that it owes. */
export class Seat {
  readonly engine: Engine;
  /** Each project name that has been used, with its id. */
  readonly projects: Map<string, string> = new Map();
  readonly storing: Lane = new Lane();
  /** How many tasks are using it. */
  tasks = 0;
  /** Ends when all that has been observed so far is judged and embedded. It never fails. */
  caughtUp: Promise<unknown> = Promise.resolve();

  constructor(engine: Engine) {
    this.engine = engine;
  }

  async digest(session: string): Promise<void> {
    const { background, runtime } = this.engine;
    while (await background.judge(session));
    while (await background.embed(session));
    await upkeep(runtime, false);
  }

  async read(): Promise<void> {
    while (await this.engine.background.read());
  }
}

/**
 * An engine for each owner, all on one connection and one loaded model. None runs anything by itself: work follows
 * only from a call, so an idle library holds no timer and lets the process end.
 */
export class Owners {
  readonly #base: Engine;
  readonly #shared: Omit<EngineOptions, 'store'>;
  readonly #seats = new Map<string, Seat>();
  readonly #underWay = new Set<Promise<unknown>>();
  readonly #stopping = new AbortController();
  #closed: Promise<void> | undefined;

  constructor(base: Engine, { llm, onFault }: Pick<EngineOptions, 'llm' | 'onFault'>) {
    const { settings, models } = base.runtime;
    this.#base = base;
    this.#shared = {
      llm,
      onFault,
      // The person agreed to the reader in the settings for their own sessions, not for an application's.
      settings: { ...settings, reader: { ...settings.reader, llm: 'off' } },
      embedder: models.lend(),
      background: false,
    };
  }

  /** Runs a task that `close` waits for. */
  async run<T>(owner: string, task: (seat: Seat) => Promise<T>): Promise<T> {
    if (this.#closed) throw new StetError('invalid', 'This memory is closed. Open it again with `openMemory`.');
    return this.follow(this.#seatOf(owner), task);
  }

  /** Runs what a task leaves to be done, even while closing. */
  follow<T>(seat: Seat, task: (seat: Seat) => Promise<T>): Promise<T> {
    return this.#track(this.#hold(seat, task));
  }

  /** The reader may take minutes, so `close` does not wait for it. What it had not finished is still unread. */
  startReader(seat: Seat): void {
    if (!this.#shared.llm || this.#closed) return;
    this.#hold(seat, () => seat.read()).catch((error) => this.#closed || this.report('reader', error));
  }

  report(where: string, error: unknown): void {
    this.#shared.onFault?.(where, this.#base.runtime.store.access.backend.explain(error));
  }

  /** Centres an embedder that is new to the store, so that no two owners do it at once. */
  async prepare(): Promise<void> {
    const { models } = this.#base.runtime;
    if (!(await models.space(true)) && models.trouble) this.report('embedder', new Error(models.trouble));
  }

  calibrate(): Promise<void> {
    const { models } = this.#base.runtime;
    const fit = async (): Promise<void> => {
      if (!(await models.space(true)))
        throw new StetError(
          'unavailable',
          `No embedder is working. ${models.trouble ?? 'Pass one, or run `stet setup`.'}`,
        );
      if (!models.needsFitting) return;
      await models.fit(this.#stopping.signal);
      for (const { engine } of this.#seats.values()) engine.runtime.models.reload();
    };
    return this.#track(fit());
  }

  close(): Promise<void> {
    this.#closed ??= this.#finish();
    return this.#closed;
  }

  async #finish(): Promise<void> {
    this.#stopping.abort();
    while (this.#underWay.size) await Promise.allSettled(this.#underWay);
    for (const { engine } of this.#seats.values()) await engine.runtime.inTurn(() => engine.background.stop());
    await this.#base.close();
  }

  #track<T>(work: Promise<T>): Promise<T> {
    const tracked = work.finally(() => this.#underWay.delete(tracked));
    this.#underWay.add(tracked);
    return tracked;
  }

  async #hold<T>(seat: Seat, task: (seat: Seat) => Promise<T>): Promise<T> {
    seat.tasks++;
    try {
      return await task(seat);
    } finally {
      seat.tasks--;
    }
  }

  #seatOf(owner: string): Seat {
    const store = (): Store => new Store({ ...this.#base.runtime.store.access, owner });
    const seat = this.#seats.get(owner) ?? new Seat(new Engine({ ...this.#shared, store: store() }));
    this.#seats.delete(owner);
    for (const [other, { tasks }] of this.#seats) {
      if (this.#seats.size < KEPT_ENGINES) break;
      if (!tasks) this.#seats.delete(other);
    }
    this.#seats.set(owner, seat);
    return seat;
  }
}
