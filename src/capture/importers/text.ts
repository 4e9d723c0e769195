import { closeSync, openSync, readSync } from 'node:fs';
import { StetError } from '../../system/errors.ts';

export function* bytesOf(path: string, chunkBytes: number = 256 * 1024): Generator<Uint8Array> {
  const file = openSync(path, 'r');
  try {
    for (;;) {
      const buffer = Buffer.allocUnsafe(chunkBytes);
      const length = readSync(file, buffer);
      if (!length) return;
      yield buffer.subarray(0, length);
    }
  } finally {
    closeSync(file);
  }
}

/** Throws on bytes that are not UTF-8, which would else be stored as garbled text. */
export function* decoded(chunks: Iterable<Uint8Array>): Generator<string> {
  const utf8 = new TextDecoder('utf-8', { fatal: true });
  for (const chunk of chunks) yield utf8.decode(chunk, { stream: true });
  yield utf8.decode();
}

export function textOf(path: string): string {
  const text = [...decoded(bytesOf(path))].join('');
  if (text.includes('\0')) throw new StetError('invalid', 'It is not UTF-8 text. Save it as UTF-8.');
  return text;
}
