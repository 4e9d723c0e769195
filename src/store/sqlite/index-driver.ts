import { hash } from 'node:crypto';
import { CompiledQuery, type RawBuilder, sql } from 'kysely';
import type { IndexDriver, Kind, Neighbour, Shelf } from '../backend.ts';
import type { Db } from '../schema.ts';
import { VectorCache } from './vector-cache.ts';
import { quantise } from './vector-table.ts';

const KINDS: Kind[] = ['turn', 'memory'];
/** From this many documents a term's count is remembered, until this many more are indexed. */
const COMMON = 200;
const BURST = 2000;

export const INDEX_SCHEMA: string[] = [
  ...KINDS.flatMap((kind) => [
    `create virtual table ${kind}_terms using fts5(terms, content='', contentless_delete=1, tokenize="ascii tokenchars '_-./'")`,
    `create virtual table ${kind}_vocabulary using fts5vocab(${kind}_terms, row)`,
  ]),
  `create table vectors (id integer primary key autoincrement, owner text not null, space text not null,
     kind text not null, document integer not null, part integer not null, scale real not null, data blob not null)`,
  'create index vectors_by_space on vectors (space)',
  'create index vectors_by_document on vectors (kind, document)',
  'create table spaces (space text primary key, owner text not null, project text not null, model text not null)',
];

const digest = (text: string, length: number): string =>
  BigInt(`0x${hash('sha1', text)}`)
    .toString(36)
    .slice(-length);
/** Each term is stored behind its shelf's prefix, so that a search reads that shelf's postings and no others. */
const prefixOf = ({ owner, project }: Shelf): string => digest(`${owner}\0${project}`, 7);
const shelfKey = (shelf: Shelf): string => shelf.kind[0] + prefixOf(shelf);
/** A shelf's vectors under one model. The table `spaces` spells each out. */
const spaceOf = (shelf: Shelf, model: string): string => shelfKey(shelf) + digest(model, 6);
const termsTable = (kind: Kind): RawBuilder<unknown> => sql.table(`${kind}_terms`);
export const listed = (values: readonly unknown[]): RawBuilder<unknown> =>
  sql`(select value from json_each(${JSON.stringify(values)}))`;

/** FTS5 for keywords; int8 vectors as BLOBs, scanned in memory. */
export class SqliteIndex implements IndexDriver {
  readonly #cache = new VectorCache();
  /** Counting a common term reads all of its postings, and a few more documents hardly change its weight. */
  readonly #common = new Map<string, number>();
  #changes = 0;
  #sinceMerge = 0;

  async addTerms(db: Db, shelf: Shelf, documents: { n: number; terms: string[] }[]): Promise<void> {
    const prefix = prefixOf(shelf);
    this.#changed(documents.length);
    // Plain statements: one of many rows would make FTS5 flush a segment each time.
    const insert = `insert into ${shelf.kind}_terms (rowid, terms) values (?, ?)`;
    for (const { n, terms } of documents) {
      await db.executeQuery(CompiledQuery.raw(insert, [BigInt(n), prefix + terms.join(` ${prefix}`)]));
    }
  }

  async remove(db: Db, shelf: Shelf, keys: number[]): Promise<void> {
    this.#changed(keys.length);
    await sql`delete from ${termsTable(shelf.kind)} where rowid in ${listed(keys)}`.execute(db);
    await this.#dropVectors(db, shelf, keys);
  }

  async frequencies(db: Db, shelf: Shelf, terms: string[]): Promise<number[]> {
    const prefix = prefixOf(shelf);
    const stored = terms.map((term) => prefix + term);
    const known = stored.map((term) => this.#common.get(shelf.kind + term));
    const { rows } = await sql<{ term: string; doc: number }>`
      select term, doc from ${sql.table(`${shelf.kind}_vocabulary`)}
      where term in ${listed(stored.filter((_, i) => !known[i]))}`.execute(db);
    for (const { term, doc } of rows) if (doc >= COMMON) this.#common.set(shelf.kind + term, doc);
    const found = new Map(rows.map(({ term, doc }) => [term, doc]));
    return stored.map((term, i) => known[i] ?? found.get(term) ?? 0);
  }

  async matching(
    db: Db,
    shelf: Shelf,
    weights: Map<string, number>,
    limit: number,
    among?: number[],
  ): Promise<number[]> {
    const prefix = prefixOf(shelf);
    const table = termsTable(shelf.kind);
    const anyTerm = [...weights.keys()].map((term) => `"${prefix}${term}"`).join(' OR ');
    const { rows } = await sql<{ n: number }>`
      select rowid as n from ${table} where ${table} match ${anyTerm} ${among ? sql`and +rowid in ${listed(among)}` : sql``}
      order by bm25(${table}) limit ${sql.lit(limit)}`.execute(db);
    return rows.map(({ n }) => n);
  }

  async putVectors(
    db: Db,
    shelf: Shelf,
    model: string,
    documents: { n: number; vectors: Float32Array[] }[],
  ): Promise<void> {
    const { owner, project, kind } = shelf;
    const space = spaceOf(shelf, model);
    await this.#dropVectors(
      db,
      shelf,
      documents.map(({ n }) => n),
    );
    await sql`insert or ignore into spaces values (${space}, ${owner}, ${project}, ${model})`.execute(db);
    for (const { n, vectors } of documents) {
      for (const [part, { scale, data }] of vectors.map(quantise).entries()) {
        await sql`insert into vectors values (null, ${owner}, ${space}, ${kind}, ${n}, ${part}, ${scale}, ${data})`.execute(
          db,
        );
      }
    }
  }

  async nearest(
    db: Db,
    shelf: Shelf,
    model: string,
    query: Float32Array,
    limit: number,
    among?: number[],
  ): Promise<Neighbour[]> {
    return (await this.#cache.table(db, spaceOf(shelf, model))).nearest(query, limit, among && new Set(among));
  }

  async sample(db: Db, shelf: Shelf, model: string, query: Float32Array): Promise<number[]> {
    return (await this.#cache.table(db, spaceOf(shelf, model))).sample(query);
  }

  async vectors(db: Db, shelf: Shelf, model: string, keys: number[]): Promise<Map<number, Float32Array[]>> {
    const table = await this.#cache.table(db, spaceOf(shelf, model));
    return new Map(keys.map((key) => [key, table.get(key)] as const).filter(([, vectors]) => vectors.length));
  }

  async coverage(db: Db, kind: Kind): Promise<{ terms: number; vectors: number }> {
    const { rows } = await sql<{ terms: number; vectors: number }>`
      select (select count(*) from ${sql.table(`${kind}_terms_docsize`)}) as terms,
             (select count(distinct document) from vectors where kind = ${kind}) as vectors`.execute(db);
    return rows[0]!;
  }

  async reset(db: Db): Promise<void> {
    this.#cache.clear();
    this.#common.clear();
    // The table of vectors is emptied and not dropped, so that its ids go on growing.
    for (const kind of KINDS) {
      await sql`drop table if exists ${sql.table(`${kind}_vocabulary`)}`.execute(db);
      await sql`drop table if exists ${termsTable(kind)}`.execute(db);
    }
    for (const statement of INDEX_SCHEMA) {
      await sql.raw(statement.replace(/^create (virtual table|table|index)/, '$& if not exists')).execute(db);
    }
    await sql`delete from vectors`.execute(db);
    await sql`delete from spaces`.execute(db);
  }

  /** Merges the keyword index into one segment, which is what takes deleted terms out of it. */
  async purge(db: Db): Promise<void> {
    this.#sinceMerge = 0;
    for (const kind of KINDS)
      await sql`insert into ${termsTable(kind)} (${termsTable(kind)}) values ('optimize')`.execute(db);
    await sql`delete from spaces where not exists (select 1 from vectors where vectors.space = spaces.space)`.execute(
      db,
    );
  }

  /** A burst of writes leaves many segments, and a search reads each. Merging rewrites them all, so a few writes wait. */
  async compact(db: Db): Promise<void> {
    if (this.#sinceMerge >= BURST) await this.purge(db);
  }

  #changed(documents: number): void {
    this.#changes += documents;
    this.#sinceMerge += documents;
    if (this.#changes < COMMON) return;
    this.#changes = 0;
    this.#common.clear();
  }

  async #dropVectors(db: Db, shelf: Shelf, keys: number[]): Promise<void> {
    await sql`delete from vectors where kind = ${shelf.kind} and document in ${listed(keys)}`.execute(db);
    this.#cache.remove(shelfKey(shelf), keys);
  }
}
