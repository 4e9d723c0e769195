import { sql } from 'kysely';
import { termsOf } from '../../language/terms.ts';
import type { Turn } from '../../records.ts';
import type { Access } from '../backend.ts';
import { codec } from '../schema.ts';
import { contains } from './conditions.ts';
import { SearchIndex } from './search-index.ts';

export interface TurnFilter {
  projects?: string[];
  sessions?: string[];
  since?: number;
  until?: number;
  /** Text that the turn holds, in any letter case. */
  containing?: string;
}

const TURN = codec<Turn>(['spans'], ['quotable']);
const COLUMNS = [
  'n',
  'id',
  'project',
  'session',
  'seq',
  'exchange',
  'role',
  'content',
  'spans',
  'at',
  'quotable',
] as const;

export class Turns {
  readonly #access: Access;
  readonly #index: SearchIndex;

  constructor(access: Access) {
    this.#access = access;
    this.#index = new SearchIndex(access);
  }

  #select({ projects, sessions, since, until, containing }: TurnFilter = {}) {
    const { db, owner, backend } = this.#access;
    let query = db.selectFrom('turns').where('owner', '=', owner);
    if (projects) query = query.where(backend.isIn('project', projects));
    if (sessions) query = query.where(backend.isIn('session', sessions));
    if (since !== undefined) query = query.where('at', '>=', since);
    if (until !== undefined) query = query.where('at', '<', until);
    return containing ? query.where(contains('content', containing)) : query;
  }

  /** Adds turns whose ids are new, and indexes them by keyword. Call it in a transaction. */
  async insert(turns: Omit<Turn, 'n'>[]): Promise<void> {
    const { db, owner } = this.#access;
    if (!turns.length) return;
    const rows = turns.map((turn) => TURN.encode({ ...turn, owner } as Partial<Turn>));
    const keys = new Map(
      (await db.insertInto('turns').values(rows).returning(['id', 'n']).execute()).map(({ id, n }) => [id, n]),
    );
    await this.index(turns.map(({ id, project, content }) => ({ n: keys.get(id)!, project, content })));
  }

  async index(turns: Pick<Turn, 'n' | 'project' | 'content'>[]): Promise<void> {
    for (const [project, group] of Map.groupBy(turns, (turn) => turn.project)) {
      await this.#index.add(
        'turn',
        project,
        group.map(({ n, content }) => ({ n, terms: termsOf(content) })),
      );
    }
  }

  /** The turns with these keys that lie in these projects. */
  async byKeys(keys: number[], projects: string[]): Promise<Turn[]> {
    const { db, owner, backend } = this.#access;
    // Concatenation hides the owner from the planner, which would else walk all of the owner's rows.
    const query = db
      .selectFrom('turns')
      .select(COLUMNS)
      .where(backend.isIn('n', keys))
      .where(sql`owner || ''`, '=', owner);
    return (await query.execute()).filter((row) => projects.includes(row.project)).map(TURN.decode);
  }

  async byIds(ids: string[]): Promise<Turn[]> {
    return (await this.#select().select(COLUMNS).where(this.#access.backend.isIn('id', ids)).execute()).map(
      TURN.decode,
    );
  }

  async byIdPrefix(prefix: string): Promise<Turn[]> {
    const query = this.#select().select(COLUMNS).where('id', '>=', prefix).where('id', '<', `${prefix}z`).limit(2);
    return (await query.execute()).map(TURN.decode);
  }

  /** A session's turns with `from <= seq < to`, in order. */
  async range(session: string, from: number, to: number): Promise<Turn[]> {
    const query = this.#select()
      .select(COLUMNS)
      .where('session', '=', session)
      .where('seq', '>=', from)
      .where('seq', '<', to);
    return (await query.orderBy('seq').execute()).map(TURN.decode);
  }

  /** The turns of these exchanges of a session, in order. */
  async exchanges(session: string, exchanges: number[]): Promise<Turn[]> {
    const query = this.#select()
      .select(COLUMNS)
      .where('session', '=', session)
      .where('seq', '>=', Math.min(...exchanges));
    return (await query.where(this.#access.backend.isIn('exchange', exchanges)).orderBy('seq').execute()).map(
      TURN.decode,
    );
  }

  async last(session: string): Promise<Turn | undefined> {
    const row = await this.#select()
      .select(COLUMNS)
      .where('session', '=', session)
      .orderBy('seq', 'desc')
      .limit(1)
      .executeTakeFirst();
    return row && TURN.decode(row);
  }

  async keys(filter: TurnFilter): Promise<number[]> {
    return (await this.#select(filter).select('n').execute()).map(({ n }) => n);
  }

  async list(filter: TurnFilter): Promise<Turn[]> {
    return (await this.#select(filter).select(COLUMNS).orderBy('n').execute()).map(TURN.decode);
  }

  /** The times of the first and the last turn of a project. */
  async span(project: string): Promise<[number, number] | undefined> {
    const edge = (order: 'asc' | 'desc') =>
      this.#select().select('at').where('project', '=', project).orderBy('at', order).limit(1).executeTakeFirst();
    const [first, last] = [await edge('asc'), await edge('desc')];
    return first && last && [first.at, last.at];
  }

  /** How many prompts there are, and how long all turns are together. */
  async volume(): Promise<{ exchanges: number; characters: number }> {
    const row = await this.#select()
      .select([
        sql<number>`sum(case when role = 'user' then 1 else 0 end)`.as('exchanges'),
        sql<number>`sum(length(content))`.as('characters'),
      ])
      .executeTakeFirstOrThrow();
    return { exchanges: Number(row.exchanges), characters: Number(row.characters) };
  }

  async rename(turn: Turn, id: string): Promise<void> {
    const { db, owner } = this.#access;
    await db.updateTable('turns').set({ id }).where('owner', '=', owner).where('id', '=', turn.id).execute();
  }

  async remove(turns: Turn[]): Promise<void> {
    const { db, owner, backend } = this.#access;
    for (const [project, group] of Map.groupBy(turns, (turn) => turn.project)) {
      await this.#index.remove(
        'turn',
        project,
        group.map(({ n }) => n),
      );
      await db
        .deleteFrom('turns')
        .where('owner', '=', owner)
        .where(
          backend.isIn(
            'id',
            group.map(({ id }) => id),
          ),
        )
        .execute();
    }
  }
}
