// Reading what can still be read from a store that may be damaged. The file is never written to.
import Sqlite from 'better-sqlite3';
import { refusalsPath } from './backups.ts';
import { eachRow, type Row } from './file.ts';
import { applyRefusals, keptRefusals, refusalsIn } from './refusals.ts';

/** The tables that are made again from the others, and SQLite's own. */
const DERIVED = /^(?:sqlite_|(?:turn|memory)_(?:terms|vocabulary)|(?:vectors|spaces|shelves|schema_version)$)/;

function writing<T>(path: string, work: (file: Sqlite.Database) => T): T {
  const file = new Sqlite(path, { fileMustExist: true });
  try {
    file.pragma('secure_delete = on');
    return file.transaction(() => work(file))();
  } finally {
    file.close();
  }
}

function inserter(file: Sqlite.Database, table: string, except?: string): { columns: string; insert(row: Row): void } {
  const all = file.prepare<[string], string>('select name from pragma_table_info(?)').pluck().all(table);
  const names = all.filter((name) => name !== except);
  const columns = names.join(', ');
  const statement = file.prepare(`insert into ${table} (${columns}) values (${names.map((name) => `:${name}`)})`);
  return { columns, insert: (row) => void statement.run(row) };
}

/** Fills the new store at `into` with every row that is not derived. False if any could not be read. */
export function copyRows(from: string, into: string): boolean {
  return writing(into, (file) =>
    file
      .prepare<[], string>("select name from sqlite_schema where type = 'table'")
      .pluck()
      .all()
      .filter((table) => !DERIVED.test(table))
      .every((table) => {
        const { columns, insert } = inserter(file, table);
        return eachRow(from, `select ${columns} from ${table} not indexed`, insert);
      }),
  );
}

/** Takes over the memories that are new or changed since `into` was a backup. `all` if every one could be read. */
export function rescueMemories(from: string, into: string): { rescued: number; all: boolean } {
  return writing(into, (file) => {
    const { columns, insert } = inserter(file, 'memories', 'n');
    const known = file.prepare(
      'select 1 from memories where owner = :owner and id = :id and updated_at >= :updated_at',
    );
    const update = file.prepare(
      `update memories set (${columns}) = (${columns.replace(/\w+/g, ':$&')}) where owner = :owner and id = :id`,
    );
    const project = file.prepare('insert or ignore into projects values (:owner, :project, :project, 0)');
    let rescued = 0;
    const all = eachRow(from, `select ${columns} from memories not indexed`, (row) => {
      if (known.get(row)) return;
      if (!update.run(row).changes) insert(row);
      project.run(row);
      rescued++;
    });
    return { rescued, all };
  });
}

/** Makes `into` refuse all that the store at `from` refuses, by its own word and by the list beside its backups. */
export function carryRefusals(from: string, into: string): void {
  const readable = refusalsIn((query) => {
    const rows: Row[] = [];
    eachRow(from, query, (row) => rows.push(row));
    return rows;
  });
  writing(into, (file) => {
    for (const refusals of [keptRefusals(refusalsPath(from)), readable]) applyRefusals(file, refusals);
  });
}

/** How many turns each session had, as far as can be read. */
export function turnsBySession(path: string): Map<string, number> {
  const counts = new Map<string, number>();
  eachRow(path, 'select session, count(*) as turns from turns group by owner, session', ({ session, turns }) =>
    counts.set(String(session), Number(turns)),
  );
  return counts;
}
