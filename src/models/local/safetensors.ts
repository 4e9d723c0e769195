import { closeSync, openSync, readSync } from 'node:fs';

const BYTES = { BF16: 2, F32: 4 };

interface Entry {
  dtype: keyof typeof BYTES;
  shape: number[];
  data_offsets: [number, number];
}

export interface Matrix {
  shape: number[];
  values: Float32Array;
}

/** Reads bfloat16 and float32 tensors, or single rows of them, straight from the file. */
export class Safetensors {
  readonly #file: number;
  readonly #entries: Record<string, Entry>;
  readonly #dataStart: number;

  constructor(path: string) {
    this.#file = openSync(path, 'r');
    const headerBytes = Number(this.#read(0, 8).readBigUInt64LE());
    this.#entries = JSON.parse(this.#read(8, headerBytes).toString());
    this.#dataStart = 8 + headerBytes;
  }

  tensor(name: string): Matrix {
    const { dtype, shape, data_offsets } = this.#entries[name]!;
    const [start, end] = data_offsets;
    const values = new Float32Array((end - start) / BYTES[dtype]);
    decode(dtype, this.#read(this.#dataStart + start, end - start), values, 0);
    return { shape, values };
  }

  rows(name: string, indexes: number[]): Float32Array {
    const { dtype, shape, data_offsets } = this.#entries[name]!;
    const width = shape[1]!;
    const rowBytes = width * BYTES[dtype];
    const values = new Float32Array(indexes.length * width);
    indexes.forEach((row, i) => {
      decode(dtype, this.#read(this.#dataStart + data_offsets[0] + row * rowBytes, rowBytes), values, i * width);
    });
    return values;
  }

  close(): void {
    closeSync(this.#file);
  }

  #read(position: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    if (readSync(this.#file, bytes, 0, length, position) < length) throw new Error('the weights file is cut short');
    return bytes;
  }
}

function decode(dtype: Entry['dtype'], bytes: Buffer, into: Float32Array, at: number): void {
  if (dtype === 'BF16') widen(bytes, into, at);
  else new Uint8Array(into.buffer, at * 4).set(bytes);
}

/** A bfloat16 is the upper half of a float32. */
function widen(bytes: Buffer, into: Float32Array, at: number): void {
  const halves = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
  const bits = new Uint32Array(into.buffer, at * 4, halves.length);
  for (let i = 0; i < halves.length; i++) bits[i] = halves[i]! << 16;
}
