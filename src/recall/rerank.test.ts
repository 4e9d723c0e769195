import { expect, onTestFinished, test, vi } from 'vitest';
import { testEngine } from '../../test/support/engine.ts';
import { scratch } from '../../test/support/scratch.ts';
import { faultsSince } from '../system/faults.ts';
import { RERANK } from '../tuning.ts';

const CITIES = ['Oslo', 'Lima', 'Cairo'];

async function withDepots(options = {}, cities = CITIES) {
  const made = await testEngine({ embedder: () => undefined, ...options });
  await made.talk(1, ...cities.map((city) => [`Is the depot in ${city} open?`, `The depot in ${city} is open.`]));
  const search = (more = {}) => made.call('search', { query: 'depot', source: 'history', ...more });
  return { ...made, search };
}
const contentsOf = ({ results }) => results.map(({ content }) => content);

test('a hit from beyond the limit comes first when the reranker favours it', async () => {
  const plain = await (await withDepots()).search();
  const last = contentsOf(plain).at(-1);
  const reranker = { score: async (_, texts) => texts.map((text) => (text === last ? 50 : -50)) };
  const found = await (await withDepots({ reranker })).search({ limit: 1 });
  expect(contentsOf(plain)[0]).not.toBe(last);
  expect(contentsOf(found)).toEqual([last]);
  expect([plain.notReranked, found.notReranked]).toEqual([undefined, undefined]);
});

test('it reads only the first hits, and however low it scores them they stay above the rest', async () => {
  const score = vi.fn(async (_, texts) => texts.map((_, i) => -50 - (i % 3)));
  const cities = Array.from({ length: 20 }, (_, i) => `zone ${i}`);
  const found = await (await withDepots({ reranker: { score } }, cities)).search({ limit: 40 });
  const scores = found.results.map((result) => result.score);
  expect(scores.length).toBeGreaterThan(RERANK.hits);
  expect(contentsOf(found).slice(0, RERANK.hits).sort()).toEqual(score.mock.calls[0][1].toSorted());
  expect(scores).toEqual(scores.toSorted((a, b) => b - a));
});

test("a prompt's recall does not use it", async () => {
  const score = vi.fn();
  const { remember, prompt } = await withDepots({ reranker: { score } });
  await remember('The depot in Oslo closes on Fridays.');
  await prompt('When does the depot in Oslo close?');
  expect(score).not.toHaveBeenCalled();
});

test.each([
  ['out of memory', () => Promise.reject(new Error('out of memory'))],
  ['a number for each text', async () => [1]],
  ['a number for each text', async (_, texts) => texts.map(() => Number.NaN)],
])('when it fails, search answers without it and says why: %s', async (reason, score) => {
  const { search, home } = await withDepots({ reranker: { score } });
  const found = await search();
  expect(contentsOf(found)).toEqual(contentsOf(await (await withDepots()).search()));
  expect(found.notReranked).toContain(reason);
  expect(faultsSince(home, 0)).toMatchObject([{ where: 'reranker' }]);
});

test('turned on but not fetched, search answers and says how to fetch it', async () => {
  vi.stubEnv('STET_CACHE', scratch());
  onTestFinished(() => vi.unstubAllEnvs());
  const found = await (await withDepots({ settings: { search: { reranker: true } } })).search();
  expect(found.results).toHaveLength(2 * CITIES.length);
  expect(found.notReranked).toContain('stet setup');
});
