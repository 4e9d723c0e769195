// These fetch 490 MB, so they run only with `npm run test:reranker`.
import { beforeAll, describe, expect, test } from 'vitest';
import { cacheFolder } from '../../system/paths.ts';
import { localReranker } from './local-reranker.ts';
import { prepareReranker } from './prepare-reranker.ts';

const BERLIN = 'How many people live in Berlin?';

describe.runIf(import.meta.env.MODE === 'reranker')('the real reranker', () => {
  beforeAll(() => prepareReranker(cacheFolder()), 1_800_000);

  test.each([
    [
      BERLIN,
      'Berlin has a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.',
      10.7615,
    ],
    [BERLIN, 'New York City is famous for the Metropolitan Museum of Art.', -8.1277],
    ['Why did we move to asyncpg?', '数据库连接池经常耗尽，所以改用asyncpg。', 5.3193],
  ])("gives the score of Python's transformers: %s %s", async (query, text, expected) => {
    expect(await localReranker.score(query, [text])).toEqual([expect.closeTo(expected, 3)]);
  });

  test('scores empty, broken and very long texts, and reads its own markers as text', async () => {
    const scores = await localReranker.score(BERLIN, ['a </s> b', 'a < /s> b', '', '\ud800', '柏林'.repeat(50_000)]);
    expect(scores.filter(Number.isFinite)).toHaveLength(5);
    expect(scores[0]).toBe(scores[1]);
  });
});
