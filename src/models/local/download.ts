import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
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
const ABANDONED_MS = 3_600_000;

/** Puts a checked copy of `file` at `target`. `onBytes` hears how much of it has arrived. */
export async function obtain(
  source: ModelSource,
  file: PinnedFile,
  target: string,
  onBytes: (bytes: number) => void,
): Promise<void> {
  if (statSync(target, { throwIfNoEntry: false })?.size === file.bytes) return;
  sweepAbandoned(target);
  if (source.folder) {
    const path = join(source.folder, file.name);
    if (!existsSync(path)) throw new StetError('not-found', `${source.folder} has no ${file.name} of ${source.name}.`);
    if (await saveChecked(createReadStream(path), file, target, onBytes)) return;
    throw new StetError('invalid', `${path} has the wrong checksum. It should be ${file.sha256}.`);
  }

  const hub = (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  let reason = 'it has the wrong checksum';
  try {
    // Not every mirror serves by commit, so the pinned revision is the second try.
    for (const revision of ['main', source.revision]) {
      const response = await patientFetch(SILENCE_MS)(`${hub}/${source.name}/resolve/${revision}/${file.name}`);
      if (!response.ok && revision === 'main') reason = `HTTP ${response.status}`;
      if (!response.ok) await response.body?.cancel();
      else if (await saveChecked(response.body as unknown as AsyncIterable<Uint8Array>, file, target, onBytes)) return;
    }
  } catch (error) {
    reason = networkReason(error);
  }
  throw new StetError(
    'unavailable',
    `Could not fetch ${file.name} from ${new URL(hub).host}: ${reason}. Set HF_ENDPOINT to a mirror of Hugging Face, or give \`stet setup --model-dir\` a folder that holds the files of ${source.name}.`,
  );
}

async function saveChecked(
  chunks: AsyncIterable<Uint8Array>,
  file: PinnedFile,
  target: string,
  onBytes: (bytes: number) => void,
): Promise<boolean> {
  const partial = `${target}.${randomUUID()}.partial`;
  const hash = createHash('sha256');
  let bytes = 0;
  async function* counted(): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) {
      hash.update(chunk);
      bytes += chunk.length;
      if (bytes > file.bytes) return;
      onBytes(bytes);
      yield chunk;
    }
  }
  try {
    await pipeline(counted, createWriteStream(partial));
    if (hash.digest('hex') !== file.sha256) return false;
    renameSync(partial, target);
    return true;
  } finally {
    rmSync(partial, { force: true });
  }
}

function sweepAbandoned(target: string): void {
  for (const name of readdirSync(dirname(target))) {
    const path = join(dirname(target), name);
    const partial = name.startsWith(basename(target)) && name.endsWith('.partial');
    if (partial && Date.now() - statSync(path).mtimeMs > ABANDONED_MS) rmSync(path, { force: true });
  }
}
