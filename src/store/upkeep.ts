// Work on whole projects and on the whole database.
import { sql } from 'kysely';
import type { Conflict, Memory } from '../records.ts';
import type { Kind } from './backend.ts';
import { Store } from './store.ts';

const PAGE = 2000;
const BY_PROJECT = [
  'sessions',
  'turns',
  'memories',
  'evidence',
  'links',
  'changes',
  'conflicts',
  'injections',
  'given',
  'folders',
] as const;

async function eachPage(keys: number[], work: (page: number[]) => Promise<void>): Promise<void> {
  for (let from = 0; from < keys.length; from += PAGE) await work(keys.slice(from, from + PAGE));
}

async function indexProject(store: Store, project: string, turns: number[], memories: number[]): Promise<void> {
  await eachPage(turns, async (page) => store.turns.index(await store.turns.byKeys(page, [project])));
  await eachPage(memories, async (page) => store.memories.index(await store.memories.byKeys(page, [project])));
}

async function keysIn(store: Store, project: string): Promise<[turns: number[], memories: number[]]> {
  return [await store.turns.keys({ projects: [project] }), await store.memories.keys({ projects: [project] })];
}

/** Moves everything of one project into another. Its vectors are made again in the background. */
export function mergeProjects(store: Store, from: string, into: string): Promise<void> {
  return store.transaction(async (tx) => {
    const { db, owner } = tx.access;
    const [turns, memories] = await keysIn(tx, from);
    await tx.index.remove('turn', from, turns);
    await tx.index.remove('memory', from, memories);
    const moved = { owner, project: from };
    await db
      .updateTable('sessions')
      .set({ embedded: 0 })
      .where((eb) => eb.and(moved))
      .execute();
    await db
      .updateTable('memories')
      .set({ embedding_model: null })
      .where((eb) => eb.and(moved))
      .execute();
    for (const table of BY_PROJECT)
      await db
        .updateTable(table)
        .set({ project: into })
        .where('owner', '=', owner)
        .where('project', '=', from)
        .execute();
    await sql`insert into active_days select owner, ${into}, day from active_days where owner = ${owner} and project = ${from} on conflict do nothing`.execute(
      db,
    );
    await db
      .deleteFrom('active_days')
      .where((eb) => eb.and(moved))
      .execute();
    await db.deleteFrom('projects').where('owner', '=', owner).where('id', '=', from).execute();
    await indexProject(tx, into, turns, memories);
  });
}

/** The conflicts that moving these memories would split. One of a pair is injected with the other, so none may span projects. */
export async function pairsPartedBy(store: Store, moving: Memory[]): Promise<Conflict[]> {
  const ids = new Set(moving.map(({ id }) => id));
  return (await store.relations.conflicts()).filter(({ memory, other }) => ids.has(memory) !== ids.has(other));
}

/** Moves some of a project's sessions into another, with their turns and the memories that they first stated. */
export function moveSessions(
  store: Store,
  sessions: string[],
  from: string,
  into: string,
): Promise<{ turns: number; memories: number }> {
  return store.transaction(async (tx) => {
    const { db, owner, backend } = tx.access;
    const turns = await tx.turns.keys({ projects: [from], sessions });
    await tx.index.remove('turn', from, turns);
    for (const table of ['turns', 'injections', 'given'] as const)
      await db
        .updateTable(table)
        .set({ project: into })
        .where('owner', '=', owner)
        .where('project', '=', from)
        .where(backend.isIn('session', sessions))
        .execute();
    await eachPage(turns, async (page) => {
      const moved = await tx.turns.byKeys(page, [into]);
      await tx.turns.index(moved);
      await tx.projects.markActive(
        into,
        moved.map(({ at }) => at),
      );
    });
    for (const session of sessions) await tx.sessions.update(session, { project: into, embedded: 0 });
    const wanted = new Set<string | null>(sessions);
    const memories = (await tx.memories.list({ projects: [from] })).filter((memory) =>
      wanted.has(memory.source_session),
    );
    for (const { memory, other } of await pairsPartedBy(tx, memories)) await tx.relations.removeConflict(memory, other);
    for (const memory of memories) await tx.memories.update(memory, { project: into });
    return { turns: turns.length, memories: memories.length };
  });
}

export async function dropState({ access: { db, owner } }: Store, name: string): Promise<void> {
  await db.deleteFrom('state').where('owner', '=', owner).where('name', '=', name).execute();
}

export async function dropFolder({ access: { db, owner } }: Store, path: string): Promise<void> {
  await db.deleteFrom('folders').where('owner', '=', owner).where('path', '=', path).execute();
}

/** Deletes what is left of sessions whose turns have gone. An excluded one keeps its bare row, which excludes it. */
export async function dropSessions(store: Store, sessions: string[]): Promise<void> {
  const { db, owner, backend } = store.access;
  for (const table of ['injections', 'given', 'sources'] as const) {
    await db.deleteFrom(table).where('owner', '=', owner).where(backend.isIn('session', sessions)).execute();
  }
  await db
    .deleteFrom('sessions')
    .where('owner', '=', owner)
    .where(backend.isIn('id', sessions))
    .where('mode', '<>', 'excluded')
    .execute();
}

/** Deletes what is left of a project whose turns and memories have gone. */
export async function dropProject(store: Store, project: string): Promise<void> {
  const { db, owner } = store.access;
  const sessions = await db
    .selectFrom('sessions')
    .select('id')
    .where('owner', '=', owner)
    .where('project', '=', project)
    .execute();
  await dropSessions(
    store,
    sessions.map(({ id }) => id),
  );
  for (const table of ['injections', 'given', 'active_days'] as const) {
    await db.deleteFrom(table).where('owner', '=', owner).where('project', '=', project).execute();
  }
}

export interface IndexHealth {
  kind: Kind;
  rows: number;
  withTerms: number;
  /** How many rows are recorded as embedded, and how many really have a vector. */
  embedded: number;
  withVectors: number;
}

/** Compares the indexes with the rows, for all owners. */
export async function indexHealth({ access: { db, backend } }: Store): Promise<IndexHealth[]> {
  const { rows } = await sql<Record<string, number>>`
    select (select count(*) from turns) as turn, (select count(*) from memories) as memory,
      (select count(*) from turns join sessions on sessions.owner = turns.owner and sessions.id = turns.session
        where seq < embedded) as turn_embedded,
      (select count(embedding_model) from memories) as memory_embedded`.execute(db);
  const health: IndexHealth[] = [];
  for (const kind of ['turn', 'memory'] as const) {
    const { terms, vectors } = await backend.index.coverage(db, kind).catch(() => ({ terms: -1, vectors: -1 }));
    health.push({
      kind,
      rows: Number(rows[0]![kind]),
      withTerms: terms,
      embedded: Number(rows[0]![`${kind}_embedded`]),
      withVectors: vectors,
    });
  }
  return health;
}

/** Builds the keyword index again from the rows, and queues every vector to be made again. For all owners. */
export function rebuildIndexes(store: Store): Promise<void> {
  return store.transaction(async ({ access }) => {
    const { db, backend } = access;
    await backend.index.reset(db);
    await db.deleteFrom('shelves').execute();
    await db.updateTable('sessions').set({ embedded: 0 }).execute();
    await db.updateTable('memories').set({ embedding_model: null }).execute();
    const shelves = db
      .selectFrom('turns')
      .select(['owner', 'project'])
      .union(db.selectFrom('memories').select(['owner', 'project']));
    for (const { owner, project } of await shelves.execute()) {
      const own = new Store({ ...access, owner });
      await indexProject(own, project, ...(await keysIn(own, project)));
    }
  });
}
