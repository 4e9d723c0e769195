import type { Neighbour } from '../backend.ts';
import { type DotProducts, dotProducts } from './dot-product.ts';

export interface Quantised {
  scale: number;
  data: Uint8Array;
}

const BLOCK_ROWS = 64;
const SAMPLED_BLOCKS = 8;
const PAGE_BYTES = 65_536;
/** With int8 rows, this keeps the sum within int32 up to 8,000 dimensions. */
const QUERY_RANGE = 2047;
const OUT = 0;
const QUERY = BLOCK_ROWS * 4;

const largest = (vector: Float32Array): number =>
  vector.reduce((most, value) => Math.max(most, Math.abs(value)), 1e-12);

export function quantise(vector: Float32Array): Quantised {
  const scale = largest(vector) / 127;
  const data = new Int8Array(vector.length);
  for (let i = 0; i < vector.length; i++) data[i] = Math.round(vector[i]! / scale);
  return { scale, data: Buffer.from(data.buffer) };
}

/** WebAssembly memory, handed out in blocks of rows. All tables share one, since each reserves gigabytes of addresses. */
export class Arena {
  readonly kernel: DotProducts = dotProducts();
  #top = PAGE_BYTES;

  get bytes(): number {
    return this.#top;
  }

  allocate(bytes: number): number {
    const { memory } = this.kernel;
    this.#top += bytes;
    if (this.#top > memory.buffer.byteLength) memory.grow(Math.ceil(bytes / PAGE_BYTES) + 16);
    return this.#top - bytes;
  }
}

/** The int8 vectors of one shelf, in memory. A document's vectors sit in consecutive rows. */
export class VectorTable {
  readonly #arena: Arena;
  readonly #blocks: number[] = [];
  /** The document of each row, or 0 once it is removed. */
  readonly #keys: number[] = [];
  readonly #scales: number[] = [];
  readonly #firstRows = new Map<number, number>();
  #dimensions = 0;

  constructor(arena: Arena) {
    this.#arena = arena;
  }

  get #width(): number {
    return Math.ceil(this.#dimensions / 16) * 16;
  }

  add(key: number, part: number, { scale, data }: Quantised): void {
    const row = this.#keys.length;
    this.#dimensions ||= data.length;
    if (part === 0) {
      this.remove(key);
      this.#firstRows.set(key, row);
    }
    if (row % BLOCK_ROWS === 0) this.#blocks.push(this.#arena.allocate(BLOCK_ROWS * this.#width));
    new Uint8Array(this.#arena.kernel.memory.buffer, this.#address(row), this.#width).set(data);
    this.#keys.push(key);
    this.#scales.push(scale);
  }

  remove(key: number): void {
    for (const row of this.#rowsOf(key)) this.#keys[row] = 0;
    this.#firstRows.delete(key);
  }

  get(key: number): Float32Array[] {
    return this.#rowsOf(key).map((row) => {
      const data = new Int8Array(this.#arena.kernel.memory.buffer, this.#address(row), this.#dimensions);
      const vector = new Float32Array(data.length);
      const scale = this.#scales[row]!;
      for (let i = 0; i < data.length; i++) vector[i] = data[i]! * scale;
      return vector;
    });
  }

  sample(query: Float32Array): number[] {
    const similarities: number[] = [];
    const stride = Math.ceil(this.#blocks.length / SAMPLED_BLOCKS);
    for (const { first, products, scale } of this.#scan(query, stride)) {
      for (let i = 0; i < products.length; i++) similarities.push(products[i]! * this.#scales[first + i]! * scale);
    }
    return similarities;
  }

  nearest(query: Float32Array, limit: number, among?: Set<number>): Neighbour[] {
    const [keys, scales] = [this.#keys, this.#scales];
    const byScore = (a: Neighbour, b: Neighbour): number => b.similarity - a.similarity;
    let best: Neighbour[] = [];
    let floor = -Infinity;
    for (const { first, products, scale } of this.#scan(query, 1)) {
      for (let i = 0; i < products.length; i++) {
        const similarity = products[i]! * scales[first + i]! * scale;
        if (similarity <= floor) continue;
        const n = keys[first + i]!;
        if (!n || (among && !among.has(n))) continue;
        const last = best.at(-1);
        if (last?.n === n) last.similarity = Math.max(last.similarity, similarity);
        else {
          if (best.length >= 2 * limit) {
            best = best.sort(byScore).slice(0, limit);
            floor = best.at(-1)!.similarity;
          }
          best.push({ n, similarity });
        }
      }
    }
    return best.sort(byScore).slice(0, limit);
  }

  /** The raw dot products of every `stride`th block. Each block's overwrite those of the last. */
  *#scan(query: Float32Array, stride: number): Generator<{ first: number; products: Int32Array; scale: number }> {
    const { memory, dots } = this.#arena.kernel;
    const [count, width] = [this.#keys.length, this.#width];
    if (!count) return;
    const scale = largest(query) / QUERY_RANGE;
    new Int16Array(memory.buffer, QUERY, width).fill(0).set(query.map((value) => Math.round(value / scale)));
    const products = new Int32Array(memory.buffer, OUT, BLOCK_ROWS);
    for (let first = 0; first < count; first += BLOCK_ROWS * stride) {
      const rows = Math.min(BLOCK_ROWS, count - first);
      const block = this.#blocks[first / BLOCK_ROWS]!;
      dots(QUERY, block, block + rows * width, width, OUT);
      yield { first, scale, products: rows === BLOCK_ROWS ? products : products.subarray(0, rows) };
    }
  }

  #address(row: number): number {
    return this.#blocks[Math.floor(row / BLOCK_ROWS)]! + (row % BLOCK_ROWS) * this.#width;
  }

  #rowsOf(key: number): number[] {
    const rows: number[] = [];
    for (let row = this.#firstRows.get(key) ?? -1; this.#keys[row] === key; row++) rows.push(row);
    return rows;
  }
}
