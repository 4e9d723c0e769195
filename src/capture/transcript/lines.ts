import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { LIMITS } from '../../limits.ts';

export interface Line {
  /** Null for a line past the limit, which is never held in memory. */
  text: string | null;
  /** The offset after the line. */
  end: number;
  /** False for a last line with no line break, which its writer may not have finished. */
  complete: boolean;
}

const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 10;
const utf8 = new TextDecoder();

/** The lines of a file from a byte offset on, each with the offset at which to go on later. */
export function* linesOf(path: string, from: number): Generator<Line> {
  const file = openSync(path, 'r');
  try {
    const size = fstatSync(file).size;
    let held: Buffer[] = [];
    let heldBytes = 0;
    const take = (last: Buffer): string | null => {
      const tooLong = heldBytes + last.length > LIMITS.transcriptLineBytes;
      const text = tooLong ? null : utf8.decode(held.length ? Buffer.concat([...held, last]) : last);
      held = [];
      heldBytes = 0;
      return text;
    };
    let offset = from;
    while (offset < size) {
      const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - offset));
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, offset));
      if (!chunk.length) break;
      let start = 0;
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, start)) {
        yield { text: take(chunk.subarray(start, at)), end: offset + at + 1, complete: true };
        start = at + 1;
      }
      heldBytes += chunk.length - start;
      if (heldBytes > LIMITS.transcriptLineBytes) held = [];
      else if (start < chunk.length) held.push(chunk.subarray(start));
      offset += chunk.length;
    }
    if (heldBytes) yield { text: take(Buffer.alloc(0)), end: offset, complete: false };
  } finally {
    closeSync(file);
  }
}
