// The queries behind undo. A transaction holds its owner's lock, so the changes that it makes are a run of keys.
import type { Access } from './backend.ts';

export async function lastChangeKey({ db }: Access): Promise<number> {
  const row = await db.selectFrom('changes').select('n').orderBy('n', 'desc').limit(1).executeTakeFirst();
  return Number(row?.n ?? 0);
}

/** The changes with `after < n <= last`. */
export async function changesBetween(
  { db, owner }: Access,
  after: number,
  last: number,
): Promise<{ n: number; memory: string }[]> {
  const rows = await db
    .selectFrom('changes')
    .select(['n', 'memory', 'owner'])
    .where('n', '>', after)
    .where('n', '<=', last)
    .execute();
  // Asked for the owner, the planner would walk all of the owner's rows.
  return rows.filter((row) => row.owner === owner);
}

export async function dropChange({ db, owner }: Access, n: number): Promise<void> {
  await db.deleteFrom('changes').where('n', '=', n).where('owner', '=', owner).execute();
}
