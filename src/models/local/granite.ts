import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The default embedder, as its publisher's config.json describes it. */
export const GRANITE = {
  name: 'ibm-granite/granite-embedding-97m-multilingual-r2',
  revision: '835ad14087e140460703cf0fae09f97d469d65c2',
  files: [
    {
      name: 'model.safetensors',
      bytes: 194_889_568,
      sha256: 'f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be',
    },
    {
      name: 'tokenizer.json',
      bytes: 25_301_672,
      sha256: '4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f',
    },
  ],
  layers: 12,
  heads: 12,
  width: 384,
  globalEvery: 3,
  globalRopeBase: 150_000,
  localRopeBase: 160_000,
  window: 64,
  startToken: 179_934,
  endToken: 179_938,
  /** Longer texts are embedded in pieces, so the graph's position tables stop here. */
  maxTokens: 512,
} as const;

export interface ModelPaths {
  folder: string;
  weights: string;
  tokenizer: string;
  graph: string;
  vocabulary: string;
}

export function modelPaths(cache: string): ModelPaths {
  const folder = join(cache, 'granite-97m-r2');
  return {
    folder,
    weights: join(folder, 'model.safetensors'),
    tokenizer: join(folder, 'tokenizer.json'),
    graph: join(folder, 'graph-1.onnx'),
    vocabulary: join(folder, 'vocabulary-1.txt'),
  };
}

/** Each file is moved into place whole, so being there is being complete. */
export function modelIsPrepared(cache: string): boolean {
  const { weights, graph, vocabulary } = modelPaths(cache);
  return [weights, graph, vocabulary].every(existsSync);
}
