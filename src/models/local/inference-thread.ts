import { Worker } from 'node:worker_threads';
import { messageOf, StetError } from '../../system/errors.ts';
import { entryPath } from '../../system/paths.ts';

export interface InferenceWork {
  model: 'embedding model' | 'reranker';
  cache: string;
}

interface Job<Request, Answer> {
  request: Request;
  resolve(answer: Answer): void;
  reject(error: Error): void;
}

/** The thread gets its next text while it works on one, so that it never waits for this one's event loop. */
const IN_FLIGHT = 2;

/** One local model, in a thread that starts on first use. Urgent requests go before all that are waiting. */
export class InferenceThread<Request, Answer> {
  readonly #work: InferenceWork;
  readonly #urgent: Job<Request, Answer>[] = [];
  readonly #background: Job<Request, Answer>[] = [];
  readonly #running: Job<Request, Answer>[] = [];
  #thread: Worker | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(work: InferenceWork) {
    this.#work = work;
  }

  ask(requests: Request[], urgent = false): Promise<Answer[]> {
    const queue = urgent ? this.#urgent : this.#background;
    const answers = Promise.all(
      requests.map((request) => new Promise<Answer>((resolve, reject) => queue.push({ request, resolve, reject }))),
    );
    this.#last = Promise.allSettled([this.#last, answers]).then(() => {});
    this.#feed();
    return answers;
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
      this.#thread.postMessage(job.request);
    }
    if (this.#running.length) this.#thread?.ref();
    else this.#thread?.unref();
  }

  #start(): Worker {
    // The runtime reads this from the real environment, which only the main thread can change.
    process.env.ORT_DISABLE_TELEMETRY = '1';
    return new Worker(entryPath('inference'), { workerData: this.#work, execArgv: [] })
      .on('message', (answer: Answer) => {
        this.#running.shift()?.resolve(answer);
        this.#feed();
      })
      .on('error', (cause) => {
        this.#thread = undefined;
        const message = `The ${this.#work.model} did not run (${messageOf(cause)}). Run \`stet doctor --fix\` to prepare it again.`;
        for (const queue of [this.#running, this.#urgent, this.#background]) {
          for (const job of queue.splice(0)) job.reject(new StetError('unavailable', message, { cause }));
        }
      });
  }
}
