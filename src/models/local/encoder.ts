import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import type { InferenceSession } from 'onnxruntime-common';
import { Tiktoken } from 'tiktoken/lite';
import { normalised } from '../vectors.ts';
import { GRANITE, type ModelPaths } from './granite.ts';
import type { Runtime } from './runtime.ts';
import { Safetensors } from './safetensors.ts';

export type Encode = (text: string, maxTokens: number) => Promise<Float32Array>;

/** No token is longer than this, near enough, so more text than this for each token is never read. */
const CHARACTERS_A_TOKEN = 8;
const MASKED = -1e4;

/** Loads the default embedder into this thread, which each call then blocks. */
export async function loadEncoder(runtime: Runtime, paths: ModelPaths): Promise<Encode> {
  const vocabulary = readFileSync(paths.vocabulary, 'utf8');
  const firstBreak = vocabulary.indexOf('\n');
  const tokenizer = new Tiktoken(vocabulary.slice(firstBreak + 1), {}, vocabulary.slice(0, firstBreak));
  const weights = new Safetensors(paths.weights);
  const session: InferenceSession = await runtime.InferenceSession.create(paths.graph, {
    intraOpNumThreads: Math.min(availableParallelism(), 4),
    enableMemPattern: false,
    logSeverityLevel: 3,
    // Threads that spin on after a run take the processor from the client that is waiting for the answer.
    extra: { session: { force_spinning_stop: '1' } },
  });

  return async (text, maxTokens) => {
    const limit = Math.min(maxTokens, GRANITE.maxTokens - 2);
    const body = tokenizer.encode_ordinary(text.slice(0, limit * CHARACTERS_A_TOKEN).toWellFormed()).subarray(0, limit);
    const tokens = [GRANITE.startToken, ...body, GRANITE.endToken];
    const count = tokens.length;
    const words = weights.rows('embeddings.tok_embeddings.weight', tokens);
    const output = await session.run({
      words: new runtime.Tensor('float32', words, [1, count, GRANITE.width]),
      window: new runtime.Tensor('float32', windowBias(count), [1, 1, count, count]),
    });
    return normalised(output[session.outputNames[0]!]!.data as Float32Array);
  };
}

function windowBias(count: number): Float32Array {
  const bias = new Float32Array(count * count).fill(MASKED);
  for (let row = 0; row < count; row++) {
    const start = row * count;
    bias.fill(0, start + Math.max(0, row - GRANITE.window), start + Math.min(count, row + GRANITE.window + 1));
  }
  return bias;
}
