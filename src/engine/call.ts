import type { Place } from '../projects/resolver.ts';
import { GLOBAL, type Memory, type Turn, UNFILED } from '../records.ts';
import { StetError } from '../system/errors.ts';
import type { Background } from './background.ts';
import { type Caller, storesNothing } from './caller.ts';
import type { Progress, Runtime } from './runtime.ts';

/** One request, as an operation sees it. */
export interface Call {
  runtime: Runtime;
  background: Background;
  caller: Caller;
  onProgress(progress: Progress): void;
}

const SHORTEST_PREFIX = 4;

/** The caller's project. With `create`, a name that is new makes one. */
export async function placeOf({ runtime: { store, resolver }, caller }: Call, create = false): Promise<Place> {
  if (caller.project) return resolver.named(store, caller.project, create);
  return caller.folder ? resolver.ofFolder(store, caller.folder) : { project: UNFILED, root: null, excluded: false };
}

/** What a search from the caller's project covers. */
export async function projectsInView(call: Call, all = false): Promise<string[]> {
  const { project } = await placeOf(call);
  const others = all ? (await call.runtime.store.projects.list()).map(({ id }) => id) : [];
  return [...new Set([project, GLOBAL, UNFILED, ...others])];
}

export async function assertMayWrite({ caller, runtime }: Call): Promise<void> {
  if (storesNothing(caller))
    throw new StetError('invalid', `Nothing was changed: STET_MODE is ${caller.mode} in this session.`);
  if (caller.session && (await runtime.store.sessions.get(caller.session))?.mode === 'excluded') {
    throw new StetError('invalid', 'Nothing was changed: this session is excluded from memory.');
  }
}

function theOne<T extends { id: string }>(matches: T[], id: string): T | undefined {
  const exact = matches.find((match) => match.id === id);
  if (exact || !matches.length) return exact;
  if (matches.length === 1 && id.length >= SHORTEST_PREFIX) return matches[0];
  throw new StetError('invalid', `"${id}" is too short to tell one id from another. Give more of it.`);
}

/** The memory or the turn with an id, which may be shortened. */
export async function findItem({ runtime: { store } }: Call, id: string): Promise<{ memory?: Memory; turn?: Turn }> {
  const memory = theOne(await store.memories.byIdPrefix(id), id);
  return memory ? { memory } : { turn: theOne(await store.turns.byIdPrefix(id), id) };
}

/** The model may change only what its own project would show it. */
export async function isInReach(call: Call, { project }: { project: string }): Promise<boolean> {
  return !call.caller.isModel || (await projectsInView(call)).includes(project);
}

export async function findMemory(call: Call, id: string): Promise<Memory> {
  const { memory } = await findItem(call, id);
  if (memory && (await isInReach(call, memory))) return memory;
  throw new StetError('not-found', `There is no memory "${id}"${call.caller.isModel ? ' in this project' : ''}.`);
}

export async function findSession({ runtime: { store } }: Call, id: string): Promise<string> {
  const session = theOne(await store.sessions.list({ idPrefix: id, limit: 2 }), id) ?? (await store.sessions.get(id));
  if (session) return session.id;
  throw new StetError('not-found', `There is no session "${id}".`);
}
