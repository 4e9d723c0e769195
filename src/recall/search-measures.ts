import type { Period } from '../language/dates.ts';
import { dot, meanOf, normalised, plus } from '../models/vectors.ts';
import { DAY_MS } from '../store/tables/projects.ts';
import { SEARCH, SEARCH_SHAPE } from '../tuning.ts';
import { KeywordScorer } from './bm25.ts';
import type { Probe, Retrieval } from './retrieve.ts';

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

export function searchScore({ values }: { values: SearchValues }): number {
  let sum = 0;
  for (const name in values) sum += SEARCH[name as keyof typeof SEARCH] * values[name as keyof typeof SEARCH]!;
  return sum;
}

function periodValues(periods: Period[], at: number): SearchValues {
  if (!periods.length) return {};
  const days = Math.min(...periods.map(([start, end]) => Math.max(0, start - at, at - end + 1))) / DAY_MS;
  return { inPeriod: Number(days === 0), nearPeriod: Math.exp(-days / SEARCH_SHAPE.nearDays) };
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
  const common = stored.size > 10 ? meanOf([...stored.values()].flat()) : undefined;
  const own = (vector: Float32Array): Float32Array =>
    common ? normalised(plus(vector, common, -SEARCH_SHAPE.centring)) : vector;
  const direction = query && own(query);
  const raw = items.map((item) => {
    const { text, at } = read(item);
    const pieces = (stored.get(item.n) ?? [])
      .map(own)
      .map((vector) => ({ vector, cosine: direction ? dot(vector, direction) : 0 }));
    const best = pieces.sort((a, b) => b.cosine - a.cosine)[0];
    return {
      item,
      best,
      keyword: scorer.score(text),
      coverage: scorer.coverage(text),
      dated: periodValues(periods, at),
    };
  });
  // A query that names a period is asking for the best in it, however much better the matches are elsewhere.
  const near = raw.filter(({ dated }) => (dated.nearPeriod ?? 1) > 0.3);
  const standard = near.length > 5 ? near : raw;
  const topKeyword = Math.max(scorer.rarest / 2, ...standard.map(({ keyword }) => keyword));
  const topCosine = Math.max(0.3, ...standard.map(({ best }) => best?.cosine ?? 0));
  const wordless = Math.max(0, 1 - Math.max(0, ...raw.map(({ coverage }) => coverage)) / SEARCH_SHAPE.enoughWords);
  return raw.map(({ item, best, keyword, coverage, dated }) => {
    // A text that has no vector yet is taken to mean what its words say.
    const vector = Math.min(1.1, best && direction ? best.cosine / topCosine : (0.7 * keyword) / topKeyword);
    const values = {
      keyword: Math.min(1.1, keyword / topKeyword),
      coverage,
      vector,
      vectorAlone: vector * wordless,
      ...dated,
    };
    return { item, vector: best?.vector, values };
  });
}
