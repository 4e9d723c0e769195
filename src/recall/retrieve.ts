import type { Context } from '../context.ts';
import type { OpenShelves, Scope, TermStatistics } from '../store/tables/search-index.ts';
import { rarestTerms } from './bm25.ts';

/** One thing to look for: a prompt, say, or the turn before it. */
export interface Probe {
  terms: string[];
  /** Still being computed while the keyword index is searched. Undefined without an embedder. */
  vector: Promise<Float32Array | undefined>;
}

export interface Depth {
  candidates: number;
  postings: number;
}

/** The first stage at both depths: the keyword and vector indexes of one scope, searched side by side. */
export class Retrieval {
  readonly #model: string | undefined;
  readonly shelves: OpenShelves;
  readonly statistics: TermStatistics;

  private constructor(model: string | undefined, shelves: OpenShelves, statistics: TermStatistics) {
    this.#model = model;
    this.shelves = shelves;
    this.statistics = statistics;
  }

  /** `terms` are all that will be looked for or scored. */
  static async open({ store, space }: Context, scope: Scope, terms: string[]): Promise<Retrieval> {
    const shelves = await store.index.open(scope);
    return new Retrieval(space?.model, shelves, await shelves.statistics([...new Set(terms)]));
  }

  byKeyword(terms: string[], { candidates, postings }: Depth, among?: number[]): Promise<number[]> {
    return this.shelves.matching(rarestTerms(this.statistics, postings, terms), candidates, among);
  }

  async byVector(vector: Float32Array | undefined, { candidates }: Depth, among?: number[]): Promise<number[]> {
    return vector && this.#model
      ? (await this.shelves.nearest(this.#model, vector, candidates, among)).map(({ n }) => n)
      : [];
  }

  /** The keys of everything that either index puts near the top. */
  async candidates({ terms, vector }: Probe, depth: Depth, among?: number[]): Promise<number[]> {
    return [...(await this.byKeyword(terms, depth, among)), ...(await this.byVector(await vector, depth, among))];
  }

  async vectors(keys: number[]): Promise<Map<number, Float32Array[]>> {
    return this.#model ? this.shelves.vectors(this.#model, keys) : new Map();
  }
}
