import type { SpaceModelName, Weights } from '../learning/weights.ts';
import { StetError } from '../system/errors.ts';
import type { Embedder, EmbedOptions } from './embedder.ts';
import { normalised, plus } from './vectors.ts';

const REMEMBERED_TEXTS = 400;

/**
 * An embedder with the weights fitted for it. Its vectors have the model's mean taken off: that direction is most
 * of every vector, says nothing, and would use up the range of the 8 bits that they are stored in.
 */
export class Space {
  readonly #embedder: Embedder;
  readonly #centre: number[];
  /** A turn is embedded for the judge, for the index and as the next prompt's context, within moments. */
  readonly #recent = new Map<string, Promise<Float32Array>>();
  readonly model: string;
  weights: Weights<SpaceModelName>;

  constructor(embedder: Embedder, weights: Weights<SpaceModelName>) {
    this.#embedder = embedder;
    this.#centre = weights.file.centre!;
    this.model = embedder.model;
    this.weights = weights;
  }

  embed(texts: string[], options: EmbedOptions = {}): Promise<Float32Array[]> {
    // No token is shorter than a third of a character, so below this length the limit changes nothing.
    const keyOf = (text: string): string =>
      text.length * 3 <= (options.maxTokens ?? 0) ? text : `${options.maxTokens} ${text}`;
    const fresh = [...new Set(texts.filter((text) => !this.#recent.has(keyOf(text))))];
    const batch = fresh.length ? this.#embedder.embed(fresh, options) : Promise.resolve([]);
    batch.catch(() => this.forgetTexts());
    for (const [i, text] of fresh.entries())
      this.#recent.set(
        keyOf(text),
        batch.then((vectors) => normalised(plus(vectors[i]!, this.#centre, -1))),
      );
    const vectors = Promise.all(texts.map((text) => this.#recent.get(keyOf(text))!));
    for (const key of this.#recent.keys()) {
      if (this.#recent.size <= REMEMBERED_TEXTS) break;
      this.#recent.delete(key);
    }
    return vectors;
  }

  forgetTexts(): void {
    this.#recent.clear();
  }

  /** Throws unless the embedder's vectors are of this space's size. */
  check(vectors: Float32Array[]): void {
    const odd = vectors.find(({ length }) => length !== this.#centre.length);
    if (!odd) return;
    throw new StetError(
      'invalid',
      `${this.model} now gives ${odd.length} dimensions, but this store holds its vectors with ${this.#centre.length}. If it is another model, give it its own name in embedder.model.`,
    );
  }
}
