import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { onTestFinished } from 'vitest';

/** A claude-mem database that stays open, so that its rows are in the -wal file. `old` is the layout of early versions. */
export function claudeMem(path, { old = false } = {}) {
  mkdirSync(dirname(path), { recursive: true });
  const db = new Sqlite(path);
  onTestFinished(() => void db.close());
  const [client, own] = old ? ['claude_session_id', 'sdk_session_id'] : ['content_session_id', 'memory_session_id'];
  const key = 'id integer primary key';
  db.exec(`pragma journal_mode = wal;
    create table sdk_sessions (${key}, ${client}, ${own}, project);
    create table user_prompts (${key}, ${client}, prompt_text, created_at_epoch);
    create table session_summaries (${key}, ${own}, project, request, learned, created_at_epoch);
    create table observations (${key}, ${own}, project, type, title, narrative, text, facts, concepts, created_at_epoch
      ${old ? '' : ', merged_into_project'});
    ${old ? '' : `create table tool_uses (${key}, ${client}, cwd)`}`);
  let at = Date.now() - 86_400_000;
  const insert = (table, row) =>
    db
      .prepare(`insert into ${table} (${Object.keys(row)}) values (${Object.keys(row).fill('?')})`)
      .run(Object.values(row));

  return {
    path,
    close: () => db.close(),
    session(id, project, { cwd, prompt, observations = [], learned }) {
      const dated = (row) => ({ created_at_epoch: ++at, ...row });
      insert('sdk_sessions', { [client]: id, [own]: `own-${id}`, project });
      if (cwd) insert('tool_uses', { [client]: id, cwd });
      if (prompt) insert('user_prompts', dated({ [client]: id, prompt_text: prompt }));
      for (const row of observations) insert('observations', dated({ [own]: `own-${id}`, project, ...row }));
      if (learned) insert('session_summaries', dated({ [own]: `own-${id}`, project, learned }));
      return this;
    },
  };
}
