import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ModelPaths } from './granite.ts';

/** The reranker, as its publisher's config.json describes it. */
export const MMARCO = {
  name: 'cross-encoder/mmarco-mMiniLMv2-L12-H384-v1',
  revision: '1427fd652930e4ba29e8149678df786c240d8825',
  files: [
    {
      name: 'model.safetensors',
      bytes: 470_592_698,
      sha256: '5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4',
    },
    {
      name: 'tokenizer.json',
      bytes: 17_082_660,
      sha256: '62c24cdc13d4c9952d63718d6c9fa4c287974249e16b7ade6d5a85e7bbb75626',
    },
  ],
  layers: 12,
  heads: 12,
  width: 384,
  startToken: 0,
  endToken: 2,
  /** RoBERTa counts positions from after its padding token. */
  firstPosition: 2,
} as const;

export type RerankerPaths = Omit<ModelPaths, 'vocabulary'>;

export function rerankerPaths(cache: string): RerankerPaths {
  const folder = join(cache, 'mmarco-minilm-l12');
  return {
    folder,
    weights: join(folder, 'model.safetensors'),
    tokenizer: join(folder, 'tokenizer.json'),
    graph: join(folder, 'graph-1.onnx'),
  };
}

export const rerankerIsPrepared = (cache: string): boolean => Object.values(rerankerPaths(cache)).every(existsSync);
