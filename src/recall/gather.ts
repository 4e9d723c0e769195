import { placeKey } from '../capture/exchange.ts';
import type { Context } from '../context.ts';
import { says } from '../language/cues.ts';
import { languageOf } from '../language/fold.ts';
import { tokensOf } from '../language/size.ts';
import { dot, meanOf } from '../models/vectors.ts';
import { GLOBAL, type Turn } from '../records.ts';
import { indexedText } from '../store/tables/memories.ts';
import { DEPTH } from '../tuning.ts';
import { KeywordScorer } from './bm25.ts';
import { type Found, SCALES } from './found.ts';
import type { Query } from './query.ts';
import { quotable } from './quotes.ts';
import { Retrieval } from './retrieve.ts';

export interface Gathered {
  found: Found[];
  /** How many memories there were to choose from. */
  stored: number;
  /** Weighs the prompt's words by their rarity among turns. */
  turnScorer: KeywordScorer;
}

const QUOTES = 3;
const READ_CHARACTERS = 1000;

/** The memories and past turns that may bear on a prompt, measured against it. */
export async function gather(context: Context, project: string, query: Query, session?: string): Promise<Gathered> {
  const { store } = context;
  const projects = [project, GLOBAL];
  const { before } = query;
  const memoryIndex = await Retrieval.open(context, { kind: 'memory', projects }, [
    ...query.terms,
    ...(before?.terms ?? []),
  ]);
  // A single Han character is in too many turns to be worth counting.
  const turnTerms = query.terms.filter((term) => term.length > 1);
  const turnIndex = await Retrieval.open(context, { kind: 'turn', projects: [project] }, turnTerms);
  const fewer = { ...DEPTH.promptMemories, candidates: DEPTH.promptMemories.candidates / 2 };
  const turnKeys = await turnIndex.byKeyword(turnTerms, DEPTH.promptTurns);
  const memoryKeys = await memoryIndex.candidates(query, DEPTH.promptMemories);
  if (before) memoryKeys.push(...(await memoryIndex.candidates(before, fewer)));
  const [vector, beforeVector] = [await query.vector, await before?.vector];
  turnKeys.push(...(await turnIndex.byVector(vector, DEPTH.promptTurns)));

  const memories = await store.memories.byKeys(memoryKeys, projects);
  const memoryVectors = await memoryIndex.vectors(memoryKeys);
  const background = meanOf([...memoryVectors.values()].map((vectors) => vectors[0]!));
  const cosine = (probe: Float32Array | undefined, vectors: Float32Array[] = []): number =>
    probe?.length && vectors.length ? Math.max(...vectors.map((own) => dot(probe, own))) * SCALES.cosine : 0;

  // Everything in a project is somewhat like everything else in it. An item must be more so than the ordinary turn.
  const usualFor = async (probe: Float32Array | undefined) =>
    probe && turnIndex.shelves.usualSimilarity(context.space!.model, probe);
  const [usual, usualBefore] = [await usualFor(vector), await usualFor(beforeVector)];
  function salience(vectors: Float32Array[] | undefined): number | undefined {
    if (!usual || !vectors) return undefined;
    const above = (probe: Float32Array, { mean, deviation }: typeof usual & {}): number =>
      (cosine(probe, vectors) / SCALES.cosine - mean) / deviation;
    return Math.max(
      above(vector!, usual),
      usualBefore ? above(beforeVector!, usualBefore) * Math.min(1, 2 * query.leaning) : -Infinity,
    );
  }

  function measure(
    text: string,
    whole: string,
    vectors: Float32Array[] | undefined,
    scorer: KeywordScorer,
    beforeScorer?: KeywordScorer,
  ): Record<string, number> {
    const best = cosine(vector, vectors);
    const crossLanguage = Number(languageOf(text) !== query.language);
    const keyword = scorer.score(whole);
    return {
      meaning: cosine(vector, vectors?.slice(0, 1)),
      meaningInContext: cosine(vector, vectors?.slice(-1)),
      bestMeaning: best,
      commonplace: cosine(background, vectors?.slice(0, 1)),
      keyword: Math.sqrt(keyword / scorer.rarest),
      ownKeyword: Math.sqrt(scorer.score(text) / scorer.rarest),
      coverage: scorer.coverage(whole) * SCALES.coverage,
      meaningBefore: cosine(beforeVector, vectors) * query.leaning,
      keywordBefore: beforeScorer ? Math.sqrt(beforeScorer.score(whole) / beforeScorer.rarest) * query.leaning : 0,
      meaningWhenLeaning: before ? best * query.leaning : 0,
      meaningAcrossLanguages: crossLanguage * best,
      crossLanguage,
      sharesName: Number(query.entities.some((entity) => whole.includes(entity))),
      size: Math.log1p(tokensOf(text)),
      unembedded: Number(Boolean(vector) && !vectors),
    };
  }

  const scorer = new KeywordScorer(query.terms, memoryIndex.statistics);
  const beforeScorer = before && new KeywordScorer(before.terms, memoryIndex.statistics);
  const found: Found[] = memories.map((memory) => {
    const vectors = memoryVectors.get(memory.n);
    const intent = {
      [memory.type]: 1,
      errorAndPitfall: Number(Boolean(query.error) && memory.type === 'pitfall'),
      whyAndDecision: Number(query.asksWhy && memory.type === 'decision'),
      standing: Number(says(memory.content, 'standing')),
      negative: Number(says(memory.content, 'negation')),
    };
    return {
      id: memory.id,
      memory,
      vector: vectors?.[0],
      salience: salience(vectors),
      values: { ...measure(memory.content, indexedText(memory), vectors, scorer, beforeScorer), ...intent },
    };
  });

  const turnScorer = new KeywordScorer(turnTerms, turnIndex.statistics);
  const turnVectors = await turnIndex.vectors(turnKeys);
  const promise = (turn: Turn): number =>
    cosine(vector, turnVectors.get(turn.n)) +
    turnScorer.coverage(turn.content.slice(0, READ_CHARACTERS)) * SCALES.coverage;
  const turns = (await quotable(store, await store.turns.byKeys(turnKeys, [project]), session)).map((turn) => ({
    turn,
    promise: promise(turn),
  }));
  const byExchange = Map.groupBy(
    turns.sort((a, b) => b.promise - a.promise),
    ({ turn }) => placeKey(turn),
  );
  for (const [best] of [...byExchange.values()].slice(0, QUOTES)) {
    const { turn } = best!;
    const [text, vectors] = [turn.content.slice(0, READ_CHARACTERS), turnVectors.get(turn.n)];
    found.push({
      id: turn.id,
      turn,
      vector: vectors?.[0],
      salience: salience(vectors),
      values: { ...measure(text, text, vectors, turnScorer), quote: 1 },
    });
  }
  return { found, stored: memoryIndex.shelves.documents, turnScorer };
}
