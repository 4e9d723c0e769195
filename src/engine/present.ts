// Records as the doors show them.

import type { Memory, Turn } from '../records.ts';
import type { Store } from '../store/store.ts';
import type { MemoryRecord, TurnRecord } from './views.ts';

export const iso = (at: number): string => new Date(at).toISOString();

export async function presentMemories(store: Store, memories: Memory[]): Promise<MemoryRecord[]> {
  const ids = memories.map(({ id }) => id);
  const evidence = Map.groupBy(
    (await store.relations.evidenceFor(ids)).filter(({ echo }) => !echo),
    (row) => row.memory,
  );
  const links = Map.groupBy(await store.relations.linksOf(ids), (row) => row.memory);
  return memories.map(({ n: _n, owner: _owner, situation: _situation, anchors: _anchors, ...memory }) => ({
    ...memory,
    created_at: iso(memory.created_at),
    updated_at: iso(memory.updated_at),
    stated_at: iso(memory.stated_at),
    last_accessed: memory.last_accessed === null ? null : iso(memory.last_accessed),
    evidence: evidence.get(memory.id)?.map(({ turn }) => turn) ?? [],
    related_ids: links.get(memory.id)?.map(({ other }) => other) ?? [],
  }));
}

export async function presentMemory(store: Store, memory: Memory): Promise<MemoryRecord> {
  return (await presentMemories(store, [memory]))[0]!;
}

export function presentTurn({ id, role, content, project, session, at }: Turn): TurnRecord {
  return { id, role, content, project, session, at: iso(at) };
}
