import { hash } from 'node:crypto';
import type { Access } from '../backend.ts';

/** `content` is a memory's text; the others are ids. */
export type Buried = 'turn' | 'memory' | 'content' | 'session' | 'project';

const markOf = (kind: Buried, value: string): string => hash('sha256', `${kind}\0${value}`, 'base64url').slice(0, 22);

/** What must not come back by a later import. Only hashes are kept. */
export class Tombstones {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  async add(kind: Buried, values: string[], at: number): Promise<void> {
    const { db, owner } = this.#access;
    const marks = [...new Set(values)].map((value) => ({ owner, mark: markOf(kind, value), at }));
    for (let from = 0; from < marks.length; from += 1000) {
      await db
        .insertInto('tombstones')
        .values(marks.slice(from, from + 1000))
        .onConflict((conflict) => conflict.columns(['owner', 'mark']).doUpdateSet({ at }))
        .execute();
    }
  }

  /** When each of these was buried, for those that were. */
  async find(kind: Buried, values: string[]): Promise<Map<string, number>> {
    const { db, owner, backend } = this.#access;
    const any = await db.selectFrom('tombstones').select('at').where('owner', '=', owner).limit(1).executeTakeFirst();
    if (!any) return new Map();
    const byMark = new Map(values.map((value) => [markOf(kind, value), value]));
    const rows = await db
      .selectFrom('tombstones')
      .select(['mark', 'at'])
      .where('owner', '=', owner)
      .where(backend.isIn('mark', [...byMark.keys()]))
      .execute();
    return new Map(rows.map(({ mark, at }) => [byMark.get(mark)!, at]));
  }

  async when(kind: Buried, value: string): Promise<number | undefined> {
    return (await this.find(kind, [value])).get(value);
  }
}
