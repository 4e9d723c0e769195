import { posix } from 'node:path';
import { redact } from '../../capture/redact/redact.ts';
import { StetError } from '../../system/errors.ts';

export const ROOT = '/memories';

/** No path here reaches a disk. These are refused all the same, as a program may write the notes out by name. */
const MISLEADING = /[\\\p{Cc}\p{Cf}\p{Cs}]|(?:^|\/)\.\.(?:\/|$)|%(?:2e|2f|5c)/iu;

export const isWithin = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

/** The one spelling of a path that lies in /memories. */
export async function checkedPath(given: string): Promise<string> {
  if ((await redact(given)) !== given && !MISLEADING.test(given))
    throw new StetError('invalid', 'That path holds a secret or a private span. Choose another name.');
  const path = posix.normalize(given).replace(/\/$/, '');
  if (isWithin(path, ROOT) && !MISLEADING.test(given)) return path;
  throw new StetError('invalid', `A path must lie in ${ROOT}, with no "..", backslash or control character.`);
}
