import type { Expression, SqlBool } from 'kysely';
import type { Db } from './schema.ts';

export type Kind = 'turn' | 'memory';

/** One owner's turns or memories in one project: the unit that is indexed and searched. */
export interface Shelf {
  owner: string;
  project: string;
  kind: Kind;
}

export interface Neighbour {
  n: number;
  similarity: number;
}

/** The keyword and vector indexes, which each database does its own way. All of it can be rebuilt. */
export interface IndexDriver {
  addTerms(db: Db, shelf: Shelf, documents: { n: number; terms: string[] }[]): Promise<void>;
  /** Drops the terms and the vectors. */
  remove(db: Db, shelf: Shelf, keys: number[]): Promise<void>;
  /** How many documents hold each term. */
  frequencies(db: Db, shelf: Shelf, terms: string[]): Promise<number[]>;
  /** Documents with any of the terms, roughly best first. `weights` maps each term to its rarity. */
  matching(db: Db, shelf: Shelf, weights: Map<string, number>, limit: number, among?: number[]): Promise<number[]>;
  /** Replaces whatever vectors these documents had. They are of unit length. */
  putVectors(db: Db, shelf: Shelf, model: string, documents: { n: number; vectors: Float32Array[] }[]): Promise<void>;
  /** Documents by their best vector, best first. */
  nearest(
    db: Db,
    shelf: Shelf,
    model: string,
    query: Float32Array,
    limit: number,
    among?: number[],
  ): Promise<Neighbour[]>;
  /** The similarities of a few hundred vectors from all over the shelf, or of all if there are no more. */
  sample(db: Db, shelf: Shelf, model: string, query: Float32Array): Promise<number[]>;
  vectors(db: Db, shelf: Shelf, model: string, keys: number[]): Promise<Map<number, Float32Array[]>>;
  /** How many documents of this kind have terms, and how many have vectors, for all owners. */
  coverage(db: Db, kind: Kind): Promise<{ terms: number; vectors: number }>;
  /** Empties both indexes, for all owners. */
  reset(db: Db): Promise<void>;
}

export interface Backup {
  path: string;
  kind: 'daily' | 'manual' | 'migration' | 'restore' | 'damaged';
  /** When it was taken, in ISO 8601. */
  at: string;
  bytes: number;
}

/** Copies of a database that is one file. A server's backups are its operator's. */
export interface Backups {
  /** Takes one into the store's own folder of backups, or to a new file at `path`. */
  take(path?: string): Promise<Backup>;
  /** Takes the day's backup if it is due, and finishes a scrub that was cut short. It is cheap when neither is so. */
  keepUp(now: number): Promise<void>;
}

/** All that differs between databases. Everything above it is written once. */
export interface Backend {
  db: Db;
  index: IndexDriver;
  /** The type of a key that the database picks and never uses twice. */
  keyColumn: string;
  /** The index driver's part of the first migration. */
  indexSchema: string[];
  hasTable(db: Db, name: string): Promise<boolean>;
  /** `column in (values)`, for a list of any length. */
  isIn(column: string, values: readonly (string | number)[]): Expression<SqlBool>;
  /** Holds a named lock until the transaction ends. A database with one writer needs none. */
  lock?(db: Db, name: string): Promise<void>;
  backups?: Backups;
  beforeMigration?(fromVersion: number): Promise<void>;
  /** Removes what was deleted from the bytes on disk, the backups' included. */
  scrub(): Promise<void>;
  /** Gives back the space and the speed that a burst of writes took. */
  tidy(): Promise<void>;
  /** Turns one of the database's errors into words that the person can act on. Others pass through. */
  explain(error: unknown): unknown;
  /** What is wrong with the files, if anything. */
  damage(): Promise<string[]>;
}

/** What each group of queries works with. Every query is filtered by `owner`. */
export interface Access {
  db: Db;
  owner: string;
  backend: Backend;
}
