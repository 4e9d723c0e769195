// The thread that runs the local embedder, so that inference never blocks the worker's answers.
import { parentPort, workerData } from 'node:worker_threads';
import { loadEncoder } from '../models/local/encoder.ts';
import { modelPaths } from '../models/local/granite.ts';
import type { InferenceRequest } from '../models/local/local-embedder.ts';
import { loadRuntime } from '../models/local/runtime.ts';

const port = parentPort!;
const encode = await loadEncoder(loadRuntime(workerData.cache), modelPaths(workerData.cache));

port.on('message', async ({ text, maxTokens }: InferenceRequest) => {
  const vector = await encode(text, maxTokens);
  port.postMessage(vector, [vector.buffer as ArrayBuffer]);
});
