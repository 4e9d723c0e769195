import { join } from 'node:path';
import { expect, test } from 'vitest';
import { embedder } from '../../../test/support/engine.ts';
import { scratch, write } from '../../../test/support/scratch.ts';
import { cacheFolder } from '../../system/paths.ts';
import { dot } from '../vectors.ts';
import { loadEncoder } from './encoder.ts';
import { modelPaths } from './granite.ts';
import { writeGraph } from './graph.ts';
import { installRuntime, loadRuntime } from './runtime.ts';
import { Safetensors } from './safetensors.ts';

const paths = modelPaths(cacheFolder());
const TEXTS = [
  '修复数据库连接池耗尽的问题，改用asyncpg解决',
  'Prices are stored in cents',
  'The retry queue drains slowly when the broker restarts. '.repeat(25),
];

test("in float32 it gives the model card's similarity, and the quantised graph stays close to that", async () => {
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const graph = write(join(scratch(), 'float.onnx'), writeGraph(new Safetensors(paths.weights), 'float32'));
  const exact = await loadEncoder(loadRuntime(cacheFolder()), { ...paths, graph });
  // The first example on the publisher's model card.
  const question = await exact('What is the tallest mountain in Japan?', 512);
  const passage = await exact(
    '富士山は、静岡県と山梨県にまたがる活火山で、標高3776.12 mで日本最高峰の独立峰である。',
    512,
  );
  expect(dot(question, passage)).toBeCloseTo(0.8869, 3);
  for (const text of TEXTS)
    expect(dot(await exact(text, 512), (await embedder.embed([text]))[0])).toBeGreaterThan(0.99);
});

test('WebAssembly, for machines with no native runtime, gives the same vectors', async () => {
  await installRuntime(cacheFolder(), 'onnxruntime-web');
  const encode = await loadEncoder(loadRuntime(cacheFolder(), 'onnxruntime-web'), paths);
  expect(dot(await encode(TEXTS[0], 512), (await embedder.embed([TEXTS[0]]))[0])).toBeGreaterThan(0.995);
});
