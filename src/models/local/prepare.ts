import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasChecksum, obtain } from './download.ts';
import { GRANITE, modelPaths } from './granite.ts';
import { writeGraph } from './graph.ts';
import { installRuntime } from './runtime.ts';
import { Safetensors } from './safetensors.ts';
import { writeVocabulary } from './vocabulary.ts';

export interface PrepareOptions {
  /** A folder that holds the model's files, in place of a download. */
  folder?: string;
  onProgress?: (bytes: number, total: number) => void;
}

/** The fetched files that are no longer what was published. A cut or altered table of words gives wrong vectors silently. */
export async function damagedModelFiles(cache: string): Promise<string[]> {
  const damaged: string[] = [];
  for (const file of GRANITE.files) {
    const path = join(modelPaths(cache).folder, file.name);
    if (existsSync(path) && !(await hasChecksum(path, file))) damaged.push(path);
  }
  return damaged;
}

/** Fetches the default embedder and its runtime into the cache and writes the graph. It does only what is missing. */
export async function prepareModel(cache: string, { folder, onProgress }: PrepareOptions = {}): Promise<void> {
  const paths = modelPaths(cache);
  mkdirSync(paths.folder, { recursive: true });
  const total = GRANITE.files.reduce((sum, file) => sum + file.bytes, 0);
  let done = 0;
  for (const file of GRANITE.files) {
    await obtain({ ...GRANITE, folder }, file, join(paths.folder, file.name), (bytes) =>
      onProgress?.(done + bytes, total),
    );
    done += file.bytes;
  }
  await installRuntime(cache);
  if (!existsSync(paths.vocabulary)) {
    await writeFileAtomic(paths.vocabulary, writeVocabulary(readFileSync(paths.tokenizer, 'utf8')));
  }
  if (!existsSync(paths.graph)) {
    const weights = new Safetensors(paths.weights);
    await writeFileAtomic(paths.graph, Buffer.from(writeGraph(weights)));
    weights.close();
  }
}
