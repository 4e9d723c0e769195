import { existsSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { goneFrom, Repository } from '../capture/anchors.ts';
import { change } from '../capture/reconcile/history.ts';
import type { Context } from '../context.ts';
import { freshness } from '../recall/decay.ts';
import type { Memory } from '../records.ts';
import type { Store } from '../store/store.ts';
import type { MemoryFilter } from '../store/tables/memories.ts';
import { DAY_MS } from '../store/tables/projects.ts';
import { DECAY } from '../tuning.ts';
import type { Runtime } from './runtime.ts';

const PAGE = 200;

/** A project's active memories a page at a time, with room for prompts in between. */
async function* activeIn(store: Store, project: string, filter: MemoryFilter = {}): AsyncGenerator<Memory> {
  const keys = await store.memories.keys({ ...filter, projects: [project], statuses: ['active'] });
  for (let from = 0; from < keys.length; from += PAGE) {
    yield* await store.memories.byKeys(keys.slice(from, from + PAGE), [project]);
    await setImmediate();
  }
}

/** Looks in the repository for what new memories name and, with `all`, marks every memory whose anchor has gone. */
export async function checkAgainstRepository(store: Store, project: string, root: string, all: boolean): Promise<void> {
  let repository: Repository | undefined;
  for await (const memory of activeIn(store, project, all ? {} : { unanchored: true })) {
    if (!memory.anchors) repository ??= await Repository.at(root);
    const anchors = memory.anchors ?? repository!.anchorsOf(memory.content, root);
    const outdated = goneFrom(root, { anchors });
    if (memory.anchors && outdated === memory.outdated) continue;
    await store.transaction(async (tx) => {
      if ((await tx.memories.get(memory.id))?.content === memory.content)
        await tx.memories.update(memory, { anchors, outdated });
    });
  }
}

export async function archiveCold(context: Context, project: string): Promise<void> {
  const days = await context.store.projects.activeDays(project);
  for await (const memory of activeIn(context.store, project, { pinned: false })) {
    if (memory.status === 'active' && freshness(memory, days, context.settings) < DECAY.archiveBelow)
      await change(context, memory, 'archived', { status: 'archived' });
  }
}

/** Ages every project and checks it against its repository. Unless `now`, it does so once a day, and backs up. */
export async function upkeep(runtime: Runtime, now: boolean): Promise<void> {
  const { store, resolver } = runtime;
  const { backend } = store.access;
  // Never while someone waits, and a backup that fails does not hold up the rest.
  if (!now)
    await backend.backups?.keepUp(runtime.now()).catch((error) => runtime.onFault('backup', backend.explain(error)));
  if (!now && runtime.now() - ((await store.state.get<number>('upkeep')) ?? 0) < DAY_MS) return;
  await store.state.set('upkeep', runtime.now());
  await store.injections.dropBefore(runtime.now() - DECAY.logDays * DAY_MS);
  for (const { id, folders, memories } of await store.projects.list()) {
    if (!memories) continue;
    await runtime.inTurn(() => archiveCold(runtime.plain(false), id));
    const folder = folders.sort((a, b) => a.length - b.length).find(existsSync);
    const place = folder ? await resolver.ofFolder(store, folder) : undefined;
    if (place?.root && place.project === id) await checkAgainstRepository(store, id, place.root, true);
  }
}
