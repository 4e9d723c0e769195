import type { Caller } from '../engine/caller.ts';
import type { Output } from '../engine/engine.ts';
import type { Input, OperationName } from '../engine/schemas.ts';
import type { Owners, Seat } from './owners.ts';

/** The line from one owner, in one project, to the engine. Each call sees all that was observed before it. */
export class Line {
  readonly owners: Owners;
  /** Differs between any two owners or projects. */
  readonly scope: string;
  readonly #owner: string;
  readonly #caller: Caller;

  constructor(owners: Owners, owner: string, caller: Caller) {
    this.owners = owners;
    this.scope = JSON.stringify([owner, caller.project, caller.folder]);
    this.#owner = owner;
    this.#caller = caller;
  }

  call<Name extends OperationName>(name: Name, input: Input<Name>, session?: string): Promise<Output<Name>> {
    return this.owners.run(this.#owner, (seat) => seat.caughtUp.then(() => this.#ask(seat, name, input, session)));
  }

  /** A call that stores turns. It returns once they are safe, and they are judged and embedded behind it. */
  store<Name extends 'observe' | 'notes'>(name: Name, input: Input<Name>): Promise<Output<Name>> {
    return this.owners.run(this.#owner, (seat) => this.#store(seat, name, input));
  }

  /** Observes turns that are still arriving. No call waits for them meanwhile, but `close` does. */
  observeLater(arriving: Promise<Input<'observe'>>): Promise<unknown> {
    return this.owners.run(this.#owner, async (seat) => this.#store(seat, 'observe', await arriving));
  }

  settle(): Promise<void> {
    return this.owners.run(this.#owner, async (seat) => {
      const { engine } = seat;
      await seat.caughtUp;
      await engine.call('settle', this.#caller, {});
      const reader = engine.runtime.readerFor({});
      if (!reader) return;
      engine.background.askReader(reader);
      await seat.read();
    });
  }

  #store<Name extends 'observe' | 'notes'>(seat: Seat, name: Name, input: Input<Name>): Promise<Output<Name>> {
    const { owners } = this;
    const { caughtUp } = seat;
    // Turns are stored in the order of the calls, without waiting for the judge to finish with earlier ones.
    const stored = seat.storing.run(() => this.#ask(seat, name, input));
    async function digest(): Promise<void> {
      // The caller hears of a failure to store.
      const session = await stored.then(
        (result) => (result as { session?: string }).session,
        () => undefined,
      );
      await caughtUp;
      if (!session) return;
      await seat.digest(session);
      owners.startReader(seat);
    }
    seat.caughtUp = owners.follow(seat, digest).catch((error) => owners.report('capture', error));
    return stored;
  }

  async #ask<Name extends OperationName>(
    seat: Seat,
    name: Name,
    input: Input<Name>,
    session?: string,
  ): Promise<Output<Name>> {
    return seat.engine.call(name, { ...(await this.#callerOn(seat)), session }, input);
  }

  /** A name is looked up once, so that it keeps meaning one project when another of that name appears. */
  async #callerOn({ engine, projects }: Seat): Promise<Caller> {
    const { project } = this.#caller;
    const { resolver, store } = engine.runtime;
    if (!project) return this.#caller;
    if (!projects.has(project)) projects.set(project, (await resolver.named(store, project, true)).project);
    return { ...this.#caller, project: projects.get(project) };
  }
}
