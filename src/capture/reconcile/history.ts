// Every change to a memory goes through here, so that each is recorded and can be taken back.
import type { Context } from '../../context.ts';
import type { Change, Memory } from '../../records.ts';
import type { Store } from '../../store/store.ts';

type Within = Pick<Context, 'store' | 'now'>;

/** Changes a memory and records what it was. `session` is the one whose person should be told. */
export function change(
  { store, now }: Within,
  memory: Memory,
  kind: Change['kind'],
  fields: Partial<Memory>,
  session: string | null = null,
): Promise<Memory> {
  return store.transaction(async (tx) => {
    const before = Object.fromEntries(Object.keys(fields).map((field) => [field, memory[field as keyof Memory]]));
    const updated = await tx.memories.update(memory, { ...fields, updated_at: now });
    await tx.changes.add({
      project: updated.project,
      memory: memory.id,
      kind,
      before,
      session,
      at: now,
      announced: !session,
    });
    return updated;
  });
}

export function supersede(
  context: Within,
  memory: Memory,
  successor: Memory,
  session: string | null = null,
): Promise<Memory> {
  return change(context, memory, 'superseded', { status: 'superseded', superseded_by: successor.id }, session);
}

/** The memory that holds today in place of this one, which may be itself. */
export async function currentOf(store: Store, memory: Memory): Promise<Memory> {
  const seen = new Set<string>();
  let current = memory;
  while (current.status === 'superseded' && current.superseded_by && !seen.has(current.id)) {
    seen.add(current.id);
    current = (await store.memories.get(current.superseded_by)) ?? current;
  }
  return current;
}

/** Takes a memory back as a mistake. Whatever it replaced holds again. */
export function withdraw(context: Within, memory: Memory, session: string | null = null): Promise<Memory> {
  return context.store.transaction(async (store) => {
    const within = { ...context, store };
    for (const replaced of await store.memories.list({ supersededBy: [memory.id] })) {
      if (memory.superseded_by) await store.memories.update(replaced, { superseded_by: memory.superseded_by });
      else await change(within, replaced, 'restored', { status: 'active', superseded_by: null }, session);
    }
    return change(within, memory, 'withdrawn', { status: 'withdrawn', superseded_by: null }, session);
  });
}

/** Makes a memory current again. Unless `keepBoth`, the one that had replaced it is replaced in turn. */
export function restore(context: Within, memory: Memory, keepBoth = false): Promise<Memory> {
  return context.store.transaction(async (store) => {
    const within = { ...context, store };
    const successor = await currentOf(store, memory);
    const restored = await change(within, memory, 'restored', {
      status: 'active',
      superseded_by: null,
      last_accessed: context.now,
      stated_at: Math.max(memory.stated_at, context.now),
    });
    if (successor.id !== memory.id && successor.status === 'active' && !keepBoth)
      await supersede(within, successor, restored);
    return restored;
  });
}
