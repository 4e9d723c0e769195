import type { Access } from '../backend.ts';

/** Small named values, as JSON: the reader's spending, a model's calibration, when upkeep last ran. */
export class State {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  async get<T>(name: string): Promise<T | undefined> {
    const { db, owner } = this.#access;
    const row = await db
      .selectFrom('state')
      .select('value')
      .where('owner', '=', owner)
      .where('name', '=', name)
      .executeTakeFirst();
    return row && JSON.parse(row.value);
  }

  async set(name: string, content: unknown): Promise<void> {
    const { db, owner } = this.#access;
    const value = JSON.stringify(content);
    await db
      .insertInto('state')
      .values({ owner, name, value })
      .onConflict((conflict) => conflict.columns(['owner', 'name']).doUpdateSet({ value }))
      .execute();
  }
}
