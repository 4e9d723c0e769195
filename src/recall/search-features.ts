import type { Context } from '../context.ts';
import { says } from '../language/cues.ts';
import { tokensOf } from '../language/size.ts';
import { termsOf } from '../language/terms.ts';
import { dot, meanOf, normalised } from '../models/vectors.ts';
import type { Turn } from '../records.ts';
import { DAY_MS } from '../store/tables/projects.ts';
import { DEPTH, SEARCH_SHAPE } from '../tuning.ts';
import { analysed, idf, KeywordScorer } from './bm25.ts';
import { Retrieval } from './retrieve.ts';
import { type Measured, measureOwn, type Searching } from './search-measures.ts';

type Candidate = Measured<Turn>;

const HOUR_MS = 3_600_000;
const MOST_PERIODS = 6;

/** How well a turn matches by itself, which is what it lends to the turns round it. */
function relevance({ values }: Candidate): number {
  const { keyword = 0, vector = 0, nearPeriod = 1 } = values;
  return (
    Math.max(0, SEARCH_SHAPE.keywordShare * keyword + (1 - SEARCH_SHAPE.keywordShare) * vector) *
    (0.4 + 0.6 * nearPeriod)
  );
}

const byRelevance = (a: Candidate, b: Candidate): number => relevance(b) - relevance(a);

/** The turns that may answer a query, each measured by itself and by the conversation round it. */
export async function measureTurns(context: Context, searching: Searching): Promise<Candidate[]> {
  const { probe, projects } = searching;
  const index = await Retrieval.open(context, { kind: 'turn', projects }, probe.terms);
  const measured = await withSurroundings(context, index, searching, await firstKeys(context, index, searching));
  const scorer = new KeywordScorer(probe.terms, index.statistics);
  const first = measured.slice(0, SEARCH_SHAPE.firstResults);
  const firstVector = normalised(meanOf(first.flatMap(({ vector }) => (vector ? [vector] : []))));
  const firstWords = await tellingWords(index, first, probe.terms);
  const topFirstWords = Math.max(1e-6, ...measured.map(({ item }) => firstWords.score(item.content)));
  const leading = measured.slice(0, SEARCH_SHAPE.seeds);
  const atAboutThatTime = ({ at }: Turn): number =>
    leading.reduce(
      (sum, other) =>
        sum + relevance(other) ** 3 * Math.exp(-Math.abs(other.item.at - at) / (SEARCH_SHAPE.episodeDays * DAY_MS)),
      0,
    );
  const busiest = Math.max(1e-6, ...leading.map(({ item }) => atAboutThatTime(item)));
  const asked = new Set(probe.terms);

  return [...Map.groupBy(measured, ({ item }) => item.session).values()].flatMap((session) => {
    const bySeq = new Map(session.map((one) => [one.item.seq, one]));
    const sessionCoverage = scorer.coverage(...session.slice(0, 6).map(({ item }) => item.content));
    return session.map((one) => {
      const { item, vector, values } = one;
      const at = (step: number): Candidate | undefined => bySeq.get(item.seq + step);
      // A turn says something of its neighbour only if the two are one conversation, not hours apart.
      const closeness = (other: Candidate): number => 1 / (1 + Math.abs(other.item.at - item.at) / HOUR_MS);
      const beside = (step: number): number => (at(step) ? relevance(at(step)!) * closeness(at(step)!) : 0);
      const passage = [-2, -1, 0, 1, 2].flatMap((step) =>
        at(step) && closeness(at(step)!) > 0.7 ? at(step)!.item.content : [],
      );
      const opening = termsOf(item.content.slice(0, 30).split(/[:：。\n]/)[0]!);
      const size = tokensOf(item.content);
      const surrounded = {
        previous: beside(-1),
        next: beside(1),
        secondPrevious: beside(-2),
        passageCoverage: scorer.coverage(...passage),
        sessionCoverage,
        episode: Math.min(1, atAboutThatTime(item) / busiest),
        size: Math.log(Math.min(size, 60) / 30),
        long: Math.log(Math.min(Math.max(size, 150), 600) / 150),
        opening: opening.filter((term) => asked.has(term)).length / (opening.length || 1),
        likeFirstResults: vector && firstVector.length ? dot(vector, firstVector) : 0,
        wordsOfFirstResults: Math.sqrt(firstWords.score(item.content) / topFirstWords),
        isQuestion: asks(item),
        answersQuestion: asks(at(-1)?.item) * beside(-1),
        tellsOfEvent: Number(says(item.content.slice(0, 600), 'dated')),
      };
      return { ...one, values: { ...values, ...surrounded } };
    });
  });
}

const asks = (turn: Turn | undefined): number => Number(/[?？][^.。]{0,60}$/.test(turn?.content.slice(-100) ?? ''));

/** What the indexes find, overall and within each period that the query names. */
async function firstKeys(
  { store }: Context,
  index: Retrieval,
  { probe, projects, periods, among }: Searching,
): Promise<number[]> {
  const allowed = among && new Set(among);
  const keys = await index.candidates(probe, DEPTH.search, among);
  for (const [since, until] of periods.slice(0, MOST_PERIODS)) {
    const dated = await store.turns.keys({ projects, since: since - 2 * DAY_MS, until: until + 2 * DAY_MS });
    const within = dated.filter((key) => !allowed || allowed.has(key));
    if (within.length)
      keys.push(
        ...(await index.candidates(probe, { ...DEPTH.search, candidates: DEPTH.search.candidates / 2 }, within)),
      );
  }
  return keys;
}

/** Those turns and the ones round the best of them, best first. */
async function withSurroundings(
  { store }: Context,
  index: Retrieval,
  searching: Searching,
  keys: number[],
): Promise<Candidate[]> {
  const allowed = searching.among && new Set(searching.among);
  const turns = new Map((await store.turns.byKeys(keys, searching.projects)).map((turn) => [turn.n, turn]));
  const measure = async (): Promise<Candidate[]> =>
    (await measureOwn(index, searching, [...turns.values()], ({ content, at }) => ({ text: content, at }))).sort(
      byRelevance,
    );
  for (const [place, { item }] of (await measure()).slice(0, SEARCH_SHAPE.seeds).entries()) {
    const reach = place < SEARCH_SHAPE.firstResults ? 6 : 2;
    for (const turn of await store.turns.range(item.session, item.seq - reach, item.seq + reach + 1)) {
      if (!allowed || allowed.has(turn.n)) turns.set(turn.n, turn);
    }
  }
  return measure();
}

/** The rare words that the first results share and the query lacks. */
async function tellingWords(index: Retrieval, first: Candidate[], asked: string[]): Promise<KeywordScorer> {
  const shares = new Map<string, number>();
  for (const one of first) {
    const { counts, length } = analysed(one.item.content.slice(0, 600));
    for (const term of counts.keys())
      if (term.length > 1 && !asked.includes(term))
        shares.set(term, (shares.get(term) ?? 0) + relevance(one) / Math.sqrt(length));
  }
  const statistics = await index.shelves.statistics([...shares.keys()]);
  const worth = (term: string): number =>
    (statistics.frequencies.get(term) ?? 0) > 1 ? shares.get(term)! * idf(statistics, term) : 0;
  return new KeywordScorer(
    [...shares.keys()].sort((a, b) => worth(b) - worth(a)).slice(0, SEARCH_SHAPE.tellingWords),
    statistics,
  );
}
