import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { cachedEmbedder } from '../../scripts/cached-embedder.ts';
import type { Embedder } from '../../src/models/embedder.ts';
import { StetError } from '../../src/system/errors.ts';
import { counted, note, printTable } from '../report.ts';
import { inScratch } from '../setting.ts';
import { installBaselines, mem0, plainSearch } from './baselines.ts';
import type { Contender } from './contender.ts';
import { type Corpus, DEEPEST, recallAt } from './corpus.ts';
import { readLifeBench } from './lifebench.ts';
import { readLocomo } from './locomo.ts';
import { stet } from './stet.ts';

export const SETS = {
  locomo: { title: 'LoCoMo', read: readLocomo },
  lifebench: { title: 'LifeBench', read: readLifeBench },
};

export interface QualityOptions {
  data: string;
  set?: keyof typeof SETS;
  limit?: number;
  baselines: boolean;
}

const DEPTHS = [5, DEEPEST];

/** Each method's recall at each depth: the share of a question's evidence that it found, averaged over questions. */
async function score(corpora: Corpus[], contenders: Contender[], embedder: Embedder): Promise<Map<string, number[]>> {
  const asked = corpora.flatMap(({ questions }) => questions).length;
  const means = new Map<string, number[]>();
  for (const contender of contenders) {
    for (const corpus of corpora) {
      note(`${contender.name}: ${corpus.name}`);
      await inScratch(async (folder) => {
        const searcher = await contender(corpus, embedder, folder);
        for (const { query, evidence } of corpus.questions) {
          for (const [method, found] of Object.entries(await searcher.search(query))) {
            means.set(
              method,
              DEPTHS.map((depth, i) => (means.get(method)?.[i] ?? 0) + recallAt(depth, found, evidence) / asked),
            );
          }
        }
        await searcher.close();
      });
    }
  }
  return means;
}

export async function runQuality({ data, set, limit, baselines }: QualityOptions): Promise<void> {
  // npm runs a script in the package's folder, and says where it was started.
  const folder = resolve(process.env.INIT_CWD ?? '', data);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new StetError('not-found', `${folder} is not a folder. Name the one that holds the sets.`);
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => join(folder, name));
  const sets = (set ? [SETS[set]] : Object.values(SETS))
    .map(({ title, read }) => ({ title, corpora: read(files).slice(0, limit) }))
    .filter(({ corpora }) => corpora.length);
  if (!sets.length)
    throw new StetError(
      'not-found',
      `${folder} holds no ${set ?? 'set'}. LoCoMo is a locomo10.json, and LifeBench is PERSON/QA/QA_clean.json with PERSON/phone_data.`,
    );

  if (baselines) installBaselines();
  const embedder = await cachedEmbedder();
  for (const { title, corpora } of sets) {
    const means = await score(corpora, baselines ? [plainSearch, mem0, stet] : [stet], embedder);
    const turns = counted(corpora.flatMap(({ sessions }) => sessions.flat()).length);
    const questions = counted(corpora.flatMap(({ questions }) => questions).length);
    printTable(`${title}: ${turns} turns, ${questions} questions`, [
      ['Method', ...DEPTHS.map((depth) => `recall@${depth}`)],
      ...[...means].map(([method, shares]) => [method, ...shares.map((share) => (100 * share).toFixed(1))]),
    ]);
  }
  await embedder.close();
}
