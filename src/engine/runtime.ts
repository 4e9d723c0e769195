import type { Context } from '../context.ts';
import type { Llm, LlmChoice } from '../models/llm.ts';
import { localReranker } from '../models/local/local-reranker.ts';
import type { Reranker } from '../models/reranker.ts';
import { ProjectResolver } from '../projects/resolver.ts';
import { explainIssues, ReaderChoice, type Settings } from '../settings.ts';
import type { Store } from '../store/store.ts';
import { StetError } from '../system/errors.ts';
import { Lane } from '../system/lane.ts';
import type { Caller } from './caller.ts';
import { EmbedderFailure, type EmbedderSource, Models } from './models.ts';

export interface RuntimeOptions {
  store: Store;
  settings: Settings;
  embedder: EmbedderSource;
  /** A reader to use in place of the one in the settings. */
  llm?: Llm;
  /** A reranker to use in place of the one that the settings turn on. */
  reranker?: Reranker;
  /** The time, so that decay can be tested. */
  now?: () => number;
  /** Hears of what went wrong where no one was waiting. */
  onFault?: (where: string, error: unknown) => void;
}

export interface Progress {
  stage: 'keywords' | 'memories' | 'reading' | 'vectors';
  done: number;
  total: number;
}

/** What operations and background work share: the store, the models, the clock, and whose turn it is to reconcile. */
export class Runtime {
  readonly store: Store;
  readonly settings: Settings;
  readonly models: Models;
  readonly resolver: ProjectResolver = new ProjectResolver();
  /** The projects whose vectors have been loaded. */
  readonly warmed: Set<string> = new Set();
  readonly now: () => number;
  readonly onFault: (where: string, error: unknown) => void;
  readonly llm: Llm | undefined;
  readonly reranker: Reranker | undefined;
  readonly #reconciling = new Lane();

  constructor({ store, settings, embedder, llm, reranker, now = Date.now, onFault = () => {} }: RuntimeOptions) {
    this.store = store;
    this.settings = settings;
    this.models = new Models(embedder, store);
    this.llm = llm;
    this.reranker = reranker ?? (settings.search.reranker ? localReranker : undefined);
    this.now = now;
    this.onFault = onFault;
  }

  /** A context for work that needs no vectors. */
  plain(urgent = true): Context {
    return { store: this.store, settings: this.settings, now: this.now(), space: undefined, urgent };
  }

  /** Runs `work` with the embedder, and again by keyword if that fails. `work` embeds before it writes. */
  async withModels<T>(pace: 'prompt' | 'urgent' | 'background', work: (context: Context) => Promise<T>): Promise<T> {
    const urgent = pace !== 'background';
    try {
      return await work({ ...this.plain(urgent), space: await this.models.space(pace !== 'prompt') });
    } catch (error) {
      if (!(error instanceof EmbedderFailure)) throw error;
      this.onFault('embedder', error);
      return work(this.plain(urgent));
    }
  }

  /** Work that changes memories takes turns, since each change is judged against all before it. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#reconciling.run(work);
  }

  /** The reader that this caller has agreed to, if any. */
  readerFor({ llm: override }: Caller): LlmChoice | undefined {
    const { data: llm, error } = ReaderChoice.safeParse(override?.llm ?? this.settings.reader.llm);
    if (error) throw new StetError('invalid', `STET_LLM: ${explainIssues(error)}.`);
    if (llm === 'off') return this.llm && !override?.llm ? { llm: 'custom' } : undefined;
    const model = override?.model ?? (llm === this.settings.reader.llm ? this.settings.reader.model : undefined);
    return { llm, model, apiKey: override?.apiKey ?? process.env.STET_LLM_API_KEY };
  }
}
