import type { Conflict, Evidence, Memory } from '../../records.ts';
import type { Access } from '../backend.ts';
import { codec } from '../schema.ts';

export type EvidenceRow = Evidence & { memory: string };
type Subject = Pick<Memory, 'id' | 'project'>;

const EVIDENCE = codec<EvidenceRow>([], ['echo']);

/** What ties a memory to the turns that stated it, and to other memories. */
export class Relations {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  #evidence() {
    const { db, owner } = this.#access;
    return db
      .selectFrom('evidence')
      .select(['memory', 'turn', 'session', 'exchange', 'at', 'echo'])
      .where('owner', '=', owner);
  }

  async addEvidence({ id, project }: Subject, evidence: Evidence[]): Promise<void> {
    const { db, owner } = this.#access;
    const rows = evidence.map(({ turn, session, exchange, at, echo }) => ({
      owner,
      project,
      memory: id,
      turn,
      session,
      exchange,
      at,
      echo: Number(echo),
    }));
    if (rows.length)
      await db
        .insertInto('evidence')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
  }

  /** Oldest first. */
  async evidenceFor(memories: string[]): Promise<EvidenceRow[]> {
    const rows = await this.#evidence().where(this.#access.backend.isIn('memory', memories)).execute();
    return rows.map(EVIDENCE.decode).sort((a, b) => a.at - b.at);
  }

  async evidenceIn(sessions: string[]): Promise<EvidenceRow[]> {
    return (await this.#evidence().where(this.#access.backend.isIn('session', sessions)).execute()).map(
      EVIDENCE.decode,
    );
  }

  async removeEvidence(turns: string[]): Promise<void> {
    const { db, owner, backend } = this.#access;
    await db.deleteFrom('evidence').where('owner', '=', owner).where(backend.isIn('turn', turns)).execute();
  }

  /** Links go both ways. */
  async link(memory: Subject, others: Subject[]): Promise<void> {
    const { db, owner } = this.#access;
    const rows = others.flatMap((other) => [
      { owner, project: memory.project, memory: memory.id, other: other.id },
      { owner, project: other.project, memory: other.id, other: memory.id },
    ]);
    if (rows.length)
      await db
        .insertInto('links')
        .values(rows)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
  }

  async linksOf(memories: string[]): Promise<{ memory: string; other: string }[]> {
    const { db, owner, backend } = this.#access;
    return db
      .selectFrom('links')
      .select(['memory', 'other'])
      .where('owner', '=', owner)
      .where(backend.isIn('memory', memories))
      .execute();
  }

  async addConflict(conflict: Conflict): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .insertInto('conflicts')
      .values({ ...conflict, owner })
      .onConflict((clash) => clash.doNothing())
      .execute();
  }

  /** Conflicts whose two memories are both still active, latest first. */
  async conflicts({ projects, others }: { projects?: string[]; others?: string[] } = {}): Promise<Conflict[]> {
    const { db, owner, backend } = this.#access;
    let query = db.selectFrom('conflicts').select(['project', 'memory', 'other', 'at']).where('owner', '=', owner);
    for (const side of ['conflicts.memory', 'conflicts.other'] as const) {
      query = query.where(({ exists, selectFrom }) =>
        exists(
          selectFrom('memories')
            .select('n')
            .where('memories.owner', '=', owner)
            .whereRef('memories.id', '=', side)
            .where('status', '=', 'active'),
        ),
      );
    }
    if (projects) query = query.where(backend.isIn('project', projects));
    if (others) query = query.where(backend.isIn('other', others));
    return query.orderBy('at', 'desc').execute();
  }

  async removeConflict(a: string, b: string): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .deleteFrom('conflicts')
      .where('owner', '=', owner)
      .where('memory', 'in', [a, b])
      .where('other', 'in', [a, b])
      .execute();
  }
}
