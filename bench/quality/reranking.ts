import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cachedEmbedder } from '../../scripts/cached-embedder.ts';
import { openEngine } from '../../src/engine/open.ts';
import type { Embedder } from '../../src/models/embedder.ts';
import { localReranker } from '../../src/models/local/local-reranker.ts';
import { prepareReranker } from '../../src/models/local/prepare-reranker.ts';
import type { Reranker } from '../../src/models/reranker.ts';
import { StetError } from '../../src/system/errors.ts';
import { cacheFolder } from '../../src/system/paths.ts';
import { RERANK } from '../../src/tuning.ts';
import { counted, note, printTable } from '../report.ts';
import { inScratch, storeSession } from '../setting.ts';
import { type Corpus, DEEPEST, recallAt } from './corpus.ts';
import { type QualityOptions, SETS } from './run.ts';

const PROJECT = 'bench';
const WEIGHTS = [0, 0.05, 0.1, 0.2, 0.4, 0.8];

/** For each question, its recall at each weight. The model reads a question's hits once. */
async function recalls({ sessions, questions }: Corpus, { model, embed }: Embedder, home: string): Promise<number[][]> {
  let [scale, scores]: [number, number[] | undefined] = [0, undefined];
  const reranker: Reranker = {
    async score(query, texts) {
      scores ??= await localReranker.score(query, texts);
      return scores.map((score) => score * scale);
    },
  };
  const engine = await openEngine({ home, background: false, embedder: () => ({ model, embed }), reranker });
  const { store } = engine.runtime;
  await store.projects.ensure(PROJECT, PROJECT);
  for (const [i, messages] of sessions.entries()) await storeSession(store, PROJECT, `session ${i}`, messages);
  while (await engine.background.embed());

  const rows: number[][] = [];
  for (const { query, evidence } of questions) {
    const row: number[] = [];
    scores = undefined;
    for (const weight of WEIGHTS) {
      scale = weight / RERANK.weight;
      const found = await engine.call('search', { project: PROJECT }, { query, limit: DEEPEST, source: 'history' });
      if (found.keywordOnly || found.notReranked)
        throw new StetError(
          'unavailable',
          found.notReranked ?? `The embedder failed: ${engine.runtime.models.trouble}`,
        );
      const ids = found.results.map(({ id }) => id);
      row.push(recallAt(DEEPEST, ids, evidence));
    }
    rows.push(row);
    if (rows.length % 25 === 0) note(`reranker: ${rows.length} of ${questions.length} questions`);
  }
  await engine.close();
  return rows;
}

/** Stet's search with the reranker at each of several weights. At 0 it has no say. */
export async function runReranking({ data, set, limit }: QualityOptions): Promise<void> {
  const folder = resolve(process.env.INIT_CWD ?? '', data);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name));
  await prepareReranker(cacheFolder());
  const embedder = await cachedEmbedder();
  for (const { title, read } of set ? [SETS[set]] : Object.values(SETS)) {
    const rows: number[][] = [];
    for (const corpus of read(files.sort()).slice(0, limit))
      rows.push(...(await inScratch((home) => recalls(corpus, embedder, home))));
    if (!rows.length) continue;
    printTable(`${title} with the reranker: ${counted(rows.length)} questions`, [
      ['Weight', `recall@${DEEPEST}`],
      ...WEIGHTS.map((weight, i) => [
        weight === RERANK.weight ? `${weight} (in use)` : String(weight),
        ((100 * rows.reduce((sum, row) => sum + row[i]!, 0)) / rows.length).toFixed(1),
      ]),
    ]);
  }
  await embedder.close();
}
