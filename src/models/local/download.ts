import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { StetError } from '../../system/errors.ts';
import { networkReason, patientFetch } from '../../system/network.ts';

export interface PinnedFile {
  name: string;
  bytes: number;
  sha256: string;
}

export interface ModelSource {
  name: string;
  revision: string;
  /** A folder that holds the same files, in place of the hub. */
  folder?: string;
}

const SILENCE_MS = 15_000;
/** A download that has not written for this long has been killed, since silence would have ended it. */
const ABANDONED_MS = 4 * SILENCE_MS;

const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
const stoppedPath = (target: string): string => `${target}.stopped.partial`;

export async function hasChecksum(path: string, { sha256 }: PinnedFile): Promise<boolean> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex') === sha256;
}

/** Puts a checked copy of `file` at `target`. `onBytes` hears how much of it has arrived. */
export async function obtain(
  source: ModelSource,
  file: PinnedFile,
  target: string,
  onBytes: (bytes: number) => void,
): Promise<void> {
  if (sizeOf(target) === file.bytes) return;
  const partial = `${target}.${randomUUID()}.partial`;
  adoptAbandoned(target, partial);
  try {
    await fill(partial, source, file, onBytes);
    renameSync(partial, target);
  } finally {
    // What has arrived is kept for the next try.
    if (sizeOf(partial)) renameSync(partial, stoppedPath(target));
    rmSync(partial, { force: true });
  }
}

async function fill(
  partial: string,
  source: ModelSource,
  file: PinnedFile,
  onBytes: (bytes: number) => void,
): Promise<void> {
  if (source.folder) {
    const path = join(source.folder, file.name);
    if (!existsSync(path)) throw new StetError('not-found', `${source.folder} has no ${file.name} of ${source.name}.`);
    if (await saveChecked(createReadStream(path), 0, file, partial, onBytes)) return;
    throw new StetError('invalid', `${path} has the wrong checksum. It should be ${file.sha256}.`);
  }

  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  let reason = 'it has the wrong checksum';
  try {
    // Not every mirror serves by commit, so the pinned revision is the last try. A kept start may be what is wrong.
    for (const revision of [...(sizeOf(partial) ? ['main'] : []), 'main', source.revision]) {
      const held = sizeOf(partial);
      const response = await patientFetch(SILENCE_MS)(`${hub}/${source.name}/resolve/${revision}/${file.name}`, {
        headers: held ? { range: `bytes=${held}-` } : {},
      });
      const body = response.body as unknown as AsyncIterable<Uint8Array>;
      if (response.ok && (await saveChecked(body, response.status === 206 ? held : 0, file, partial, onBytes))) return;
      if (response.ok) continue;
      await response.body?.cancel();
      if (response.status === 416) rmSync(partial, { force: true });
      else if (revision === 'main') reason = `HTTP ${response.status}`;
    }
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOSPC')
      throw new StetError(
        'unavailable',
        `There is no room for ${file.name} in ${dirname(partial)}. Free some, or set STET_CACHE.`,
      );
    reason = networkReason(error);
  }
  throw new StetError(
    'unavailable',
    `Could not fetch ${file.name} from ${new URL(hub).host}: ${reason}. Set HF_ENDPOINT to a mirror of Hugging Face, or give \`stet setup --model-dir\` a folder that holds the files of ${source.name}.`,
  );
}

/** Writes the chunks after the first `from` bytes of `partial`. If the whole is then not the file, it is removed. */
async function saveChecked(
  chunks: AsyncIterable<Uint8Array>,
  from: number,
  file: PinnedFile,
  partial: string,
  onBytes: (bytes: number) => void,
): Promise<boolean> {
  const handle = await open(partial, from ? 'a' : 'w');
  try {
    let bytes = from;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > file.bytes) break;
      await handle.appendFile(chunk);
      onBytes(bytes);
    }
    await handle.sync();
  } finally {
    await handle.close();
  }
  if (await hasChecksum(partial, file)) return true;
  rmSync(partial);
  return false;
}

/** Takes over the longest start that an earlier download left, and clears away the others. */
function adoptAbandoned(target: string, partial: string): void {
  for (const name of readdirSync(dirname(target))) {
    const path = join(dirname(target), name);
    const stats =
      name.startsWith(basename(target)) && name.endsWith('.partial') && statSync(path, { throwIfNoEntry: false });
    if (!stats || (path !== stoppedPath(target) && Date.now() - stats.mtimeMs < ABANDONED_MS)) continue;
    if (stats.size > sizeOf(partial)) renameSync(path, partial);
    else rmSync(path, { force: true });
  }
}
