import { existsSync, mkdirSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { obtain } from './download.ts';
import { MMARCO, rerankerPaths } from './mmarco.ts';
import type { PrepareOptions } from './prepare.ts';
import { writeRerankerGraph } from './reranker-graph.ts';
import { installRuntime } from './runtime.ts';
import { Safetensors } from './safetensors.ts';

/** Fetches the reranker and its runtime into the cache and writes the graph. It does only what is missing. */
export async function prepareReranker(cache: string, { folder, onProgress }: PrepareOptions = {}): Promise<void> {
  const paths = rerankerPaths(cache);
  const [weightsFile, tokenizerFile] = MMARCO.files;
  mkdirSync(paths.folder, { recursive: true });
  const fetched = (bytes: number): void => onProgress?.(bytes, weightsFile.bytes + tokenizerFile.bytes);
  await obtain({ ...MMARCO, folder }, weightsFile, paths.weights, fetched);
  await obtain({ ...MMARCO, folder }, tokenizerFile, paths.tokenizer, (bytes) => fetched(weightsFile.bytes + bytes));
  await installRuntime(cache);
  if (existsSync(paths.graph)) return;
  const weights = new Safetensors(paths.weights);
  await writeFileAtomic(paths.graph, Buffer.from(writeRerankerGraph(weights)));
  weights.close();
}
