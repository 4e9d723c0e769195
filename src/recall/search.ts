import { placeKey } from '../capture/exchange.ts';
import { currentOf } from '../capture/reconcile/history.ts';
import type { Context } from '../context.ts';
import { says } from '../language/cues.ts';
import { datesIn } from '../language/dates.ts';
import { sigmoid } from '../learning/linear.ts';
import { isUnconfirmed, type Memory, type MemoryType, type Turn } from '../records.ts';
import type { Store } from '../store/store.ts';
import { indexedText } from '../store/tables/memories.ts';
import { DEPTH, RERANK, SEARCH_ORDER } from '../tuning.ts';
import { freshness } from './decay.ts';
import { searchProbe } from './query.ts';
import { reranked } from './rerank.ts';
import { Retrieval } from './retrieve.ts';
import { measureTurns } from './search-features.ts';
import { measureOwn, type Searching, searchScore } from './search-measures.ts';

export interface SearchRequest {
  /** Redacted. */
  query: string;
  projects: string[];
  source: 'all' | 'memories' | 'history';
  limit: number;
  type?: MemoryType;
  tag?: string;
  session?: string;
  file?: string;
  since?: number;
  until?: number;
  /** Answer as the store stood then. */
  asOf?: number;
}

export type Hit = { score: number } & (
  | { memory: Memory; turn?: undefined }
  /** `stale` says that the turn stated or repeated something that has since been replaced. */
  | { turn: Turn; stale: boolean; memory?: undefined }
);

const YEARS_IN_VIEW = 4;

/** An explicit search. It ranks everything that it finds, and never abstains. */
export async function search(context: Context, request: SearchRequest): Promise<Hit[]> {
  const { query, projects, source, limit, type, tag } = request;
  const searching = await searchingFor(context, query, projects, request.asOf);
  const { reranker } = context;
  const wide = reranker ? { ...request, limit: Math.max(limit, RERANK.hits) } : request;
  const memories = source === 'history' ? [] : await memoryHits(context, wide, searching);
  const turns = source === 'memories' || type || tag ? [] : await turnHits(context, wide, searching);
  const hits = [...memories, ...turns].sort((a, b) => b.score - a.score);
  return (reranker ? await reranked(reranker, query, hits) : hits)
    .slice(0, limit)
    .map((hit) => ({ ...hit, score: Number(sigmoid(hit.score - 3).toFixed(3)) }));
}

/** A date says when, and nothing of what, so it is kept out of the query's vector. Turns may quote it, so its words stay. */
export async function searchingFor(
  context: Context,
  query: string,
  projects: string[],
  asOf?: number,
): Promise<Searching> {
  const { periods, rest } = datesIn(query, asOf ?? context.now, await yearsOf(context, projects));
  return { probe: searchProbe(context, query, rest.trim() || query), projects, periods, among: undefined };
}

async function yearsOf({ store, now }: Context, projects: string[]): Promise<number[]> {
  const years = new Set([new Date(now).getFullYear()]);
  for (const project of projects.slice(0, 10)) {
    const [first, last] = (await store.turns.span(project))?.map((at) => new Date(at).getFullYear()) ?? [];
    for (let year = last!; year >= Math.max(first!, last! - YEARS_IN_VIEW); year--) years.add(year);
  }
  return [...years];
}

function endOf({ until, asOf }: SearchRequest): number | undefined {
  return until === undefined || asOf === undefined ? (until ?? asOf) : Math.min(until, asOf);
}

/** Whether a memory held at a time: said by then, and not yet replaced. */
async function heldAt(store: Store, memory: Memory, at: number): Promise<boolean> {
  if (memory.created_at >= at || memory.status === 'withdrawn') return false;
  const successor = memory.superseded_by ? await store.memories.get(memory.superseded_by) : undefined;
  const replacedAt = successor
    ? successor.created_at > memory.created_at
      ? successor.created_at
      : successor.stated_at
    : memory.updated_at;
  return memory.status !== 'superseded' || replacedAt >= at;
}

async function memoryHits(context: Context, request: SearchRequest, searching: Searching): Promise<Hit[]> {
  const { store, settings } = context;
  const { projects, query, type, tag, session, file, since, asOf } = request;
  const filter = { tag, session, since, types: type && [type], mentioning: file, until: endOf(request) };
  const among = Object.values(filter).some((value) => value !== undefined)
    ? await store.memories.keys({ ...filter, projects })
    : undefined;
  const index = await Retrieval.open(context, { kind: 'memory', projects }, searching.probe.terms);
  const memories = await store.memories.byKeys(
    await index.candidates(
      searching.probe,
      { ...DEPTH.search, candidates: Math.max(request.limit, DEPTH.search.candidates / 2) },
      among,
    ),
    projects,
  );
  const wanted: MemoryType | undefined = says(query, 'why')
    ? 'decision'
    : says(query, 'complaint')
      ? 'pitfall'
      : undefined;
  const days = await store.projects.activeDays(projects[0]!);

  const hits = new Map<string, Hit>();
  for (const measured of await measureOwn(index, searching, memories, (memory) => ({
    text: indexedText(memory),
    at: memory.stated_at,
  }))) {
    // A replaced memory leads to the one that holds now.
    const memory = asOf === undefined ? await currentOf(store, measured.item) : measured.item;
    const holds =
      asOf === undefined
        ? memory.status === 'active' || memory.status === 'archived'
        : await heldAt(store, memory, asOf);
    if (!holds || !projects.includes(memory.project) || (among && !among.includes(memory.n))) continue;
    const standing =
      Number(memory.type === wanted) * SEARCH_ORDER.intent -
      Number(isUnconfirmed(memory)) * SEARCH_ORDER.unconfirmed -
      (1 - freshness(memory, days, settings)) * SEARCH_ORDER.cold;
    const score =
      searchScore(measured) +
      (SEARCH_ORDER.memoryScale - 1) * searchScore({ values: { ...measured.values, vectorAlone: 0 } }) +
      standing;
    if (score > (hits.get(memory.id)?.score ?? -Infinity)) hits.set(memory.id, { memory, score });
  }
  return [...hits.values()];
}

async function turnHits(context: Context, request: SearchRequest, searching: Searching): Promise<Hit[]> {
  const { store } = context;
  const { projects, session, file, since, asOf, limit } = request;
  const filter = { since, until: endOf(request), sessions: session ? [session] : undefined };
  let among = Object.values(filter).some((value) => value !== undefined)
    ? await store.turns.keys({ ...filter, projects })
    : undefined;
  if (file) {
    const changedIt = (await store.sessions.list()).filter(
      ({ id, files }) =>
        (!session || id === session) && files.some((path) => path.replaceAll('\\', '/').includes(file)),
    );
    among = [
      ...(await store.turns.keys({ ...filter, projects, containing: file })),
      ...(await store.turns.keys({ ...filter, projects, sessions: changedIt.map(({ id }) => id) })),
    ];
  }
  const measured = (await measureTurns(context, { ...searching, among })).map((one) => ({
    turn: one.item,
    score: searchScore(one),
  }));
  const best = measured.sort((a, b) => b.score - a.score).slice(0, 2 * limit);

  const places = new Set(best.map(({ turn }) => placeKey(turn)));
  const evidence = (await store.relations.evidenceIn([...new Set(best.map(({ turn }) => turn.session))])).filter(
    (row) => places.has(placeKey(row)),
  );
  const stale = new Set<string>();
  for (const memory of await store.memories.byIds(evidence.map((row) => row.memory))) {
    if (memory.status !== 'superseded' || (asOf !== undefined && (await heldAt(store, memory, asOf)))) continue;
    for (const row of evidence) if (row.memory === memory.id) stale.add(placeKey(row));
  }
  // Asked for history, the person wants what was said. Asked in general, they want what is true.
  const penalty = request.source === 'all' ? SEARCH_ORDER.stale : 0;
  return best.map(({ turn, score }) => ({
    turn,
    stale: stale.has(placeKey(turn)),
    score: score - Number(stale.has(placeKey(turn))) * penalty,
  }));
}
