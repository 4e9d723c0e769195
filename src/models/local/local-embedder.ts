import { Worker } from 'node:worker_threads';
import { messageOf, StetError } from '../../system/errors.ts';
import { entryPath } from '../../system/paths.ts';
import type { Embedder, EmbedOptions } from '../embedder.ts';
import { GRANITE, modelIsPrepared } from './granite.ts';
import { runtimeIsInstalled } from './runtime.ts';

export interface InferenceRequest {
  text: string;
  maxTokens: number;
}

interface Job extends InferenceRequest {
  resolve(vector: Float32Array): void;
  reject(error: Error): void;
}

/** The thread gets its next text while it works on one, so that it never waits for this one's event loop. */
const IN_FLIGHT = 2;

export const localModelIsReady = (cache: string): boolean => modelIsPrepared(cache) && runtimeIsInstalled(cache);

/** The default embedder, in a thread that starts on first use. Urgent texts go before all that are waiting. */
export class LocalEmbedder implements Embedder {
  readonly model: string = GRANITE.name;
  readonly #cache: string;
  readonly #urgent: Job[] = [];
  readonly #background: Job[] = [];
  readonly #running: Job[] = [];
  #thread: Worker | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(cache: string) {
    this.#cache = cache;
  }

  embed(texts: string[], { maxTokens = GRANITE.maxTokens, urgent }: EmbedOptions = {}): Promise<Float32Array[]> {
    const queue = urgent ? this.#urgent : this.#background;
    const vectors = Promise.all(
      texts.map(
        (text) => new Promise<Float32Array>((resolve, reject) => queue.push({ text, maxTokens, resolve, reject })),
      ),
    );
    this.#last = Promise.allSettled([this.#last, vectors]).then(() => {});
    this.#feed();
    return vectors;
  }

  /** Ending a thread in the middle of native code aborts the process, so this waits for what was asked. */
  async close(): Promise<void> {
    await this.#last;
    await this.#thread?.terminate();
    this.#thread = undefined;
  }

  #feed(): void {
    while (this.#running.length < IN_FLIGHT) {
      const job = this.#urgent.shift() ?? this.#background.shift();
      if (!job) break;
      this.#running.push(job);
      this.#thread ??= this.#start();
      this.#thread.postMessage({ text: job.text, maxTokens: job.maxTokens } satisfies InferenceRequest);
    }
    if (this.#running.length) this.#thread?.ref();
    else this.#thread?.unref();
  }

  #start(): Worker {
    // The runtime reads this from the real environment, which only the main thread can change.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    return new Worker(entryPath('inference'), { workerData: { cache: this.#cache }, execArgv: [] })
      .on('message', (vector: Float32Array) => {
        this.#running.shift()?.resolve(vector);
        this.#feed();
      })
      .on('error', (cause) => {
        this.#thread = undefined;
        const message = `The embedding model did not run (${messageOf(cause)}). Run \`stet doctor --fix\` to prepare it again.`;
        for (const queue of [this.#running, this.#urgent, this.#background]) {
          for (const job of queue.splice(0)) job.reject(new StetError('unavailable', message, { cause }));
        }
      });
  }
}
