import { GLOBAL, type Memory, UNFILED } from '../../../records.ts';
import type { Store } from '../../../store/store.ts';
import { StetError } from '../../../system/errors.ts';
import { type Call, placeOf } from '../../call.ts';

/** The caller's project with the global memories that it is given too, or with `all` no limit. */
export async function scopeOf(call: Call, all: boolean | undefined): Promise<string[] | undefined> {
  if (all) return undefined;
  const { project } = await placeOf(call);
  return call.caller.project && project === UNFILED ? [UNFILED] : [...new Set([project, GLOBAL])];
}

/** The project that something is to be moved into. */
export async function destination(
  { runtime: { store, resolver } }: Call,
  name: string,
  create = false,
): Promise<string> {
  const { project, excluded } = await resolver.named(store, name, create);
  if (excluded) throw new StetError('invalid', `Nothing was moved: "${name}" is excluded from memory.`);
  return project;
}

export async function inOrder(store: Store, ids: string[]): Promise<Memory[]> {
  const found = new Map((await store.memories.byIds(ids)).map((memory) => [memory.id, memory]));
  return ids.flatMap((id) => found.get(id) ?? []);
}
