import type { Access } from '../backend.ts';
import { codec, type Folder, type Project } from '../schema.ts';

export interface ProjectSummary extends Project {
  turns: number;
  memories: number;
  folders: string[];
}

export const DAY_MS = 86_400_000;
const PROJECT = codec<Project>([], ['excluded']);
const FOLDER = codec<Folder>([], ['linked']);

export class Projects {
  readonly #access: Access;

  constructor(access: Access) {
    this.#access = access;
  }

  async get(id: string): Promise<Project | undefined> {
    const { db, owner } = this.#access;
    const row = await db
      .selectFrom('projects')
      .select(['id', 'name', 'excluded'])
      .where('owner', '=', owner)
      .where('id', '=', id)
      .executeTakeFirst();
    return row && PROJECT.decode(row);
  }

  async list(): Promise<ProjectSummary[]> {
    const { db, owner } = this.#access;
    const rows = await db
      .selectFrom('projects')
      .select(['id', 'name', 'excluded'])
      .where('owner', '=', owner)
      .orderBy('name')
      .execute();
    const shelves = Map.groupBy(
      await db.selectFrom('shelves').selectAll().where('owner', '=', owner).execute(),
      (row) => row.project,
    );
    const folders = Map.groupBy(
      await db.selectFrom('folders').selectAll().where('owner', '=', owner).execute(),
      (row) => row.project,
    );
    return rows.map(PROJECT.decode).map((project) => {
      const count = (kind: string): number =>
        shelves.get(project.id)?.find((shelf) => shelf.kind === kind)?.documents ?? 0;
      return {
        ...project,
        turns: count('turn'),
        memories: count('memory'),
        folders: folders.get(project.id)?.map(({ path }) => path) ?? [],
      };
    });
  }

  /** Adds the project unless it is there. */
  async ensure(id: string, name: string): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .insertInto('projects')
      .values({ owner, id, name, excluded: 0 })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  async update(id: string, fields: Partial<Omit<Project, 'id'>>): Promise<void> {
    const { db, owner } = this.#access;
    await db
      .updateTable('projects')
      .set(PROJECT.encode(fields))
      .where('owner', '=', owner)
      .where('id', '=', id)
      .execute();
  }

  async folders(paths: string[]): Promise<Folder[]> {
    const { db, owner, backend } = this.#access;
    const rows = await db
      .selectFrom('folders')
      .selectAll()
      .where('owner', '=', owner)
      .where(backend.isIn('path', paths))
      .execute();
    return rows.map(FOLDER.decode);
  }

  async saveFolder(folder: Folder): Promise<void> {
    const { db, owner } = this.#access;
    const row = { ...folder, owner, linked: Number(folder.linked) };
    await db
      .insertInto('folders')
      .values(row)
      .onConflict((conflict) => conflict.columns(['owner', 'path']).doUpdateSet(row))
      .execute();
  }

  async markActive(project: string, times: number[]): Promise<void> {
    const { db, owner } = this.#access;
    const days = [...new Set(times.map((at) => Math.floor(at / DAY_MS)))];
    if (!days.length) return;
    await db
      .insertInto('active_days')
      .values(days.map((day) => ({ owner, project, day })))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** The days, counted from the epoch, on which the project was worked on. Oldest first. */
  async activeDays(project: string): Promise<number[]> {
    const { db, owner } = this.#access;
    const rows = await db
      .selectFrom('active_days')
      .select('day')
      .where('owner', '=', owner)
      .where('project', '=', project)
      .orderBy('day')
      .execute();
    return rows.map(({ day }) => day);
  }
}
