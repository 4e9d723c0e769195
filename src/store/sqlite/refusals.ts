// What the person has forgotten or excluded. It is also kept beside the backups, where it outlives a damaged store.
import { existsSync, readFileSync } from 'node:fs';
import type Sqlite from 'better-sqlite3';
import { parsedOrNull } from '../../system/json.ts';

/** Hashes and ids, and no text. */
export const REFUSALS = {
  tombstones: 'select owner, mark, at from tombstones',
  sessions: "select owner, id, project, client, started_at from sessions where mode = 'excluded'",
  projects: 'select owner, id, name from projects where excluded = 1',
  folders: 'select * from folders where (owner, project) in (select owner, id from projects where excluded = 1)',
} as const;

export type Refusals = Record<keyof typeof REFUSALS, object[]>;

const APPLY: Record<keyof Refusals, string> = {
  tombstones: 'insert into tombstones values (:owner, :mark, :at) on conflict do update set at = max(at, :at)',
  sessions: `insert into sessions (owner, id, project, client, mode, started_at, last_at, files, turn_count, embedded,
      embedded_by, judged, read, readable, read_in_part)
    values (:owner, :id, :project, :client, 'excluded', :started_at, :started_at, '[]', 0, 0, '', 0, 0, 0, 0)
    on conflict do update set mode = 'excluded'`,
  projects: 'insert into projects values (:owner, :id, :name, 1) on conflict do update set excluded = 1',
  folders: 'insert or replace into folders values (:owner, :path, :identity, :project, :linked)',
};

/** A query whose one row changes when the refusals do. */
export const REFUSALS_SUMMARY: string = `select (select count(*) from tombstones), (select total(at) from tombstones),
  (select count(*) from (${REFUSALS.sessions})), (select group_concat(id) from (${REFUSALS.projects})),
  (select count(*) from (${REFUSALS.folders}))`;

export function refusalsIn(rowsOf: (query: string) => object[]): Refusals {
  return Object.fromEntries(Object.entries(REFUSALS).map(([name, query]) => [name, rowsOf(query)])) as Refusals;
}

export function keptRefusals(path: string): Partial<Refusals> {
  return (existsSync(path) && parsedOrNull(readFileSync(path, 'utf8'))) || {};
}

export function applyRefusals(file: Sqlite.Database, refusals: Partial<Refusals>): void {
  for (const [name, statement] of Object.entries(APPLY)) {
    const apply = file.prepare(statement);
    for (const row of refusals[name as keyof Refusals] ?? []) apply.run(row);
  }
}
