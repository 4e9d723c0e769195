import type { Change } from '../../records.ts';
import type { Access } from '../backend.ts';
import { codec } from '../schema.ts';

const CHANGE = codec<Change>(['before'], ['announced']);

/** The history of each memory. Lists are oldest first. */
export class Changes {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  #select() {
    const { db, owner } = this.#access;
    return db
      .selectFrom('changes')
      .select(['n', 'project', 'memory', 'kind', 'before', 'session', 'at', 'announced'])
      .where('owner', '=', owner)
      .orderBy('n');
  }

  async add(change: Omit<Change, 'n'>): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .insertInto('changes')
      .values(CHANGE.encode({ ...change, owner } as Partial<Change>))
      .execute();
  }

  async of(memories: string[]): Promise<Change[]> {
    return (await this.#select().where(this.#access.backend.isIn('memory', memories)).execute()).map(CHANGE.decode);
  }

  async inSession(session: string): Promise<Change[]> {
    return (await this.#select().where('session', '=', session).execute()).map(CHANGE.decode);
  }

  /** The session's changes that the person has not been told of. They then count as told. */
  async takeUnannounced(session: string): Promise<Change[]> {
    const { db, owner, backend } = this.#access;
    const rows = await this.#select().where('session', '=', session).where('announced', '=', 0).execute();
    if (rows.length) {
      await db
        .updateTable('changes')
        .set({ announced: 1 })
        .where('owner', '=', owner)
        .where('session', '=', session)
        .where(
          backend.isIn(
            'n',
            rows.map(({ n }) => n),
          ),
        )
        .execute();
    }
    return rows.map(CHANGE.decode);
  }
}
