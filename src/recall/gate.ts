import { cuesIn } from '../language/cues.ts';
import { ends, tokensOf } from '../language/size.ts';
import { type Features, flags, wordBag } from '../learning/linear.ts';
import { GATE } from '../tuning.ts';
import { type Ranked, SCALES } from './found.ts';
import type { Query } from './query.ts';

/** The places whose scores stand for "nothing in particular". */
const BACKGROUND = [4, 12] as const;

/**
 * What the gate sees: the prompt itself, and how far its best items stand out. Chance matches get better as a store
 * grows, so the size of the store is seen too.
 */
export function needFeatures(
  query: Query,
  vector: Float32Array | undefined,
  ranked: Ranked[],
  stored: number,
): Features {
  const [best, second] = ranked;
  const rest = ranked.slice(...BACKGROUND);
  const background = rest.length ? rest.reduce((sum, { score }) => sum + score, 0) / rest.length : undefined;
  const most = (name: string): number => Math.max(0, ...ranked.slice(0, 5).map(({ values }) => values[name] ?? 0));
  return {
    values: {
      ...flags('says', cuesIn(query.text, ['question', 'why', 'hypothetical', 'complaint', 'pleasantry'])),
      size: Math.log1p(tokensOf(query.text)),
      error: query.error !== '',
      names: query.entities.length > 0,
      leaning: query.before ? query.leaning : 0,
      stored: Math.log(Math.max(stored, 10) / 100),
      best: (best?.score ?? 0) / 3,
      lead: best && second ? Math.min(4, best.score - second.score) / 2 : 0,
      standsOut: best && background !== undefined ? (best.score - background) / 3 : 0,
      bestIsQuote: Boolean(best?.turn),
      ...Object.fromEntries(
        ['bestMeaning', 'keyword', 'coverage', 'meaningBefore', 'meaningAcrossLanguages'].map((name) => [
          name,
          most(name),
        ]),
      ),
    },
    bags: [wordBag('prompt', ends(query.text, 400))],
    vectors: [vector],
  };
}

/** A direct question looks like general knowledge, but a memory in its very words settles that it is not. */
export function isPlainMatch({ terms, asks }: Query, { memory, values }: Ranked): boolean {
  const { coverage = 0, meaning = 0 } = values;
  const inItsWords = terms.length > 2 && coverage / SCALES.coverage >= GATE.plainOverlap;
  // An order matches every turn that gave the same order, which is no reason to quote one.
  return memory ? inItsWords || meaning / SCALES.cosine >= GATE.plainSimilarity : inItsWords && asks;
}
