import { counted, termsOf } from '../language/terms.ts';
import type { TermStatistics } from '../store/tables/search-index.ts';
import { BM25 } from '../tuning.ts';

/** More terms than this add time and no precision. */
const MOST_TERMS = 48;
const KEPT_TERMS = 200_000;

export interface Analysed {
  counts: Map<string, number>;
  length: number;
}

const analysedTexts = new Map<string, Analysed>();
let keptTerms = 0;

/** The same few memories are scored prompt after prompt, so their terms are kept. */
export function analysed(text: string): Analysed {
  let known = analysedTexts.get(text);
  if (!known) {
    const terms = termsOf(text);
    known = { counts: counted(terms), length: terms.length };
    keptTerms += known.counts.size;
    if (keptTerms > KEPT_TERMS) {
      analysedTexts.clear();
      keptTerms = 0;
    }
    analysedTexts.set(text, known);
  }
  return known;
}

export function idf({ documents, frequencies }: TermStatistics, term: string): number {
  const frequency = Math.min(documents, frequencies.get(term) ?? 0);
  return Math.log(1 + (documents - frequency + 0.5) / (frequency + 0.5));
}

/** The rarest terms that occur at all, with their weights, until their postings would pass `budget`. */
export function rarestTerms(statistics: TermStatistics, budget: number, among?: string[]): Map<string, number> {
  const chosen = new Map<string, number>();
  let spent = 0;
  const present = [...statistics.frequencies].filter(([term, count]) => count > 0 && (!among || among.includes(term)));
  for (const [term, count] of present.sort((a, b) => a[1] - b[1]).slice(0, MOST_TERMS)) {
    spent += count;
    if (spent > budget && (chosen.size || count > 4 * budget)) break;
    chosen.set(term, idf(statistics, term));
  }
  return chosen;
}

/** Scores texts against some terms. It is done here, not by the database, so that every store ranks alike. */
export class KeywordScorer {
  readonly #weights: [term: string, idf: number][];
  readonly #averageLength: number;
  /** The weight of all the terms, and of one that a single document has. */
  readonly total: number;
  readonly rarest: number;

  constructor(terms: string[], statistics: TermStatistics) {
    this.#weights = terms.map((term) => [term, idf(statistics, term)]);
    this.#averageLength = statistics.averageLength;
    this.total = this.#weights.reduce((sum, [, weight]) => sum + weight, 0) || 1;
    this.rarest = Math.log(1 + (statistics.documents + 0.5) / 1.5);
  }

  score(text: string): number {
    const { counts, length } = analysed(text);
    const damping = BM25.k1 * (1 - BM25.b + (BM25.b * length) / this.#averageLength);
    let score = 0;
    for (const [term, weight] of this.#weights) {
      const count = counts.get(term);
      if (count) score += (weight * count * (BM25.k1 + 1)) / (count + damping);
    }
    return score;
  }

  /** The share of the terms' weight that some texts have between them. */
  coverage(...texts: string[]): number {
    const all = texts.map(analysed);
    return (
      this.#weights.reduce(
        (sum, [term, weight]) => sum + (all.some(({ counts }) => counts.has(term)) ? weight : 0),
        0,
      ) / this.total
    );
  }
}
