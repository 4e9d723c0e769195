// Counts and sums for the overview.
import { sql } from 'kysely';
import type { MemoryType, Status } from '../records.ts';
import type { Access } from './backend.ts';

/** Every time zone's day starts on a quarter of an hour, so sums by quarter add up to local days. */
const QUARTER_MS = 900_000;

const quarterOf = (column: string) => sql<number>`${sql.ref(column)} / ${sql.lit(QUARTER_MS)}`.as('quarter');
const rowCount = sql<number>`count(*)`.as('count');

function within({ db, owner, backend }: Access, table: 'memories' | 'injections', projects: string[] | undefined) {
  const query = db.selectFrom(table).where('owner', '=', owner);
  return projects ? query.where(backend.isIn('project', projects)) : query;
}

export interface Tally {
  project: string;
  status: Status;
  type: MemoryType;
  count: number;
}

export async function tallies(access: Access, projects?: string[]): Promise<Tally[]> {
  const groups = ['project', 'status', 'pinned', 'type'] as const;
  const rows = await within(access, 'memories', projects)
    .select([...groups, rowCount])
    // In the order of an index, which spares a sort of every row.
    .groupBy(groups)
    .execute();
  return rows.map(({ project, status, type, count }) => ({ project, status, type, count: Number(count) }));
}

export async function savedSince(
  access: Access,
  projects: string[] | undefined,
  since: number,
): Promise<{ at: number; count: number }[]> {
  const rows = await within(access, 'memories', projects)
    .select([quarterOf('created_at'), rowCount])
    .where('created_at', '>=', since)
    .groupBy('quarter')
    .execute();
  return rows.map(({ quarter, count }) => ({ at: Number(quarter) * QUARTER_MS, count: Number(count) }));
}

export async function injectedSince(
  access: Access,
  projects: string[] | undefined,
  since: number,
): Promise<{ at: number; tokens: number; prompts: number; answered: number }[]> {
  const isPrompt = sql`moment in ('prompt', 'resume')`;
  const rows = await within(access, 'injections', projects)
    .select([
      quarterOf('at'),
      sql<number>`sum(tokens)`.as('tokens'),
      sql<number>`sum(case when ${isPrompt} then 1 else 0 end)`.as('prompts'),
      sql<number>`sum(case when ${isPrompt} and tokens > 0 then 1 else 0 end)`.as('answered'),
    ])
    .where('at', '>=', since)
    .groupBy('quarter')
    .execute();
  return rows.map(({ quarter, tokens, prompts, answered }) => ({
    at: Number(quarter) * QUARTER_MS,
    tokens: Number(tokens),
    prompts: Number(prompts),
    answered: Number(answered),
  }));
}
