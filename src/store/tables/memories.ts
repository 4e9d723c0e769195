import { sql } from 'kysely';
import { termsOf } from '../../language/terms.ts';
import type { Memory, MemoryType, Status } from '../../records.ts';
import type { Access } from '../backend.ts';
import { codec } from '../schema.ts';
import { contains } from './conditions.ts';
import { SearchIndex } from './search-index.ts';

export interface MemoryFilter {
  projects?: string[];
  statuses?: readonly Status[];
  types?: readonly MemoryType[];
  ids?: string[];
  tag?: string;
  /** Said in this session, first or again. */
  session?: string;
  /** First saved in this session. */
  sourceSession?: string;
  supersededBy?: string[];
  /** Text that the content holds, in any letter case. */
  containing?: string;
  /** Text that the content or the situation holds. */
  mentioning?: string;
  since?: number;
  until?: number;
  pinned?: boolean;
  outdated?: true;
  minConfidence?: number;
  /** Has no vector from this model. */
  notEmbeddedBy?: string;
  /** Not yet looked for in the repository. */
  unanchored?: true;
}

export interface Page {
  limit?: number;
  offset?: number;
  /** Latest first unless `standing`: the surest first, then the latest. */
  order?: 'latest' | 'standing';
}

const MEMORY = codec<Memory>(['tags', 'cues', 'anchors'], ['pinned', 'provisional']);
const INDEXED: (keyof Memory)[] = ['content', 'situation', 'cues', 'tags', 'project'];

export const indexedText = ({
  content,
  cues,
  tags,
  situation,
}: Pick<Memory, 'content' | 'cues' | 'tags' | 'situation'>): string =>
  [content, ...cues, ...tags, situation].join('\n');

export function selectMemories({ db, owner, backend }: Access, filter: MemoryFilter) {
  const { session, mentioning, notEmbeddedBy } = filter;
  let query = db.selectFrom('memories').where('owner', '=', owner);
  const lists = {
    project: filter.projects,
    status: filter.statuses,
    type: filter.types,
    id: filter.ids,
    superseded_by: filter.supersededBy,
  };
  for (const [column, values] of Object.entries(lists)) {
    if (values)
      query = query.where(
        values.length === 1 ? sql<boolean>`${sql.ref(column)} = ${values[0]}` : backend.isIn(column, values),
      );
  }
  if (filter.tag) query = query.where(contains('tags', JSON.stringify(filter.tag)));
  if (filter.sourceSession) query = query.where('source_session', '=', filter.sourceSession);
  if (filter.containing) query = query.where(contains('content', filter.containing));
  if (filter.since !== undefined) query = query.where('stated_at', '>=', filter.since);
  if (filter.until !== undefined) query = query.where('created_at', '<', filter.until);
  if (filter.pinned !== undefined) query = query.where('pinned', '=', Number(filter.pinned));
  if (filter.outdated) query = query.where('outdated', 'is not', null);
  if (filter.unanchored) query = query.where('anchors', 'is', null);
  if (filter.minConfidence) query = query.where('confidence', '>=', filter.minConfidence);
  if (mentioning)
    query = query.where((eb) => eb.or([contains('content', mentioning), contains('situation', mentioning)]));
  if (notEmbeddedBy) {
    query = query.where((eb) =>
      eb.or([
        eb('embedding_model', 'is', null),
        eb('embedding_model', '<', notEmbeddedBy),
        eb('embedding_model', '>', notEmbeddedBy),
      ]),
    );
  }
  if (session) {
    const said = db
      .selectFrom('evidence')
      .select('memory')
      .where('owner', '=', owner)
      .where('session', '=', session)
      .where('echo', '=', 0);
    const saved = db
      .selectFrom('memories')
      .select('id as memory')
      .where('owner', '=', owner)
      .where('source_session', '=', session);
    query = query.where('id', 'in', said.union(saved));
  }
  return query;
}

export class Memories {
  readonly #access: Access;
  readonly #index: SearchIndex;

  constructor(access: Access) {
    this.#access = access;
    this.#index = new SearchIndex(access);
  }

  #select(filter: MemoryFilter) {
    return selectMemories(this.#access, filter);
  }

  /** Call it in a transaction. */
  async insert(memory: Omit<Memory, 'n' | 'owner'>): Promise<Memory> {
    const { db, owner } = this.#access;
    const row = await db
      .insertInto('memories')
      .values(MEMORY.encode({ ...memory, owner }))
      .returningAll()
      .executeTakeFirstOrThrow();
    const stored = MEMORY.decode(row);
    await this.index([stored]);
    return stored;
  }

  async index(memories: Memory[]): Promise<void> {
    for (const [project, group] of Map.groupBy(memories, (memory) => memory.project)) {
      await this.#index.add(
        'memory',
        project,
        group.map((memory) => ({ n: memory.n, terms: termsOf(indexedText(memory)) })),
      );
    }
  }

  /** A change to its words or its project drops its vectors, and it is embedded again. Call it in a transaction. */
  async update(memory: Memory, changed: Partial<Memory>): Promise<Memory> {
    const { db, owner } = this.#access;
    const reindex = INDEXED.some((field) => field in changed && String(changed[field]) !== String(memory[field]));
    const fields = reindex ? { ...changed, embedding_model: null } : changed;
    const row = await db
      .updateTable('memories')
      .set(MEMORY.encode(fields))
      .where('owner', '=', owner)
      .where('id', '=', memory.id)
      .returningAll()
      .executeTakeFirstOrThrow();
    const updated = MEMORY.decode(row);
    if (reindex) {
      await this.#index.remove('memory', memory.project, [memory.n]);
      await this.index([updated]);
    }
    if (updated.project !== memory.project) {
      for (const table of ['evidence', 'links', 'changes', 'conflicts'] as const) {
        await db
          .updateTable(table)
          .set({ project: updated.project })
          .where('owner', '=', owner)
          .where('memory', '=', memory.id)
          .execute();
      }
    }
    return updated;
  }

  async touch(ids: string[], at: number): Promise<void> {
    const { db, owner, backend } = this.#access;
    if (ids.length)
      await db
        .updateTable('memories')
        .set({ last_accessed: at })
        .where('owner', '=', owner)
        .where(backend.isIn('id', ids))
        .execute();
  }

  async get(id: string): Promise<Memory | undefined> {
    return (await this.byIds([id]))[0];
  }

  async byIds(ids: string[]): Promise<Memory[]> {
    return ids.length ? (await this.#select({ ids }).selectAll().execute()).map(MEMORY.decode) : [];
  }

  /** At most two, which is enough to tell that a prefix is ambiguous. */
  async byIdPrefix(prefix: string): Promise<Memory[]> {
    const query = this.#select({}).selectAll().where('id', '>=', prefix).where('id', '<', `${prefix}z`).limit(2);
    return (await query.execute()).map(MEMORY.decode);
  }

  /** The memories with these keys that lie in these projects. */
  async byKeys(keys: number[], projects: string[]): Promise<Memory[]> {
    const { db, owner, backend } = this.#access;
    // Concatenation hides the owner from the planner, which would else walk all of the owner's rows.
    const query = db
      .selectFrom('memories')
      .selectAll()
      .where(backend.isIn('n', keys))
      .where(sql`owner || ''`, '=', owner);
    return (await query.execute()).filter((row) => projects.includes(row.project)).map(MEMORY.decode);
  }

  async list(filter: MemoryFilter, { limit, offset = 0, order = 'latest' }: Page = {}): Promise<Memory[]> {
    let query = this.#select(filter).selectAll();
    if (order === 'standing') query = query.orderBy('confidence', 'desc');
    query = query.orderBy('stated_at', 'desc').orderBy('n', 'desc');
    return (await (limit ? query.limit(limit).offset(offset) : query).execute()).map(MEMORY.decode);
  }

  async keys(filter: MemoryFilter): Promise<number[]> {
    return (await this.#select(filter).select('n').execute()).map(({ n }) => n);
  }

  async count(filter: MemoryFilter): Promise<number> {
    return Number(
      (await this.#select(filter).select(sql<number>`count(*)`.as('count')).executeTakeFirstOrThrow()).count,
    );
  }

  /** Removes memories with their evidence, links, history and conflicts. Call it in a transaction. */
  async remove(memories: Memory[]): Promise<void> {
    const { db, owner, backend } = this.#access;
    const ids = memories.map(({ id }) => id);
    for (const [project, group] of Map.groupBy(memories, (memory) => memory.project)) {
      await this.#index.remove(
        'memory',
        project,
        group.map(({ n }) => n),
      );
    }
    const references = [
      ['memories', 'id'],
      ['evidence', 'memory'],
      ['changes', 'memory'],
      ['links', 'memory'],
      ['links', 'other'],
      ['conflicts', 'memory'],
      ['conflicts', 'other'],
    ] as const;
    for (const [table, column] of references)
      await db.deleteFrom(table).where('owner', '=', owner).where(backend.isIn(column, ids)).execute();
  }
}
