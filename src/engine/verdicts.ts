import type { ReviewItem } from './operations/curating/review.ts';
import type { Input } from './schemas.ts';

/** How each kind of item under review can be settled. The keys 1, 2 and 3 follow this order at every door. */
export const VERDICTS = {
  conflict: ['newer', 'older', 'both'],
  outdated: ['keep', 'drop'],
  doubtful: ['keep', 'drop'],
} as const;

export type Verdict = (typeof VERDICTS)[keyof typeof VERDICTS][number];

export function decisionOn(item: ReviewItem, verdict: Verdict): Input<'decide'> {
  const other = item.kind === 'conflict' ? item.other.id : undefined;
  return { kind: item.kind, id: item.memory.id, other, verdict } as Input<'decide'>;
}

/** Names an item, since one memory can be up for review more than once. */
export const keyOf = (item: ReviewItem): string =>
  `${item.kind} ${item.memory.id} ${item.kind === 'conflict' ? item.other.id : ''}`;
