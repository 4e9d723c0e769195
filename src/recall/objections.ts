import { contrasts, cuesIn } from '../language/cues.ts';
import { tokensOf } from '../language/size.ts';
import { dot } from '../models/vectors.ts';
import { isUnconfirmed, type Memory } from '../records.ts';
import { GATE } from '../tuning.ts';
import { type Found, isCurrent, type Ranked, SCALES } from './found.ts';
import type { Query } from './query.ts';

/** Why an item that was found is not to be given. */
export type Objection = 'superseded' | 'archived' | 'withdrawn' | 'covered' | 'overtaken' | 'weak' | 'not needed';

const timeOf = ({ memory, turn }: Found): number => (memory ? memory.stated_at : turn.at);
const textOf = ({ memory, quote }: Found): string => memory?.content ?? quote?.text ?? '';

/** `all` is everything that was found, best first, and `share` the item's part of the ranker's belief. */
export function objectionTo(item: Ranked, share: number, all: Ranked[], { asks }: Query): Objection | undefined {
  if (item.memory && item.memory.status !== 'active') return item.memory.status;
  if (share < GATE.share || (item.turn && (item.quote?.worth ?? 0) < GATE.leastWorth && !(asks && isAnswer(item))))
    return 'weak';
  if ((item.salience ?? Infinity) + GATE.keywordSalience * (item.values.coverage ?? 0) < leastSalience(item))
    return 'weak';
  if (item.turn && all.some((other) => covers(other, item))) return 'covered';
  const leading = all.filter(isCurrent).slice(0, GATE.overtakers);
  return leading.some((other) => overtakes(other, item)) ? 'overtaken' : undefined;
}

const isInferred = ({ origin }: Memory): boolean => origin === 'local' || origin === 'reader';

/** Words drawn from a sprawling exchange are a little like every prompt of the project, and must stand out further. */
function leastSalience({ memory, turn }: Ranked): number {
  const source = memory ? (isInferred(memory) ? memory.situation : '') : turn!.content;
  const sprawl = Math.log(Math.max(1, tokensOf(source) / GATE.focusedTokens));
  return GATE.salience + GATE.sprawlSalience * Math.min(1, sprawl) + (turn ? GATE.quoteSalience : 0);
}

/** Words that would not last are still worth quoting if they are just what was asked about. */
const isAnswer = ({ quote }: Ranked): boolean => (quote?.overlap ?? 0) >= GATE.answerOverlap;

/** Nothing keeps a quote true, so it gives way to whatever was said on its subject later, or was ever replaced. */
function covers(other: Ranked, item: Ranked): boolean {
  if (timeOf(other) <= timeOf(item) && isCurrent(other)) return false;
  return other.vector && item.vector
    ? dot(other.vector, item.vector) >= GATE.covered
    : other.values.coverage! / SCALES.coverage >= GATE.answerOverlap;
}

/**
 * The reconciler misses a change that shares few words with what it replaces. When one prompt calls up both, that is
 * the missing sign that they are about one thing, and a stale item is worse than a missing one.
 */
function overtakes(later: Ranked, earlier: Ranked): boolean {
  if (timeOf(later) <= timeOf(earlier) || earlier.memory?.pinned || !later.vector || !earlier.vector) return false;
  if (later.memory && (isUnconfirmed(later.memory) || later.memory.created_at <= timeOf(earlier))) return false;
  if (earlier.memory?.type === 'pitfall' && later.memory?.type !== 'pitfall') return false;
  if (dot(later.vector, earlier.vector) < GATE.overtaken || later.score < earlier.score - GATE.overtakerGap)
    return false;
  return cuesIn(textOf(later), ['overturn', 'former']).length > 0 && !contrasts(textOf(earlier), textOf(later));
}
