import { StetError } from '../../system/errors.ts';
import { IMPORT_LIMITS, megabytes } from './limits.ts';
import { bytesOf } from './text.ts';

/** Deflate expands a thousandfold at most, so a piece this small cannot fill the memory before it is counted. */
const PIECE_BYTES = 16 * 1024;
/** Below this, any expansion is harmless. */
const ALLOWANCE_BYTES = 8 * 1024 * 1024;

export const isZip = (bytes: Buffer): boolean => bytes.toString('latin1', 0, 4) === 'PK\x03\x04';

/** The bytes of a zip's entries of one name, in whatever folder. It counts what comes out, as headers can lie. */
export async function unzipped(path: string, name: string): Promise<Iterable<Uint8Array>> {
  const { Unzip, UnzipInflate } = await import('fflate');
  const { streamBytes, zipExpansion } = IMPORT_LIMITS;
  const ready: Uint8Array[] = [];
  let [found, read, expanded] = [false, 0, 0];
  const zip = new Unzip((entry) => {
    if (entry.name.split(/[\\/]/).at(-1)!.toLowerCase() !== name) return;
    found = true;
    entry.ondata = (error, bytes) => {
      if (error) throw error;
      ready.push(bytes);
      expanded += bytes.length;
    };
    entry.start();
  });
  zip.register(UnzipInflate);

  function* push(piece: Uint8Array, last: boolean): Generator<Uint8Array> {
    try {
      zip.push(piece, last);
    } catch (cause) {
      throw new StetError('invalid', 'The zip is damaged, cut short or encrypted. Download it again.', { cause });
    }
    read += piece.length;
    if (expanded > Math.min(streamBytes, ALLOWANCE_BYTES + zipExpansion * read))
      throw new StetError(
        'too-large',
        `A zip may expand to ${zipExpansion} times its size, and to ${megabytes(streamBytes)} at most.`,
      );
    yield* ready.splice(0);
  }

  return (function* () {
    for (const piece of bytesOf(path, PIECE_BYTES)) yield* push(piece, false);
    yield* push(new Uint8Array(), true);
    if (!found) throw new StetError('invalid', `The zip holds no ${name}. Unzip it, and import the files in it.`);
  })();
}
