// The queries of export and import: whole tables a page at a time, and rows that are put back as they were.
import { sql } from 'kysely';
import type { Conflict, Session } from '../records.ts';
import type { Access } from './backend.ts';
import type { Store } from './store.ts';

export interface Slice {
  /** Unset is every project. */
  projects: string[] | undefined;
  /** The last key of the page before. */
  after: string | undefined;
  limit: number;
}

export interface Mark {
  mark: string;
  at: number;
}

/** The keys and projects of turns or memories, in the order in which they were stored. */
export function keysAfter(
  { db, owner, backend }: Access,
  table: 'turns' | 'memories',
  { projects, after, limit }: Slice,
): Promise<{ n: number; project: string }[]> {
  // Concatenation hides the owner from the planner, which would else sort all of the owner's rows for each page.
  let query = db
    .selectFrom(table)
    .select(['n', 'project'])
    .where(sql`owner || ''`, '=', owner)
    .where('n', '>', Number(after ?? 0));
  if (projects) query = query.where(backend.isIn('project', projects));
  return query.orderBy('n').limit(limit).execute();
}

/** Sessions by id, less those that hold nothing and exclude nothing. */
export async function sessionsAfter(store: Store, { projects, after = '', limit }: Slice): Promise<Session[]> {
  const { db, owner, backend } = store.access;
  let query = db
    .selectFrom('sessions')
    .select('id')
    .where('owner', '=', owner)
    .where('id', '>', after)
    .where((eb) => eb.or([eb('turn_count', '>', 0), eb('mode', '=', 'excluded')]));
  if (projects) query = query.where(backend.isIn('project', projects));
  const rows = await query.orderBy('id').limit(limit).execute();
  return (await Promise.all(rows.map(({ id }) => store.sessions.get(id)))).flatMap((session) => session ?? []);
}

export async function stateAfter(
  { db, owner }: Access,
  starts: readonly string[],
  { after = '', limit }: Slice,
): Promise<{ name: string; value: string }[]> {
  const rows = await db
    .selectFrom('state')
    .select(['name', 'value'])
    .where('owner', '=', owner)
    .where('name', '>', after)
    .where((eb) => eb.or(starts.map((start) => eb('name', 'like', `${start}%`))))
    .orderBy('name')
    .limit(limit)
    .execute();
  return rows.map(({ name, value }) => ({ name, value: JSON.parse(value) }));
}

/** The hashes of what was forgotten. */
export function marksAfter({ db, owner }: Access, { after = '', limit }: Slice): Promise<Mark[]> {
  return db
    .selectFrom('tombstones')
    .select(['mark', 'at'])
    .where('owner', '=', owner)
    .where('mark', '>', after)
    .orderBy('mark')
    .limit(limit)
    .execute();
}

export async function addMarks({ db, owner }: Access, marks: Mark[]): Promise<void> {
  if (!marks.length) return;
  await db
    .insertInto('tombstones')
    .values(marks.map(({ mark, at }) => ({ owner, mark, at })))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

/** The conflicts that these memories are in, on either side and whatever their status. */
export function conflictsOf({ db, owner, backend }: Access, ids: string[]): Promise<Omit<Conflict, 'project'>[]> {
  const side = (column: string) =>
    db
      .selectFrom('conflicts')
      .select(['memory', 'other', 'at'])
      .where('owner', '=', owner)
      .where(backend.isIn(column, ids));
  return side('memory').union(side('other')).orderBy('memory').orderBy('other').execute();
}
