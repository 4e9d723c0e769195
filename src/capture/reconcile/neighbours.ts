import type { Context } from '../../context.ts';
import { termsOf } from '../../language/terms.ts';
import { rarestTerms } from '../../recall/bm25.ts';
import { GLOBAL, type Memory } from '../../records.ts';
import { DEPTH, RECONCILE } from '../../tuning.ts';
import type { Candidate } from '../candidate.ts';
import { type Comparison, compared, nearness, type Side, tellsOfChange } from './pair.ts';

/** A memory and a candidate, compared in the order in which they were said. */
export interface Neighbour extends Comparison {
  memory: Memory;
  /** Whether the candidate was said before the memory was first said. */
  candidateFirst: boolean;
}

/** Rarity is reckoned as if a small store had this many memories, most of them about other things. */
const SMALLEST_STORE = 60;

/** Whether a doubtful candidate is worth embedding: it tells of a change, or is much in some memory's words. */
export async function mayTouchAny(context: Context, candidate: Candidate): Promise<boolean> {
  if (tellsOfChange(candidate.content) || tellsOfChange(candidate.situation ?? '')) return true;
  const byWords = await neighboursOf({ ...context, space: undefined }, candidate, undefined);
  return byWords.some(({ plainSwap, similarity }) => plainSwap || similarity >= RECONCILE.touching);
}

/** The memories nearest to a candidate, retired ones too, so that the order of import does not matter. */
export async function neighboursOf(
  { store, space }: Context,
  candidate: Candidate,
  vectors: Float32Array[] | undefined,
): Promise<Neighbour[]> {
  const projects = [...new Set([candidate.project, GLOBAL])];
  const shelves = await store.index.open({ kind: 'memory', projects });
  if (!shelves.documents) return [];
  const own = [...new Set(termsOf(candidate.content))];
  const keys = await shelves.matching(
    rarestTerms(await shelves.statistics(own), DEPTH.promptMemories.postings),
    RECONCILE.neighbours,
  );
  for (const vector of vectors?.slice(0, 2) ?? [])
    keys.push(...(await shelves.nearest(space!.model, vector, RECONCILE.neighbours)).map(({ n }) => n));
  const memories = (await store.memories.byKeys(keys, projects)).filter(({ status }) => status !== 'withdrawn');
  const stored = space && (await shelves.vectors(space.model, keys));

  const side: Side = {
    ...candidate,
    situation: candidate.situation ?? '',
    session: candidate.session ?? null,
    vectors: vectors?.slice(0, 2),
  };
  const sides = memories.map(
    (memory): Side => ({
      ...memory,
      session: memory.source_session,
      vectors: stored?.get(memory.n)?.slice(0, memory.situation ? 2 : 1),
    }),
  );
  const inPlay = new Set([...termsOf(side.situation), ...own, ...memories.flatMap(({ content }) => termsOf(content))]);
  const { documents, frequencies } = await shelves.statistics([...inPlay]);
  const size = Math.max(documents, SMALLEST_STORE);
  const rarity = (term: string): number =>
    Math.max(0, Math.log(size / Math.max(1, frequencies.get(term) ?? 1)) / Math.log(size));

  const ranked = memories
    .map((memory, i) => ({ memory, other: sides[i]!, near: nearness(side, sides[i]!, rarity) }))
    .sort((a, b) => b.near - a.near);
  return ranked.slice(0, RECONCILE.neighbours).map(({ memory, other, near }) => {
    // A memory's own earlier and later versions are no rivals to it.
    const rival = ranked.find(
      ({ memory: next }) => next !== memory && next.status === 'active' && next.id !== memory.superseded_by,
    );
    const surroundings = { rarity, margin: near - Math.max(rival?.near ?? 0, space ? 0.2 : 0.1) };
    const candidateFirst = candidate.at < memory.created_at;
    return {
      memory,
      candidateFirst,
      ...(candidateFirst ? compared(side, other, surroundings) : compared(other, side, surroundings)),
    };
  });
}
