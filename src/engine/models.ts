import {
  DEFAULT_WEIGHTS,
  KEYWORD_WEIGHTS,
  type SpaceModelName,
  Weights,
  type WeightsFile,
} from '../learning/weights.ts';
import type { Embedder } from '../models/embedder.ts';
import { GRANITE } from '../models/local/granite.ts';
import { Space } from '../models/space.ts';
import { LOCAL_OWNER, Store } from '../store/store.ts';
import { messageOf } from '../system/errors.ts';

/** Gives the embedder, or nothing while there is none. It is asked again, since set-up may have fetched one since. */
export type EmbedderSource = () => Embedder | undefined;

type Calibration = WeightsFile<SpaceModelName> & { fitted: boolean };

const REST_AFTER_FAILURE_MS = 30_000;

/** The embedder in use, with its weights. While it is missing or failing there is no space, and recall is by keyword. */
export class Models {
  readonly #source: EmbedderSource;
  readonly #store: Store;
  #embedder: Embedder | undefined;
  #space: Space | undefined;
  #fitted = true;
  #restUntil = 0;
  /** Why the embedder last failed, until it next works. */
  trouble: string | undefined;

  constructor(source: EmbedderSource, store: Store) {
    this.#source = source;
    // A calibration is made from the training set alone, so one serves every owner.
    this.#store = new Store({ ...store.access, owner: LOCAL_OWNER });
  }

  /** The same loaded embedder, for another owner's engine. Only this one closes it. */
  lend(): EmbedderSource {
    return () =>
      this.model ? { model: this.model, embed: (texts, options) => this.#embedder!.embed(texts, options) } : undefined;
  }

  get model(): string | undefined {
    this.#embedder ??= this.#source();
    return this.#embedder?.model;
  }

  /** An embedder that is new to this store is first centred on some sample sentences, if there is time for that. */
  async space(patient: boolean): Promise<Space | undefined> {
    if (!this.model || Date.now() < this.#restUntil) return undefined;
    if (this.#space) return this.#space;
    const embedder = this.#watched(this.#embedder!);
    let weights = DEFAULT_WEIGHTS;
    if (embedder.model !== GRANITE.name) {
      const calibration =
        (await this.#store.state.get<Calibration>(this.#key)) ?? (patient ? await this.#centre(embedder) : undefined);
      if (!calibration) return undefined;
      this.#fitted = calibration.fitted;
      weights = new Weights(() => calibration);
    }
    this.#space ??= new Space(embedder, weights);
    return this.#space;
  }

  get needsFitting(): boolean {
    return !this.#fitted && Date.now() >= this.#restUntil;
  }

  /** Fits the judge, the reconciler, the ranker and the gate to an embedder that Stet ships no weights for. */
  async fit(signal: AbortSignal): Promise<void> {
    const { fitInBackground } = await import('../learning/fit.ts');
    const weights = await fitInBackground(this.#watched(this.#embedder!), this.#space!.weights.file.centre!, signal);
    await this.#store.state.set(this.#key, { ...weights.file, fitted: true } satisfies Calibration);
    this.#space!.weights = weights;
    this.#fitted = true;
  }

  /** Takes up a calibration that another engine has stored. */
  reload(): void {
    this.#space = undefined;
  }

  async close(): Promise<void> {
    await this.#embedder?.close?.();
  }

  get #key(): string {
    return `calibration ${this.model}`;
  }

  async #centre(embedder: Embedder): Promise<Calibration | undefined> {
    const { centreOf } = await import('../learning/fit.ts');
    const centre = await centreOf(embedder, 4).catch(() => undefined);
    if (!centre) return undefined;
    // Until it is fitted, only the ranker trusts its cosines.
    const calibration = {
      centre,
      fitted: false,
      models: { ...KEYWORD_WEIGHTS.file.models, rank: DEFAULT_WEIGHTS.file.models.rank },
    };
    await this.#store.state.set(this.#key, calibration);
    return calibration;
  }

  #watched(embedder: Embedder): Embedder {
    return {
      model: embedder.model,
      embed: async (texts, options) => {
        try {
          const vectors = await embedder.embed(texts, options);
          this.#space?.check(vectors);
          this.trouble = undefined;
          return vectors;
        } catch (error) {
          this.trouble = messageOf(error);
          this.#restUntil = Date.now() + REST_AFTER_FAILURE_MS;
          throw new EmbedderFailure(error);
        }
      },
    };
  }
}

/** Tells a failure of the embedder, which keyword search can stand in for, from any other. */
export class EmbedderFailure extends Error {
  constructor(cause: unknown) {
    super(messageOf(cause), { cause });
  }
}
