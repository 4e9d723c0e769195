// The thread that runs a local model, so that inference never blocks the worker's answers.
import { parentPort, workerData } from 'node:worker_threads';
import type { Pair } from '../models/local/cross-encoder.ts';
import { loadEncoder } from '../models/local/encoder.ts';
import { modelPaths } from '../models/local/granite.ts';
import type { InferenceWork } from '../models/local/inference-thread.ts';
import type { InferenceRequest } from '../models/local/local-embedder.ts';
import { rerankerPaths } from '../models/local/mmarco.ts';
import { loadRuntime } from '../models/local/runtime.ts';

const port = parentPort!;
const { model, cache }: InferenceWork = workerData;

if (model === 'reranker') {
  const { loadCrossEncoder } = await import('../models/local/cross-encoder.ts');
  const score = await loadCrossEncoder(loadRuntime(cache), rerankerPaths(cache));
  port.on('message', async (pair: Pair) => port.postMessage(await score(pair)));
} else {
  const encode = await loadEncoder(loadRuntime(cache), modelPaths(cache));
  port.on('message', async ({ text, maxTokens }: InferenceRequest) => {
    const vector = await encode(text, maxTokens);
    port.postMessage(vector, [vector.buffer as ArrayBuffer]);
  });
}
