import { type Expression, type SqlBool, sql } from 'kysely';
import type { Session } from '../../records.ts';
import type { Access } from '../backend.ts';
import { codec, type Source } from '../schema.ts';

export type NewSession = Pick<Session, 'id' | 'project' | 'client' | 'mode' | 'folder' | 'started_at'>;

/** Background work that goes through a session's turns in order. */
export type Task = { name: 'judge' | 'read' } | { name: 'embed'; model: string };

export interface SessionFilter {
  project?: string;
  idPrefix?: string;
  /** A person was there. */
  attended?: boolean;
  limit?: number;
}

const SESSION = codec<Session>(['files'], ['read_in_part']);
const SOURCE = codec<Source>(['open_commands'], ['pending']);

function turnsLeft(task: Task): Expression<number> {
  if (task.name === 'embed')
    return sql`case when embedded_by = ${task.model} then turn_count - embedded else turn_count end`;
  return task.name === 'judge' ? sql`turn_count - judged` : sql`readable - read`;
}

function isBehind(task: Task): Expression<SqlBool> {
  return task.name === 'judge' ? sql`judged < turn_count` : sql`${turnsLeft(task)} > 0`;
}

/** Sessions, and the transcript files that they are read from. */
export class Sessions {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  #select() {
    return this.#access.db.selectFrom('sessions').where('owner', '=', this.#access.owner);
  }

  async get(id: string): Promise<Session | undefined> {
    const row = await this.#select().selectAll().where('id', '=', id).executeTakeFirst();
    return row && SESSION.decode(row);
  }

  /** The stored session, which is added first if it is new. */
  async ensure(session: NewSession): Promise<Session> {
    const { db, owner } = this.#access;
    const known = await this.get(session.id);
    if (known) return known;
    const progress = { turn_count: 0, embedded: 0, embedded_by: '', judged: 0, read: 0, readable: 0, read_in_part: 0 };
    await db
      .insertInto('sessions')
      .values({ ...session, ...progress, owner, last_at: session.started_at, files: '[]' })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    return (await this.get(session.id))!;
  }

  async update(id: string, fields: Partial<Session>): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .updateTable('sessions')
      .set(SESSION.encode(fields))
      .where('owner', '=', owner)
      .where('id', '=', id)
      .execute();
  }

  /** Sessions that have turns, latest first. */
  async list({ project, idPrefix, attended, limit }: SessionFilter = {}): Promise<Session[]> {
    let query = this.#select().selectAll().where('turn_count', '>', 0).orderBy('last_at', 'desc');
    if (project !== undefined) query = query.where('project', '=', project);
    if (attended) query = query.where('mode', '<>', 'headless');
    if (idPrefix) query = query.where(sql`substr(id, 1, ${sql.lit(idPrefix.length)})`, '=', idPrefix);
    return (await (limit ? query.limit(limit) : query).execute()).map(SESSION.decode);
  }

  /** Sessions with turns that `task` has not reached, oldest first unless `latestFirst`. */
  async behind(task: Task, limit: number, latestFirst = false): Promise<Session[]> {
    const query = this.#select().selectAll().where(isBehind(task)).limit(limit);
    return (await query.orderBy('started_at', latestFirst ? 'desc' : 'asc').execute()).map(SESSION.decode);
  }

  /** How many turns `task` has not reached. */
  async backlog(task: Task): Promise<number> {
    const row = await this.#select()
      .select(sql<number>`sum(${turnsLeft(task)})`.as('turns'))
      .where(isBehind(task))
      .executeTakeFirst();
    return Number(row?.turns ?? 0);
  }

  async source(path: string): Promise<Source> {
    const { db, owner } = this.#access;
    const row = await db
      .selectFrom('sources')
      .selectAll()
      .where('owner', '=', owner)
      .where('path', '=', path)
      .executeTakeFirst();
    return row
      ? SOURCE.decode(row)
      : { path, session: null, read_bytes: 0, pending: false, skipped: 0, open_commands: [] };
  }

  async saveSource(source: Source): Promise<void> {
    const { db, owner } = this.#access;
    const row = SOURCE.encode({ ...source, owner } as Source);
    await db
      .insertInto('sources')
      .values(row)
      .onConflict((conflict) => conflict.columns(['owner', 'path']).doUpdateSet(row))
      .execute();
  }

  /** Notes that a transcript may have grown, or that it has been read to its end. */
  async setPending(path: string, session: string | null, pending: boolean): Promise<void> {
    const { db, owner } = this.#access;
    const fields = { pending: Number(pending), ...(session && { session }) };
    await db
      .insertInto('sources')
      .values({ owner, path, read_bytes: 0, skipped: 0, open_commands: '[]', ...fields })
      .onConflict((conflict) => conflict.columns(['owner', 'path']).doUpdateSet(fields))
      .execute();
  }

  async pendingSources(): Promise<Source[]> {
    const { db, owner } = this.#access;
    return (
      await db.selectFrom('sources').selectAll().where('owner', '=', owner).where('pending', '=', sql.lit(1)).execute()
    ).map(SOURCE.decode);
  }

  /** How many transcript lines could not be read, in all. */
  async skippedLines(): Promise<number> {
    const { db, owner } = this.#access;
    const row = await db
      .selectFrom('sources')
      .select(sql<number>`sum(skipped)`.as('lines'))
      .where('owner', '=', owner)
      .executeTakeFirst();
    return Number(row?.lines ?? 0);
  }
}
