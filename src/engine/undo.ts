import { randomUUID } from 'node:crypto';
import type { Context } from '../context.ts';
import { survivorOf } from '../projects/resolver.ts';
import type { Conflict } from '../records.ts';
import { changesBetween, dropChange, lastChangeKey } from '../store/rewinding.ts';
import type { Store } from '../store/store.ts';
import { StetError } from '../system/errors.ts';
import { assertMayWrite, type Call } from './call.ts';
import { presentMemories } from './present.ts';
import type { Checked } from './schemas.ts';
import type { MemoryRecord } from './views.ts';

/** One thing that the person did. It holds keys alone, so that no forgotten text survives in it. */
interface Step {
  id: string;
  after: number;
  last: number;
  /** The pairs that it took out of review. */
  conflicts: Conflict[];
}

export interface Done {
  /** How many memories changed. */
  changed: number;
  /** What to give `undo`, or null if nothing happened. */
  step: string | null;
}

const KEPT_STEPS = 50;
const stepsIn = async (store: Store): Promise<Step[]> => (await store.state.get<Step[]>('undo')) ?? [];

/** Does `work` in one transaction, as one step that can be taken back. `work` returns the pairs to take out of review. */
export async function undoably(call: Call, work: (context: Context) => Promise<Conflict[]>): Promise<Done> {
  const { runtime, background } = call;
  await assertMayWrite(call);
  const done = await runtime.inTurn(() =>
    runtime.store.transaction(async (store) => {
      const after = await lastChangeKey(store.access);
      const conflicts = await work({ ...runtime.plain(), store });
      for (const { memory, other } of conflicts) await store.relations.removeConflict(memory, other);
      const step = { id: randomUUID(), after, last: await lastChangeKey(store.access), conflicts };
      const changed = new Set((await changesBetween(store.access, after, step.last)).map(({ memory }) => memory)).size;
      if (!changed && !conflicts.length) return { changed, step: null };
      await store.state.set('undo', [...(await stepsIn(store)), step].slice(-KEPT_STEPS));
      return { changed, step: step.id };
    }),
  );
  background.wake();
  return done;
}

/** Takes back a step, or else the latest. It refuses if that would undo a later change too. */
export async function undo(call: Call, input: Checked<'undo'>): Promise<{ memories: MemoryRecord[] }> {
  const { runtime, background } = call;
  await assertMayWrite(call);
  const memories = await runtime.inTurn(() =>
    runtime.store.transaction(async (store) => {
      const steps = await stepsIn(store);
      const step = input.step ? steps.find(({ id }) => id === input.step) : steps.at(-1);
      if (!step) throw new StetError('not-found', 'There is nothing to undo.');
      const ids = (await changesBetween(store.access, step.after, step.last)).map(({ memory }) => memory);
      const changes = (await store.changes.of(ids)).filter(({ n }) => n > step.after);
      if (changes.some(({ n }) => n > step.last))
        throw new StetError(
          'invalid',
          'Nothing was undone: that memory has changed since. Edit or restore it instead.',
        );
      for (const { n, memory, before } of changes.reverse()) {
        const fields = { ...before, updated_at: runtime.now() };
        if (before.project) fields.project = await survivorOf(store, before.project);
        await store.memories.update((await store.memories.get(memory))!, fields);
        await dropChange(store.access, n);
      }
      for (const conflict of step.conflicts) {
        if ((await store.memories.byIds([conflict.memory, conflict.other])).length < 2) continue;
        await store.relations.addConflict(conflict);
        ids.push(conflict.memory, conflict.other);
      }
      await store.state.set(
        'undo',
        steps.filter((other) => other !== step),
      );
      return store.memories.byIds(ids);
    }),
  );
  background.wake();
  return { memories: await presentMemories(runtime.store, memories) };
}
