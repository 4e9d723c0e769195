import { LIMITS } from '../limits.ts';
import { StetError } from '../system/errors.ts';
import { say } from './terminal.ts';

/** Room for the longest memory in any script, with white space round it. */
const MOST_BYTES = 8 * LIMITS.memoryCharacters;

/** The text of one memory from stdin. It stops reading as soon as there is too much. */
export async function memoryFromStdin(): Promise<string> {
  if (process.stdin.isTTY)
    say(`Type the memory, then ${process.platform === 'win32' ? 'Ctrl+Z and Enter' : 'Ctrl+D'}.`);
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MOST_BYTES)
      throw new StetError(
        'too-large',
        `Nothing was saved: a memory may have ${LIMITS.memoryCharacters} characters at most. \`stet import\` takes whole files.`,
      );
  }
  // Windows PowerShell writes files as UTF-16.
  const text = new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
  if (/[\0\ufffd]/.test(text)) throw new StetError('invalid', 'Nothing was saved: the input is not UTF-8 text.');
  return text;
}
