import { sql } from 'kysely';
import { type Injection, shortId } from '../../records.ts';
import type { Access } from '../backend.ts';
import { codec } from '../schema.ts';
import { contains } from './conditions.ts';

/** One of the model's contexts: a session's own (`''`), or that of one of its subagents. */
export interface Context {
  project: string;
  session: string;
  context: string;
}

export interface InjectionFilter {
  project?: string;
  session?: string;
  /** The id of a memory or a turn that was weighed. */
  item?: string;
  moments?: Injection['moment'][];
  limit: number;
}

const INJECTION = codec<Injection>(['items'], []);

/** What was put in front of the model and why, and what each context therefore holds. */
export class Injections {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  async log(injection: Omit<Injection, 'n'>): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .insertInto('injections')
      .values(INJECTION.encode({ ...injection, owner } as Partial<Injection>))
      .execute();
  }

  /** Latest first. */
  async list({ project, session, item, moments, limit }: InjectionFilter): Promise<Injection[]> {
    const { db, owner, backend } = this.#access;
    let query = db
      .selectFrom('injections')
      .select(['n', 'project', 'session', 'moment', 'prompt', 'need', 'items', 'tokens', 'at'])
      .where('owner', '=', owner);
    if (project) query = query.where('project', '=', project);
    if (session) query = query.where('session', '=', session);
    if (item) query = query.where(contains('items', JSON.stringify(item)));
    if (moments) query = query.where(backend.isIn('moment', moments));
    return (await query.orderBy('at', 'desc').orderBy('n', 'desc').limit(limit).execute()).map(INJECTION.decode);
  }

  /** The short ids that a context holds. */
  async given({ session, context }: Omit<Context, 'project'>): Promise<Set<string>> {
    const { db, owner } = this.#access;
    const rows = await db
      .selectFrom('given')
      .select('item')
      .where('owner', '=', owner)
      .where('session', '=', session)
      .where('context', '=', context)
      .execute();
    return new Set(rows.map(({ item }) => item));
  }

  /** The short ids that any of a session's contexts has ever held, and since when. */
  async everGiven(session: string): Promise<{ item: string; at: number }[]> {
    const { db, owner } = this.#access;
    return db
      .selectFrom('given')
      .select(['item', 'at'])
      .where('owner', '=', owner)
      .where('session', '=', session)
      .execute();
  }

  async give(context: Context, ids: string[], at: number): Promise<void> {
    const { db, owner } = this.#access;
    const rows = ids.map((id) => ({ ...context, owner, item: shortId(id), at }));
    if (rows.length)
      await db
        .insertInto('given')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
  }

  /** Compaction drops injected text. What the session was given is still known, since its summary may repeat it. */
  async compact(session: string, at: number): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .updateTable('given')
      .set({ context: `until ${at}` })
      .where('owner', '=', owner)
      .where('session', '=', session)
      .where('context', '=', '')
      .execute();
  }

  /** No context holds this item's new words, so each may be given it again. */
  async release(id: string, at: number): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .updateTable('given')
      .set({ context: sql`context || ${` edited ${at}`}` })
      .where('owner', '=', owner)
      .where('item', '=', shortId(id))
      .execute();
  }

  /** Takes these items out of every entry, and drops the prompts that hold any of `texts`. */
  async erase(ids: Set<string>, texts: string[]): Promise<void> {
    const { db, owner, backend } = this.#access;
    await db
      .deleteFrom('given')
      .where('owner', '=', owner)
      .where(backend.isIn('item', [...ids].map(shortId)))
      .execute();
    for (const { n, prompt, items } of await this.list({ limit: Number.MAX_SAFE_INTEGER })) {
      const kept = items.filter(({ id }) => !ids.has(id));
      // A prompt that was given a memory is about it, and may well repeat it.
      const touched =
        items.some(({ id, given }) => given && ids.has(id)) ||
        (prompt && texts.some((text) => text.startsWith(prompt) || prompt.includes(text)));
      if (!touched && kept.length === items.length) continue;
      await db
        .updateTable('injections')
        .set({ items: JSON.stringify(kept), prompt: touched ? null : prompt })
        .where('n', '=', n)
        .execute();
    }
  }

  async dropBefore(at: number): Promise<void> {
    const { db, owner } = this.#access;
    for (const table of ['injections', 'given'] as const)
      await db.deleteFrom(table).where('owner', '=', owner).where('at', '<', at).execute();
  }
}
