import type { Access, Backend } from './backend.ts';
import { migrate } from './migrations.ts';
import { Changes } from './tables/changes.ts';
import { Injections } from './tables/injections.ts';
import { Memories } from './tables/memories.ts';
import { Projects } from './tables/projects.ts';
import { Relations } from './tables/relations.ts';
import { SearchIndex } from './tables/search-index.ts';
import { Sessions } from './tables/sessions.ts';
import { State } from './tables/state.ts';
import { Tombstones } from './tables/tombstones.ts';
import { Turns } from './tables/turns.ts';

/** The owner of everything that the command line and the hooks store. */
export const LOCAL_OWNER = 'local';

/** One owner's view of the database. Nothing above this folder knows which database it is. */
export class Store {
  readonly access: Access;
  readonly projects: Projects;
  readonly sessions: Sessions;
  readonly turns: Turns;
  readonly memories: Memories;
  readonly relations: Relations;
  readonly changes: Changes;
  readonly injections: Injections;
  readonly tombstones: Tombstones;
  readonly index: SearchIndex;
  readonly state: State;

  constructor(access: Access) {
    this.access = access;
    this.projects = new Projects(access);
    this.sessions = new Sessions(access);
    this.turns = new Turns(access);
    this.memories = new Memories(access);
    this.relations = new Relations(access);
    this.changes = new Changes(access);
    this.injections = new Injections(access);
    this.tombstones = new Tombstones(access);
    this.index = new SearchIndex(access);
    this.state = new State(access);
  }

  /** Migrates the database, or closes it and throws. */
  static async open(backend: Backend, owner: string = LOCAL_OWNER): Promise<Store> {
    try {
      await migrate(backend);
    } catch (error) {
      await backend.db.destroy();
      throw backend.explain(error);
    }
    return new Store({ db: backend.db, backend, owner });
  }

  /**
   * All of `work` or none of it. Use only the store that it is given, and wait for no model in it:
   * every other query on SQLite waits until it ends. Inside a transaction, it joins that one.
   */
  transaction<T>(work: (store: Store) => Promise<T>): Promise<T> {
    const { db, backend, owner } = this.access;
    if (db.isTransaction) return work(this);
    return db.transaction().execute(async (within) => {
      await backend.lock?.(within, `owner ${owner}`);
      return work(new Store({ ...this.access, db: within }));
    });
  }

  close(): Promise<void> {
    return this.access.backend.db.destroy();
  }
}
