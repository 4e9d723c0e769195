import { erase, type Forgotten, tracesOfMemory } from '../../../capture/forget.ts';
import { change, restore } from '../../../capture/reconcile/history.ts';
import type { Injection, Memory } from '../../../records.ts';
import { memoryPage } from '../../../store/browsing.ts';
import { pairsPartedBy } from '../../../store/upkeep.ts';
import { type Call, findMemory } from '../../call.ts';
import { iso, presentMemories } from '../../present.ts';
import type { Checked } from '../../schemas.ts';
import { type Done, undoably } from '../../undo.ts';
import type { MemoryRecord } from '../../views.ts';
import { destination, inOrder, scopeOf } from './scope.ts';

const MOST_WORDS = 12;
/** The log is searched for every time that a memory was weighed, and most such times it was withheld. */
const WEIGHINGS = 2000;
const SHOWN_INJECTIONS = 50;

export async function browse(
  call: Call,
  { query, all, status, type, limit, offset, ...rest }: Checked<'browse'>,
): Promise<{ total: number; memories: MemoryRecord[] }> {
  const { store } = call.runtime;
  const words = query.split(/[\s\0]+/).filter(Boolean);
  const filter = {
    ...rest,
    projects: await scopeOf(call, all),
    statuses: status && [status],
    types: type && [type],
    // Past so many words, the rest are matched as one phrase.
    words: [...words.slice(0, MOST_WORDS), words.slice(MOST_WORDS).join(' ')].filter(Boolean),
  };
  const { total, ids } = await memoryPage(store.access, filter, { limit, offset });
  return { total, memories: await presentMemories(store, await inOrder(store, ids)) };
}

export interface Trace {
  /** The memories that it is linked to, and the one that replaced it. */
  linked: MemoryRecord[];
  /** When it was given to the model, latest first. */
  injections: (Pick<Injection, 'session' | 'moment' | 'prompt'> & { at: string; reason: string })[];
}

export async function trace(call: Call, input: Checked<'trace'>): Promise<Trace> {
  const { store } = call.runtime;
  const { id, superseded_by } = await findMemory(call, input.id);
  const others = (await store.relations.linksOf([id])).map(({ other }) => other);
  const weighed = await store.injections.list({ item: id, limit: WEIGHINGS });
  return {
    linked: await presentMemories(store, await store.memories.byIds([...others, superseded_by ?? ''])),
    injections: weighed
      .flatMap(({ session, moment, prompt, at, items }) => {
        const item = items.find((item) => item.id === id && item.given);
        return item ? [{ session, moment, prompt, at: iso(at), reason: item.reason }] : [];
      })
      .slice(0, SHOWN_INJECTIONS),
  };
}

/** Whole ids, once each. One that is unknown stops the whole request. */
async function idsOf(call: Call, ids: string[]): Promise<string[]> {
  const found = await Promise.all(ids.map((id) => findMemory(call, id)));
  return [...new Set(found.map(({ id }) => id))];
}

export async function mark(call: Call, input: Checked<'mark'>): Promise<Done> {
  const ids = await idsOf(call, input.ids);
  return undoably(call, async (context) => {
    for (const id of ids) {
      // Read in turn, since restoring one may have replaced the next.
      const memory = await context.store.memories.get(id);
      if (!memory) continue;
      if (input.as === 'active') {
        if (memory.status !== 'active') await restore(context, memory);
      } else if (input.as === 'archived') {
        // An archived pitfall can be revived, so what was replaced or withdrawn stays so.
        if (memory.status === 'active') await change(context, memory, 'archived', { status: 'archived' });
      } else if (memory.pinned !== (input.as === 'pinned'))
        await change(context, memory, 'edited', { pinned: !memory.pinned });
    }
    return [];
  });
}

export async function move(call: Call, input: Checked<'move'>): Promise<Done> {
  const ids = await idsOf(call, input.ids);
  const project = await destination(call, input.to);
  return undoably(call, async (context) => {
    const { store } = context;
    const moving = (await store.memories.byIds(ids)).filter((memory) => memory.project !== project);
    const parted = await pairsPartedBy(store, moving);
    for (const memory of moving)
      await change(context, memory, 'edited', { project, package: null, anchors: null, outdated: null });
    return parted;
  });
}

/** Forgets several memories at the cost of one, which is the rewriting of the file. */
export async function forgetMany(call: Call, input: Checked<'forgetMany'>): Promise<Forgotten> {
  const { runtime, background } = call;
  // What is still waiting in a transcript would else be stored after the forgetting.
  while (await background.ingest());
  const ids = await idsOf(call, input.ids);
  const forgotten = await runtime.inTurn(() =>
    runtime.withModels('prompt', async (context) => {
      const traces = [];
      for (const memory of await context.store.memories.byIds(ids))
        traces.push(await tracesOfMemory(context.store, memory));
      const once = <T extends Pick<Memory, 'id'>>(rows: T[]): T[] =>
        [...Map.groupBy(rows, ({ id }) => id).values()].map(([row]) => row!);
      const memories = once(traces.flatMap((each) => each.memories));
      const turns = once(traces.flatMap((each) => each.turns));
      return input.dryRun ? { memories: memories.length, turns: turns.length } : erase(context, { memories, turns });
    }),
  );
  background.wake();
  return forgotten;
}
