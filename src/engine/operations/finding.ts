import { redact } from '../../capture/redact/redact.ts';
import { plain, sentencesOf } from '../../language/sentences.ts';
import { clip, tokensOf } from '../../language/size.ts';
import { coverage, termsOf } from '../../language/terms.ts';
import { LIMITS } from '../../limits.ts';
import type { Reranker } from '../../models/reranker.ts';
import { type Hit, search as runSearch } from '../../recall/search.ts';
import { type Change, GLOBAL, type Memory, type Turn } from '../../records.ts';
import { messageOf, StetError } from '../../system/errors.ts';
import { type Call, findItem, findMemory, findSession, placeOf, projectsInView } from '../call.ts';
import { storesNothing } from '../caller.ts';
import { iso, presentMemories, presentMemory, presentTurn } from '../present.ts';
import type { Checked } from '../schemas.ts';
import type { MemoryRecord, SearchResult, TurnRecord } from '../views.ts';

const EXCERPT_TOKENS = 160;

/** Of a long turn, the stretch round the sentence that best matches the query. */
function excerpt(content: string, query: string): string {
  if (tokensOf(content) <= EXCERPT_TOKENS) return content;
  const terms = termsOf(query);
  const sentences = sentencesOf(content).map((sentence) => ({
    ...sentence,
    fit: coverage(terms, new Set(termsOf(plain(sentence.text)))),
  }));
  const start = sentences.reduce((best, next) => (next.fit > best.fit ? next : best), { start: 0, fit: 0 }).start;
  return (start ? '…' : '') + clip(content.slice(start).trim(), EXCERPT_TOKENS);
}

function resultOf(hit: Hit, query: string): SearchResult {
  const { score } = hit;
  if (hit.turn)
    return {
      kind: 'turn',
      ...presentTurn(hit.turn),
      content: excerpt(hit.turn.content, query),
      score,
      stale: hit.stale,
    };
  const { id, content, project, type, tags, confidence, status, outdated, stated_at } = hit.memory;
  return { kind: 'memory', id, content, score, project, at: iso(stated_at), type, tags, confidence, status, outdated };
}

/** Has a reranker read the excerpts that a search shows. Where it fails, it has no opinion. */
function forSearch(reranker: Reranker, onFailure: (error: unknown) => void): Reranker {
  return {
    async score(query, texts) {
      try {
        const excerpts = texts.map((text) => excerpt(text, query));
        const scores = await reranker.score(query, excerpts);
        if (scores.length === texts.length && scores.every(Number.isFinite)) return scores;
        throw new StetError('unavailable', 'The reranker did not give a number for each text.');
      } catch (error) {
        onFailure(error);
        return texts.map(() => 0);
      }
    },
  };
}

/** `notReranked` says why a reranker that is turned on had no part in the order. */
export async function search(
  call: Call,
  { query: raw, all, as_of, session, ...rest }: Checked<'search'>,
): Promise<{ results: SearchResult[]; keywordOnly?: true; notReranked?: string }> {
  const { runtime, caller } = call;
  const query = await redact(raw, LIMITS.queryCharacters);
  const projects = await projectsInView(call, all);
  const request = { ...rest, query, projects, asOf: as_of, session: session && (await findSession(call, session)) };
  let notReranked: string | undefined;
  const reranker =
    runtime.reranker &&
    forSearch(runtime.reranker, (error) => {
      notReranked = messageOf(error);
      runtime.onFault('reranker', error);
    });
  const { hits, space } = await runtime.withModels('urgent', async (context) => ({
    hits: await runSearch({ ...context, reranker }, request),
    space: context.space,
  }));
  if (caller.isModel && caller.session) {
    // The model now holds these, so its repeating them is an echo.
    const ids = hits.flatMap(({ memory }) => memory?.id ?? []);
    await runtime.store.injections.give(
      { project: projects[0]!, session: caller.session, context: 'search' },
      ids,
      runtime.now(),
    );
    if (!storesNothing(caller)) await runtime.store.memories.touch(ids.slice(0, 3), runtime.now());
  }
  return {
    results: hits.map((hit) => resultOf(hit, query)),
    ...(!space && { keywordOnly: true }),
    ...(notReranked && { notReranked }),
  };
}

/** The turns round a turn, or round the exchange that first stated a memory. */
export async function conversation(
  call: Call,
  { id, around }: Checked<'conversation'>,
): Promise<{ turns: TurnRecord[] }> {
  const { store } = call.runtime;
  const { memory, turn } = await findItem(call, id);
  if (!memory && !turn) throw new StetError('not-found', `There is no memory or turn "${id}".`);
  const [centre]: (Turn | undefined)[] = turn ? [turn] : await store.turns.byIds([memory!.source_turn ?? '']);
  return {
    turns: centre
      ? (await store.turns.range(centre.session, centre.seq - around, centre.seq + around + 1)).map(presentTurn)
      : [],
  };
}

export async function list(
  call: Call,
  { all, status, type, session, limit, offset, ...rest }: Checked<'list'>,
): Promise<MemoryRecord[]> {
  const { store } = call.runtime;
  const filter = {
    ...rest,
    projects: all ? undefined : [(await placeOf(call)).project, GLOBAL],
    statuses: status ? [status] : all ? undefined : (['active'] as const),
    types: type && [type],
    session: session && (await findSession(call, session)),
  };
  return presentMemories(store, await store.memories.list(filter, { limit, offset }));
}

export interface Shown extends MemoryRecord {
  /** The exchanges that stated it. */
  turns: TurnRecord[];
  /** The memories that it replaced. */
  replaced: MemoryRecord[];
  history: { kind: Change['kind']; at: string; before: Partial<Memory> }[];
}

export async function show(call: Call, { id }: Checked<'show'>): Promise<Shown> {
  const { store } = call.runtime;
  const memory = await findMemory(call, id);
  const stated = (await store.relations.evidenceFor([memory.id])).filter(({ echo }) => !echo);
  const turns: Turn[] = [];
  for (const { session, exchange } of stated) turns.push(...(await store.turns.exchanges(session, [exchange])));
  return {
    ...(await presentMemory(store, memory)),
    turns: turns.map(presentTurn),
    replaced: await presentMemories(store, await store.memories.list({ supersededBy: [memory.id] })),
    history: (await store.changes.of([memory.id])).map(({ kind, at, before }) => ({ kind, at: iso(at), before })),
  };
}
