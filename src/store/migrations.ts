import { sql } from 'kysely';
import { StetError } from '../system/errors.ts';
import type { Backend } from './backend.ts';
import type { Db } from './schema.ts';

/** Statements that both databases take. A released migration is never edited: add the next one. */
type Migration = (backend: Pick<Backend, 'keyColumn' | 'indexSchema'>) => string[];

const first: Migration = ({ keyColumn, indexSchema }) => [
  `create table projects (owner text not null, id text not null, name text not null, excluded integer not null,
     primary key (owner, id))`,
  `create table folders (owner text not null, path text not null, identity text not null, project text not null,
     linked integer not null, primary key (owner, path))`,
  `create table active_days (owner text not null, project text not null, day integer not null,
     primary key (owner, project, day))`,
  `create table sessions (owner text not null, id text not null, project text not null, client text not null,
     mode text not null, folder text, started_at bigint not null, last_at bigint not null, files text not null,
     turn_count integer not null, embedded integer not null, embedded_by text not null, judged integer not null,
     read integer not null, readable integer not null, read_in_part integer not null, primary key (owner, id))`,
  'create index sessions_by_time on sessions (owner, project, last_at)',
  'create index sessions_to_judge on sessions (owner, started_at) where judged < turn_count',
  `create table sources (owner text not null, path text not null, session text, read_bytes bigint not null,
     pending integer not null, skipped integer not null, open_commands text not null, primary key (owner, path))`,
  'create index sources_pending on sources (owner) where pending = 1',
  `create table turns (n ${keyColumn}, owner text not null, id text not null, project text not null,
     session text not null, seq integer not null, exchange integer not null, role text not null,
     content text not null, spans text not null, at bigint not null, quotable integer not null)`,
  'create unique index turns_by_id on turns (owner, id)',
  'create unique index turns_by_place on turns (owner, session, seq)',
  'create index turns_by_time on turns (owner, project, at)',
  `create table memories (n ${keyColumn}, owner text not null, id text not null, project text not null,
     content text not null, type text not null, tags text not null, confidence double precision not null,
     status text not null, superseded_by text, pinned integer not null, provisional integer not null,
     origin text not null, situation text not null, cues text not null, package text, anchors text, outdated text,
     source_session text, source_turn text, embedding_model text, created_at bigint not null,
     updated_at bigint not null, stated_at bigint not null, last_accessed bigint)`,
  'create unique index memories_by_id on memories (owner, id)',
  'create index memories_by_time on memories (owner, project, status, stated_at)',
  'create index memories_standing on memories (owner, project, status, pinned, type, confidence, stated_at)',
  'create index memories_by_session on memories (owner, source_session)',
  'create index memories_by_model on memories (owner, embedding_model)',
  'create index memories_by_successor on memories (owner, superseded_by) where superseded_by is not null',
  `create table evidence (owner text not null, project text not null, memory text not null, turn text not null,
     session text not null, exchange integer not null, at bigint not null, echo integer not null,
     primary key (owner, memory, turn))`,
  'create index evidence_by_place on evidence (owner, session, exchange)',
  `create table links (owner text not null, project text not null, memory text not null, other text not null,
     primary key (owner, memory, other))`,
  'create index links_back on links (owner, other)',
  `create table changes (n ${keyColumn}, owner text not null, project text not null, memory text not null,
     kind text not null, before text not null, session text, at bigint not null, announced integer not null)`,
  'create index changes_by_memory on changes (owner, memory)',
  'create index changes_by_session on changes (owner, session)',
  `create table conflicts (owner text not null, project text not null, memory text not null, other text not null,
     at bigint not null, primary key (owner, memory, other))`,
  'create index conflicts_back on conflicts (owner, other)',
  `create table injections (n ${keyColumn}, owner text not null, project text not null, session text not null,
     moment text not null, prompt text, need double precision, items text not null, tokens integer not null,
     at bigint not null)`,
  'create index injections_by_time on injections (owner, project, at)',
  'create index injections_by_session on injections (owner, session)',
  `create table given (owner text not null, project text not null, session text not null, context text not null,
     item text not null, at bigint not null, primary key (owner, session, context, item))`,
  'create table tombstones (owner text not null, mark text not null, at bigint not null, primary key (owner, mark))',
  'create table state (owner text not null, name text not null, value text not null, primary key (owner, name))',
  `create table shelves (owner text not null, project text not null, kind text not null, documents bigint not null,
     terms bigint not null, primary key (owner, project, kind))`,
  ...indexSchema,
];

export const MIGRATIONS: Migration[] = [first];

/** Brings the schema up to date in one transaction, so that a failure leaves the store as it was. */
export async function migrate(backend: Backend, migrations: Migration[] = MIGRATIONS): Promise<void> {
  async function versionIn(db: Db): Promise<number> {
    if (!(await backend.hasTable(db, 'schema_version'))) return 0;
    const { version } = await db.selectFrom('schema_version').select('version').executeTakeFirstOrThrow();
    if (version <= migrations.length) return version;
    throw new StetError(
      'invalid',
      `This store has format ${version}, and this Stet reads up to format ${migrations.length}. Upgrade Stet; the store was not changed.`,
    );
  }

  const found = await versionIn(backend.db);
  if (found === migrations.length) return;
  if (found > 0) await backend.beforeMigration?.(found);
  await backend.db.transaction().execute(async (db) => {
    await backend.lock?.(db, 'migration');
    const version = await versionIn(db);
    if (version === 0) {
      await sql`create table schema_version (version integer not null)`.execute(db);
      await db.insertInto('schema_version').values({ version }).execute();
    }
    for (const migration of migrations.slice(version)) {
      for (const statement of migration(backend)) await sql.raw(statement).execute(db);
    }
    await db.updateTable('schema_version').set({ version: migrations.length }).execute();
  });
}
