// What a person pages through: memories by their words, and sessions with what they were given.
import { sql } from 'kysely';
import type { Access } from './backend.ts';
import { contains } from './tables/conditions.ts';
import { type MemoryFilter, selectMemories } from './tables/memories.ts';

export interface Window {
  limit: number;
  offset: number;
}

export interface Browsing
  extends Pick<MemoryFilter, 'projects' | 'statuses' | 'types' | 'tag' | 'since' | 'until' | 'pinned' | 'outdated'> {
  /** Each is part of the content or of a tag, or the start of the id. */
  words?: string[];
  belowConfidence?: number;
}

const ID_START = /^#?([\da-f]{6}[\da-f-]*)$/;

function matching(access: Access, filter: Browsing) {
  let query = selectMemories(access, filter);
  if (filter.belowConfidence) query = query.where('confidence', '<', filter.belowConfidence);
  for (const word of filter.words ?? []) {
    const id = ID_START.exec(word)?.[1];
    query = query.where((eb) =>
      eb.or([
        contains('content', word),
        // Tags are stored as JSON, whose own punctuation is in every row.
        ...(/["[\],]/.test(word) ? [] : [contains('tags', word)]),
        ...(id ? [eb('id', 'like', `${id}%`)] : []),
      ]),
    );
  }
  return query;
}

/** One page of ids, latest first, and how many match in all. Only keys are sorted, so a late page costs little more. */
export async function memoryPage(
  access: Access,
  filter: Browsing,
  { limit, offset }: Window,
): Promise<{ total: number; ids: string[] }> {
  const rows = await matching(access, filter)
    .select(['n', sql<number>`count(*) over ()`.as('total')])
    .orderBy('stated_at', 'desc')
    .orderBy('n', 'desc')
    .limit(limit)
    .offset(offset)
    .execute();
  if (!rows.length)
    return { total: offset && (await memoryPage(access, filter, { limit: 1, offset: 0 })).total, ids: [] };
  const keys = rows.map(({ n }) => n);
  const found = await access.db
    .selectFrom('memories')
    .select(['n', 'id'])
    .where(access.backend.isIn('n', keys))
    .execute();
  const ids = new Map(found.map(({ n, id }) => [n, id]));
  return { total: Number(rows[0]!.total), ids: keys.flatMap((n) => ids.get(n) ?? []) };
}

export interface SessionRow {
  id: string;
  project: string;
  at: number;
  turns: number;
  /** Tokens injected, as far back as the log goes. */
  tokens: number;
}

/** Sessions that have turns or entries in the log, latest first. A session is in the log before it has a turn. */
export async function sessionPage(
  { db, owner, backend }: Access,
  projects: string[] | undefined,
  { limit, offset }: Window,
): Promise<{ total: number; rows: SessionRow[] }> {
  const own = sql`owner = ${owner} and ${projects ? backend.isIn('project', projects) : sql`1 = 1`}`;
  const { rows } = await sql<SessionRow & { total: number }>`
    select id, min(project) as project, max(at) as at, sum(turns) as turns, sum(tokens) as tokens,
      count(*) over () as total
    from (select id, project, last_at as at, turn_count as turns, 0 as tokens from sessions
            where ${own} and turn_count > 0
          union all
          select session, project, at, 0, tokens from injections where ${own} and session <> '') as seen
    group by id order by max(at) desc, id limit ${limit} offset ${offset}`.execute(db);
  return {
    total: Number(rows[0]?.total ?? 0),
    rows: rows.map(({ id, project, at, turns, tokens }) => ({
      id,
      project,
      at: Number(at),
      turns: Number(turns),
      tokens: Number(tokens),
    })),
  };
}

export async function firstLoggedPrompt({ db, owner }: Access, session: string): Promise<string | null> {
  const row = await db
    .selectFrom('injections')
    .select('prompt')
    .where('owner', '=', owner)
    .where('session', '=', session)
    .where('prompt', 'is not', null)
    .orderBy('n')
    .limit(1)
    .executeTakeFirst();
  return row?.prompt ?? null;
}
