import { change, supersede, withdraw } from '../../../capture/reconcile/history.ts';
import type { Context } from '../../../context.ts';
import { CONFIDENCE, CONFIRMED_FROM, type Conflict, isUnconfirmed, type Memory } from '../../../records.ts';
import { memoryPage } from '../../../store/browsing.ts';
import { StetError } from '../../../system/errors.ts';
import { type Call, findMemory } from '../../call.ts';
import { presentMemories } from '../../present.ts';
import type { Checked } from '../../schemas.ts';
import { type Done, undoably } from '../../undo.ts';
import type { MemoryRecord } from '../../views.ts';
import { scopeOf } from './scope.ts';

export type ReviewItem =
  /** `memory` is the newer of the two. */
  | { kind: 'conflict'; memory: MemoryRecord; other: MemoryRecord }
  | { kind: 'doubtful' | 'outdated'; memory: MemoryRecord };

export interface Review {
  counts: Record<ReviewItem['kind'], number>;
  /** Up to `limit` of each kind. */
  items: ReviewItem[];
}

export async function review(call: Call, { all, limit }: Checked<'review'>): Promise<Review> {
  const { store } = call.runtime;
  const active = { projects: await scopeOf(call, all), statuses: ['active'] } as const;
  const window = { limit, offset: 0 };
  const conflicts = await store.relations.conflicts(active);
  const pairs = conflicts.slice(0, limit);
  const outdated = await memoryPage(store.access, { ...active, outdated: true }, window);
  const doubtful = await memoryPage(store.access, { ...active, belowConfidence: CONFIRMED_FROM }, window);
  const ids = [...pairs.flatMap(({ memory, other }) => [memory, other]), ...outdated.ids, ...doubtful.ids];
  const records = new Map(
    (await presentMemories(store, await store.memories.byIds(ids))).map((record) => [record.id, record]),
  );
  const singles = (kind: 'doubtful' | 'outdated', page: { ids: string[] }): ReviewItem[] =>
    page.ids.flatMap((id) => (records.has(id) ? { kind, memory: records.get(id)! } : []));
  return {
    counts: { conflict: conflicts.length, outdated: outdated.total, doubtful: doubtful.total },
    items: [
      ...pairs.flatMap((pair): ReviewItem[] => {
        const [memory, other] = [records.get(pair.memory), records.get(pair.other)];
        return memory && other ? [{ kind: 'conflict', memory, other }] : [];
      }),
      ...singles('outdated', outdated),
      ...singles('doubtful', doubtful),
    ],
  };
}

const settled = (): StetError => new StetError('invalid', 'Nothing was changed: that is no longer up for review.');

const confirm = (context: Context, memory: Memory): Promise<Memory> =>
  change(context, memory, 'reinforced', {
    confidence: Math.max(memory.confidence, CONFIDENCE.high),
    stated_at: Math.max(memory.stated_at, context.now),
  });

async function decidePair(context: Context, ids: string[], verdict: 'newer' | 'older' | 'both'): Promise<Conflict[]> {
  const { memories, relations } = context.store;
  const pairs = (await relations.conflicts({ others: ids })).filter(({ memory }) => ids.includes(memory));
  if (!pairs[0]) throw settled();
  if (verdict !== 'both') {
    const [newer, older] = [(await memories.get(pairs[0].memory))!, (await memories.get(pairs[0].other))!];
    const [kept, replaced] = verdict === 'newer' ? [newer, older] : [older, newer];
    await supersede(context, replaced, await confirm(context, kept));
  }
  return pairs;
}

export async function decide(call: Call, input: Checked<'decide'>): Promise<Done> {
  const { id } = await findMemory(call, input.id);
  if (input.kind === 'conflict') {
    const other = await findMemory(call, input.other);
    return undoably(call, (context) => decidePair(context, [id, other.id], input.verdict));
  }
  return undoably(call, async (context) => {
    const memory = await context.store.memories.get(id);
    const keep = input.verdict === 'keep';
    if (memory?.status !== 'active') throw settled();
    if (input.kind === 'doubtful') {
      if (!isUnconfirmed(memory)) throw settled();
      await (keep ? confirm(context, memory) : withdraw(context, memory));
    } else {
      if (!memory.outdated) throw settled();
      // Without that anchor, the next check of the repository has nothing to mark it for.
      const anchors = memory.anchors?.filter(({ name }) => name !== memory.outdated) ?? [];
      if (keep) await change(context, memory, 'edited', { anchors, outdated: null });
      else await change(context, memory, 'archived', { status: 'archived' });
    }
    return [];
  });
}
