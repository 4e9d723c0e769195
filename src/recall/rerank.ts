import type { Reranker } from '../models/reranker.ts';
import { RERANK } from '../tuning.ts';
import type { Hit } from './search.ts';

/** Adds the reranker's opinion to the first of `hits`, which are in order, and orders those again. */
export async function reranked(reranker: Reranker, query: string, hits: Hit[]): Promise<Hit[]> {
  const read = hits.slice(0, RERANK.hits);
  if (read.length < 2) return hits;
  const texts = read.map((hit) => (hit.turn ?? hit.memory).content);
  const scores = await reranker.score(query, texts);
  // Counted from the lowest, so that no hit falls below those that were not read.
  const lowest = Math.min(...scores);
  return read
    .map((hit, i) => ({ ...hit, score: hit.score + RERANK.weight * (scores[i]! - lowest) }))
    .sort((a, b) => b.score - a.score)
    .concat(hits.slice(RERANK.hits));
}
