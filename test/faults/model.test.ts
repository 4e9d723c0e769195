import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { obtain } from '../../src/models/local/download.ts';
import { modelPaths } from '../../src/models/local/granite.ts';
import { testEngine } from '../support/engine.ts';
import { scratch, write } from '../support/scratch.ts';
import { server } from '../support/servers.ts';
import { COURIER, keywordBox } from './support.ts';

const bytes = randomBytes(200_000);
const file = { name: 'weights', bytes: bytes.length, sha256: createHash('sha256').update(bytes).digest('hex') };

/** A hub whose first answer breaks off half way if `breaks`. */
async function hub({ breaks = false, ranges = true } = {}) {
  const asked = [];
  let breakOff = () => {};
  const url = await server((_, response, { headers }) => {
    const from = ranges ? Number(/\d+/.exec(headers.range ?? '0')[0]) : 0;
    response.writeHead(from ? 206 : 200, { 'content-length': bytes.length - from });
    if (asked.push(headers.range) > 1 || !breaks) return response.end(bytes.subarray(from));
    response.write(bytes.subarray(0, 100_000));
    breakOff = () => response.destroy();
  });
  vi.stubEnv('HF_ENDPOINT', url);
  onTestFinished(() => void vi.unstubAllEnvs());
  const folder = scratch();
  const target = join(folder, 'weights');
  const fetch = () =>
    obtain({ name: 'a/b', revision: 'r' }, file, target, (arrived) => arrived === 100_000 && breakOff());
  return {
    asked,
    target,
    fetch,
    isWhole: () => readFileSync(target).equals(bytes) && readdirSync(folder).length === 1,
  };
}

test.each([true, false])(
  'a download that breaks off goes on from there (the server takes ranges: %s)',
  async (ranges) => {
    const { asked, fetch, isWhole } = await hub({ breaks: true, ranges });
    await expect(fetch()).rejects.toThrow('Could not fetch weights');
    await fetch();
    expect(asked).toEqual([undefined, 'bytes=100000-']);
    expect(isWhole()).toBe(true);
  },
);

test('a wrong start that a killed download left is thrown away', async () => {
  const { asked, target, fetch, isWhole } = await hub();
  utimesSync(write(`${target}.killed.partial`, 'x'.repeat(500)), 0, 0);
  await fetch();
  expect(asked).toEqual(['bytes=500-', undefined]);
  expect(isWhole()).toBe(true);
});

test('with half a model recall is by keyword, and doctor names the file', async () => {
  const box = keywordBox();
  const { weights, graph, vocabulary } = modelPaths(box.env.STET_CACHE);
  for (const path of [weights, graph, vocabulary]) write(path, 'half');
  await box.stet(['remember', '--pin', COURIER]);
  await box.recalls('40 calls');
  expect(await box.findings()).toContainEqual({
    check: 'model',
    level: 'fault',
    message: expect.stringContaining(weights),
  });
});

test('lost vectors are reported and made again, and so are those of another model', async () => {
  const root = scratch();
  const named = (model) => () => ({
    model,
    embed: async (texts) =>
      texts.map((text) =>
        Float32Array.from(
          createHash('sha512')
            .update(model + text)
            .digest(),
          (byte) => (byte - 128) / 590,
        ),
      ),
  });
  const first = await testEngine({ root, embedder: named('first') });
  await first.remember(COURIER);
  await first.store.access.db.deleteFrom('vectors').execute();
  expect((await first.call('health')).indexes).toMatchObject([{ kind: 'memory', embedded: 1, withVectors: 0 }]);
  expect(await first.call('health', { fix: true })).toMatchObject({ rebuilt: true, indexes: [] });
  await first.call('settle');
  expect(await first.call('list')).toMatchObject([{ embedding_model: 'first' }]);

  const second = await testEngine({ root, folder: first.folder, embedder: named('second') });
  expect((await second.call('status')).embedder.waiting).toBe(1);
  expect((await second.call('search', { query: 'courier' })).results).toMatchObject([{ content: COURIER }]);
  await second.call('settle');
  expect(await second.call('list')).toMatchObject([{ embedding_model: 'second' }]);
});
