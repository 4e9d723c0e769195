import type { Context } from '../context.ts';
import type { Period } from '../language/dates.ts';
import { tokensOf } from '../language/size.ts';
import { termsOf } from '../language/terms.ts';
import { dot, meanOf, normalised, plus } from '../models/vectors.ts';
import type { Turn } from '../records.ts';
import { DAY_MS } from '../store/tables/projects.ts';
import { DEPTH, SEARCH } from '../tuning.ts';
import { KeywordScorer } from './bm25.ts';
import { type Probe, Retrieval } from './retrieve.ts';

export type SearchValues = Partial<Record<keyof typeof SEARCH, number>>;

export interface Measured<T> {
  item: T;
  values: SearchValues;
  vector: Float32Array | undefined;
}

export interface Searching {
  probe: Probe;
  projects: string[];
  /** The periods that the query names. */
  periods: Period[];
  /** The keys that pass the filters, if there are any. */
  among: number[] | undefined;
}

/** The best this many turns bring in the turns round them. */
const SEEDS = 25;
const REACH = 2;
const FIRST_RESULTS = 4;
/** People tell of things a few days after, and plan them a few days before. */
const NEAR_DAYS = 4;

export function searchScore({ values }: { values: SearchValues }): number {
  let sum = 0;
  for (const name in values) sum += SEARCH[name as keyof typeof SEARCH] * values[name as keyof typeof SEARCH]!;
  return sum;
}

function periodValues(periods: Period[], at: number): SearchValues {
  if (!periods.length) return {};
  const days = Math.min(...periods.map(([start, end]) => Math.max(0, start - at, at - end + 1))) / DAY_MS;
  return { inPeriod: Number(days === 0), nearPeriod: Math.exp(-days / NEAR_DAYS) };
}

/** Measures texts against a query by their own words, meaning and date, each on a scale that the best of them sets. */
export async function measureOwn<T extends { n: number }>(
  index: Retrieval,
  { probe, periods }: Searching,
  items: T[],
  read: (item: T) => { text: string; at: number },
): Promise<Measured<T>[]> {
  const scorer = new KeywordScorer(probe.terms, index.statistics);
  const [query, stored] = [await probe.vector, await index.vectors(items.map(({ n }) => n))];
  // What all the candidates have in common tells none of them apart.
  const common = stored.size > 2 * FIRST_RESULTS ? meanOf([...stored.values()].flat()) : undefined;
  const own = (vector: Float32Array): Float32Array =>
    common ? normalised(plus(vector, common, -SEARCH_CENTRING)) : vector;
  const direction = query && own(query);
  const raw = items.map((item) => {
    const { text, at } = read(item);
    const pieces = (stored.get(item.n) ?? [])
      .map(own)
      .map((vector) => ({ vector, cosine: direction ? dot(vector, direction) : 0 }));
    const best = pieces.sort((a, b) => b.cosine - a.cosine)[0];
    return { item, at, text, best, keyword: scorer.score(text) };
  });
  const topKeyword = Math.max(scorer.rarest / 2, ...raw.map(({ keyword }) => keyword));
  const topCosine = Math.max(0.3, ...raw.map(({ best }) => best?.cosine ?? 0));
  return raw.map(({ item, at, text, best, keyword }) => ({
    item,
    vector: best?.vector,
    values: {
      keyword: keyword / topKeyword,
      coverage: scorer.coverage(text),
      // A text that has no vector yet is taken to mean what its words say.
      vector: best && direction ? best.cosine / topCosine : (0.7 * keyword) / topKeyword,
      ...periodValues(periods, at),
    },
  }));
}

const SEARCH_CENTRING = 0.7;

/** The turns that may answer a query, each measured by itself and by the conversation round it. */
export async function measureTurns(context: Context, searching: Searching): Promise<Measured<Turn>[]> {
  const { store } = context;
  const { probe, projects, periods, among } = searching;
  const index = await Retrieval.open(context, { kind: 'turn', projects }, probe.terms);
  const allowed = among && new Set(among);
  const keys = await index.candidates(probe, DEPTH.search, among);
  for (const [since, until] of periods.slice(0, 6)) {
    const dated = await store.turns.keys({ projects, since: since - DAY_MS, until: until + 2 * DAY_MS });
    const within = dated.filter((key) => !allowed || allowed.has(key));
    if (within.length)
      keys.push(
        ...(await index.candidates(probe, { ...DEPTH.search, candidates: DEPTH.search.candidates / 2 }, within)),
      );
  }
  const read = ({ content, at }: Turn): { text: string; at: number } => ({ text: content, at });
  const turns = new Map((await store.turns.byKeys(keys, projects)).map((turn) => [turn.n, turn]));
  const byScore = (a: Measured<Turn>, b: Measured<Turn>): number => searchScore(b) - searchScore(a);
  for (const { item } of (await measureOwn(index, searching, [...turns.values()], read))
    .sort(byScore)
    .slice(0, SEEDS)) {
    for (const turn of await store.turns.range(item.session, item.seq - REACH, item.seq + REACH + 1)) {
      if (!allowed || allowed.has(turn.n)) turns.set(turn.n, turn);
    }
  }

  const measured = (await measureOwn(index, searching, [...turns.values()], read)).sort(byScore);
  const relevance = ({ values }: Measured<Turn>): number => Math.max(0, (values.keyword! + values.vector!) / 2);
  const byPlace = new Map(measured.map((one) => [`${one.item.session} ${one.item.seq}`, one]));
  const bySession = Map.groupBy(measured, ({ item }) => item.session);
  const first = normalised(meanOf(measured.slice(0, FIRST_RESULTS).flatMap(({ vector }) => (vector ? [vector] : []))));
  const asked = new Set(probe.terms);
  const asks = (turn: Turn | undefined): number => Number(/[?？][^.。]{0,60}$/.test(turn?.content.slice(-100) ?? ''));

  return measured.map((one) => {
    const { item, vector, values } = one;
    const at = (step: number): Measured<Turn> | undefined => byPlace.get(`${item.session} ${item.seq + step}`);
    // A turn says something of its neighbour only if the two are one conversation, not hours apart.
    const beside = (step: number): number => {
      const other = at(step);
      return other ? relevance(other) / (1 + Math.abs(other.item.at - item.at) / 3_600_000) : 0;
    };
    const bestInSession = bySession
      .get(item.session)!
      .map(relevance)
      .sort((a, b) => b - a);
    const opening = termsOf(item.content.slice(0, 30).split(/[:：。\n]/)[0]!);
    return {
      ...one,
      values: {
        ...values,
        previous: beside(-1),
        next: beside(1),
        secondPrevious: beside(-2),
        secondNext: beside(2),
        session: (2 * bestInSession[0]! + (bestInSession[1] ?? 0) + (bestInSession[2] ?? 0)) / 4,
        size: Math.log(Math.min(tokensOf(item.content), 100) / 30),
        opening: opening.filter((term) => asked.has(term)).length / (opening.length || 1),
        likeFirstResults: vector && first.length ? dot(vector, first) : 0,
        isQuestion: asks(item),
        answersQuestion: asks(at(-1)?.item) * beside(-1),
      },
    };
  });
}
