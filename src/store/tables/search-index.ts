import { sql } from 'kysely';
import type { Access, Kind, Neighbour, Shelf } from '../backend.ts';

/** Where a search looks: this owner's turns or memories in these projects. */
export interface Scope {
  kind: Kind;
  projects: string[];
}

export interface TermStatistics {
  documents: number;
  averageLength: number;
  frequencies: Map<string, number>;
}

/** Counting a common term is slow and its count moves little, so it is kept until its shelf has changed by a tenth. */
const COMMON = 12;
const SMALLEST_SAMPLE = 30;
const remembered = new WeakMap<object, Map<string, { documents: number; counts: Map<string, number> }>>();

/** The keyword and vector indexes, over one or more of an owner's projects. */
export class SearchIndex {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  async add(kind: Kind, project: string, documents: { n: number; terms: string[] }[]): Promise<void> {
    const { db, backend, owner } = this.#access;
    await backend.index.addTerms(db, { owner, project, kind }, documents);
    const terms = documents.reduce((sum, document) => sum + document.terms.length, 0);
    await db
      .insertInto('shelves')
      .values({ owner, project, kind, documents: documents.length, terms })
      .onConflict((conflict) =>
        conflict.columns(['owner', 'project', 'kind']).doUpdateSet({
          documents: sql`shelves.documents + excluded.documents`,
          terms: sql`shelves.terms + excluded.terms`,
        }),
      )
      .execute();
  }

  async remove(kind: Kind, project: string, keys: number[]): Promise<void> {
    const { db, backend, owner } = this.#access;
    await backend.index.remove(db, { owner, project, kind }, keys);
    const shelf = { owner, project, kind };
    await db
      .deleteFrom('shelves')
      .where((eb) => eb.and(shelf))
      .where('documents', '<=', keys.length)
      .execute();
    await db
      .updateTable('shelves')
      .set({ terms: sql`terms - terms * ${keys.length} / documents`, documents: sql`documents - ${keys.length}` })
      .where((eb) => eb.and(shelf))
      .execute();
  }

  /** The shelves of a scope that hold anything, with their sizes. A search starts from this. */
  async open({ kind, projects }: Scope): Promise<OpenShelves> {
    const { db, backend, owner } = this.#access;
    const rows = await db
      .selectFrom('shelves')
      .selectAll()
      .where('owner', '=', owner)
      .where('kind', '=', kind)
      .where(backend.isIn('project', projects))
      .execute();
    return new OpenShelves(
      this.#access,
      rows.map((row) => ({ ...row, kind })),
    );
  }

  putVectors(
    kind: Kind,
    project: string,
    model: string,
    documents: { n: number; vectors: Float32Array[] }[],
  ): Promise<void> {
    const { db, backend, owner } = this.#access;
    return backend.index.putVectors(db, { owner, project, kind }, model, documents);
  }
}

type SizedShelf = Shelf & { documents: number; terms: number };

export class OpenShelves {
  readonly #access: Access;
  readonly #shelves: SizedShelf[];
  readonly documents: number;

  constructor(access: Access, shelves: SizedShelf[]) {
    this.#access = access;
    this.#shelves = shelves;
    this.documents = shelves.reduce((sum, shelf) => sum + shelf.documents, 0);
  }

  async statistics(terms: string[]): Promise<TermStatistics> {
    const { db, backend } = this.#access;
    const frequencies = new Map(terms.map((term) => [term, 0]));
    for (const shelf of this.#shelves) {
      const common = this.#commonTerms(shelf);
      const unknown = terms.filter((term) => !common.has(term));
      const counts = await backend.index.frequencies(db, shelf, unknown);
      const counted = new Map(unknown.map((term, i) => [term, counts[i]!]));
      for (const [term, sum] of frequencies) {
        const count = counted.get(term) ?? common.get(term)!;
        if (count >= COMMON) common.set(term, count);
        frequencies.set(term, sum + count);
      }
    }
    const length = this.#shelves.reduce((sum, shelf) => sum + shelf.terms, 0);
    return { documents: this.documents, averageLength: length / this.documents || 1, frequencies };
  }

  /** Up to `limit` keys from each shelf, since the scores of two shelves do not compare. */
  async matching(weights: Map<string, number>, limit: number, among?: number[]): Promise<number[]> {
    const { db, backend } = this.#access;
    const keys: number[] = [];
    if (weights.size)
      for (const shelf of this.#shelves) keys.push(...(await backend.index.matching(db, shelf, weights, limit, among)));
    return keys;
  }

  async nearest(model: string, query: Float32Array, limit: number, among?: number[]): Promise<Neighbour[]> {
    const { db, backend } = this.#access;
    const found: Neighbour[] = [];
    for (const shelf of this.#shelves)
      found.push(...(await backend.index.nearest(db, shelf, model, query, limit, among)));
    return found.sort((a, b) => b.similarity - a.similarity).slice(0, limit);
  }

  /** How similar these shelves' documents usually are to a query. Undefined if there are too few to say. */
  async usualSimilarity(model: string, query: Float32Array): Promise<{ mean: number; deviation: number } | undefined> {
    const { db, backend } = this.#access;
    const sample: number[] = [];
    for (const shelf of this.#shelves) sample.push(...(await backend.index.sample(db, shelf, model, query)));
    if (sample.length < SMALLEST_SAMPLE) return undefined;
    const mean = sample.reduce((sum, value) => sum + value) / sample.length;
    return { mean, deviation: Math.sqrt(sample.reduce((sum, value) => sum + (value - mean) ** 2, 0) / sample.length) };
  }

  async vectors(model: string, keys: number[]): Promise<Map<number, Float32Array[]>> {
    const { db, backend } = this.#access;
    const found = new Map<number, Float32Array[]>();
    for (const shelf of this.#shelves) {
      for (const [key, vectors] of await backend.index.vectors(db, shelf, model, keys)) found.set(key, vectors);
    }
    return found;
  }

  #commonTerms({ owner, project, kind, documents }: SizedShelf): Map<string, number> {
    const { backend } = this.#access;
    if (!remembered.has(backend)) remembered.set(backend, new Map());
    const shelves = remembered.get(backend)!;
    const key = `${owner}\0${project}\0${kind}`;
    if (Math.abs((shelves.get(key)?.documents ?? 0) - documents) > documents / 10)
      shelves.set(key, { documents, counts: new Map() });
    return shelves.get(key)!.counts;
  }
}
