import { sql } from 'kysely';
import type { Db } from '../schema.ts';
import { Arena, type Quantised, VectorTable } from './vector-table.ts';

interface VectorRow extends Quantised {
  id: number;
  document: number;
  part: number;
}

interface Cached {
  table: VectorTable;
  /** The last row loaded. Ids only grow, so what any process has written since is one range. */
  upTo: number;
  loading: Promise<void>;
}

const PAGE_ROWS = 2000;
/** Past this, opening one more shelf starts the cache afresh. */
const BUDGET_BYTES = 128 * 1024 * 1024;

/** Keeps in memory the vectors of the shelves in use, in step with the file. */
export class VectorCache {
  #arena: Arena | undefined;
  readonly #shelves = new Map<string, Cached>();

  async table(db: Db, space: string): Promise<VectorTable> {
    if (!this.#shelves.has(space)) {
      if (this.#arena && this.#arena.bytes > BUDGET_BYTES && space.startsWith('t')) this.clear();
      this.#arena ??= new Arena();
      this.#shelves.set(space, { table: new VectorTable(this.#arena), upTo: 0, loading: Promise.resolve() });
    }
    const cached = this.#shelves.get(space)!;
    const load = (): Promise<void> => catchUp(db, space, cached);
    cached.loading = cached.loading.then(load, load);
    await cached.loading;
    return cached.table;
  }

  remove(shelf: string, keys: number[]): void {
    for (const [space, { table }] of this.#shelves)
      if (space.startsWith(shelf)) for (const key of keys) table.remove(key);
  }

  clear(): void {
    this.#arena = undefined;
    this.#shelves.clear();
  }
}

async function catchUp(db: Db, space: string, cached: Cached): Promise<void> {
  for (;;) {
    const { rows } = await sql<VectorRow>`
      select id, document, part, scale, data from vectors
      where space = ${space} and id > ${cached.upTo} order by id limit ${sql.lit(PAGE_ROWS)}`.execute(db);
    for (const row of rows) cached.table.add(row.document, row.part, row);
    cached.upTo = rows.at(-1)?.id ?? cached.upTo;
    if (rows.length < PAGE_ROWS) return;
  }
}
