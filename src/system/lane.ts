import { setImmediate } from 'node:timers/promises';

/** Runs steps one at a time, in the order asked, whoever asks, with room for other work between them. */
export class Lane {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(step: () => Promise<T>): Promise<T> {
    const result = this.#last.then(step);
    this.#last = result.catch(() => {}).then(() => setImmediate());
    return result;
  }
}
