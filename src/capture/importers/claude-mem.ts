import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type Sqlite from 'better-sqlite3';
import { z } from 'zod';
import { joinSentences } from '../../language/sentences.ts';
import { clip } from '../../language/size.ts';
import { CONFIDENCE, type MemoryType, UNFILED } from '../../records.ts';
import { messageOf, StetError } from '../../system/errors.ts';
import { parsedOrNull } from '../../system/json.ts';
import { evidenceOf } from '../exchange.ts';
import { redact } from '../redact/redact.ts';
import { typedText } from '../transcript/claude-code.ts';
import { projectsOf, type Whereabouts } from './claude-mem-projects.ts';
import { date } from './fields.ts';
import type { Importer } from './importer.ts';
import { derivedId, type Intake, type Message, type Note } from './intake.ts';
import { checked, type Json } from './json.ts';

/** Its narratives run long, and a memory must fit in a prompt's budget beside others. The turn keeps all of it. */
const MEMORY_TOKENS = 120;
const IMAGE_BYTES = 256 * 1024 * 1024;

const words = z
  .string()
  .nullish()
  .transform((text) => text?.trim() ?? '');
const list = words.transform((text) => (text ? parsedOrNull(text) : [])).pipe(z.array(z.string(), 'not a JSON list'));
const dated = { id: z.number(), created_at_epoch: date };
const Prompt = z.object({ ...dated, prompt_text: words });
const Observation = z.object({
  ...dated,
  type: words,
  title: words,
  narrative: words,
  text: words,
  facts: list,
  concepts: list,
});
const Summary = z.object({ ...dated, request: words, learned: words, completed: words, next_steps: words });

type Table = 'user_prompts' | 'observations' | 'session_summaries';
/** A session, and the keys of its rows in each table. */
type Held = Whereabouts & Record<Table, number[]>;

export const claudeMemDatabase: Importer = {
  name: 'a claude-mem database',
  // A young database has its tables in its -wal file alone.
  recognises: ({ bytes, path }) =>
    bytes.toString('latin1', 0, 15) === 'SQLite format 3' &&
    (bytes.includes('sdk_sessions') || /^claude-mem/i.test(basename(path))),
  async run(path, intake) {
    const { default: Database } = await import('better-sqlite3');
    const db = reading(() => new Database(imageOf(path) ?? path, { readonly: true, fileMustExist: true }));
    try {
      const sessions = reading(() => sessionsIn(db));
      const projects = await projectsOf(sessions, intake);
      const notes: Note[] = [];
      for (const session of sessions)
        notes.push(...(await takeSession(db, session, projects.get(session.id)!, intake)));
      await intake.notes(notes.sort((a, b) => a.at - b.at));
    } finally {
      db.close();
    }
  },
};

/**
 * A database in use is opened in place, for the rows in its -wal file. Opening one at rest would leave such files
 * beside it, and fails in a folder that cannot be written, so that one is read from memory.
 */
function imageOf(path: string): Buffer | undefined {
  if (existsSync(`${path}-wal`) || statSync(path).size > IMAGE_BYTES) return undefined;
  // These two bytes of the header say that it has a write-ahead log, which an image cannot have.
  return readFileSync(path).fill(1, 18, 20);
}

/** Keeps a fault of this database from being explained as one of Stet's own store. */
function reading<T>(query: () => T): T {
  try {
    return query();
  } catch (cause) {
    throw new StetError('invalid', `It cannot be read as a claude-mem database: ${messageOf(cause)}.`, { cause });
  }
}

function sessionsIn(db: Sqlite.Database): Held[] {
  /** For each of `wanted`, the first of its names that this version has, or null. */
  function select(table: string, wanted: string[][], rest = ''): (string | null)[][] {
    const columns = db.prepare('select name from pragma_table_info(?)').pluck().all(table);
    if (!columns.length && table !== 'sdk_sessions' && table !== 'observations') return [];
    const chosen = wanted.map((names) => names.find((name) => columns.includes(name)) ?? 'null');
    return db
      .prepare(`select ${chosen.join(', ')} from ${table} ${rest}`)
      .raw()
      .all() as string[][];
  }
  const clientId = ['content_session_id', 'claude_session_id'];
  const ownId = ['memory_session_id', 'sdk_session_id'];
  const sessions = new Map<string, Held>();
  function held(given: unknown, name: unknown): Held {
    const id = String(given);
    const rows = { user_prompts: [], observations: [], session_summaries: [] };
    const storedAs = derivedId('claude-mem', id);
    if (!sessions.has(id)) sessions.set(id, { id, storedAs, name: String(name || UNFILED), cwd: undefined, ...rows });
    return sessions.get(id)!;
  }

  const byOwnId = new Map(
    select('sdk_sessions', [clientId, ownId, ['project']]).map(([id, own, name]) => [own, held(id, name)]),
  );
  for (const [row, id] of select('user_prompts', [['id'], clientId])) held(id, null).user_prompts.push(Number(row));
  for (const table of ['observations', 'session_summaries'] as const) {
    for (const [row, own, name, merged] of select(table, [['id'], ownId, ['project'], ['merged_into_project']])) {
      const session = (own && byOwnId.get(own)) || held(own ?? name, name);
      session[table].push(Number(row));
      if (merged) session.name = String(merged);
    }
  }
  // Beside min(), SQLite takes the other columns from the row that has the minimum.
  for (const [id, cwd] of select('tool_uses', [clientId, ['cwd']], 'where cwd is not null group by 1 having min(id)')) {
    const session = sessions.get(String(id));
    if (session) session.cwd = String(cwd);
  }
  return [...sessions.values()];
}

/** Reading files, features, refactors and other changes are routine: they stay history. */
function typeOfLasting({ type, concepts }: z.infer<typeof Observation>): MemoryType | undefined {
  if (type === 'decision') return 'decision';
  return type === 'bugfix' || (type === 'discovery' && concepts.includes('gotcha')) ? 'pitfall' : undefined;
}

/** Stores a session as history, and returns what lasts of it. */
async function takeSession(db: Sqlite.Database, held: Held, project: string, intake: Intake): Promise<Note[]> {
  const { store } = intake.job;
  function rows<T extends { id: number; created_at_epoch: number }>(table: Table, schema: z.ZodType<T>) {
    if (!held[table].length) return [];
    const query = `select * from ${table} where id in (select value from json_each(?))`;
    return reading(() => db.prepare<[string], Json>(query).all(JSON.stringify(held[table]))).flatMap((value) => {
      const place = `${table} row ${value.id}`;
      const row = checked(schema, { place, value }, intake.reject);
      return row ? [{ ...row, place, at: row.created_at_epoch, turn: derivedId(held.id, table, row.id) }] : [];
    });
  }
  const said = (row: { turn: string; at: number }, role: Message['role'], lines: string[]): Message => ({
    id: row.turn,
    at: row.at,
    role,
    text: [...new Set(lines.filter(Boolean))].join('\n'),
  });

  // The session's own transcript has its prompts, and what was forgotten of them must not come back as a copy.
  const prompts = (await store.sessions.get(held.id))?.turn_count ? [] : rows('user_prompts', Prompt);
  const observations = rows('observations', Observation);
  const all = [
    ...prompts.map((row) => said(row, 'user', [typedText(row.prompt_text)])),
    ...observations.map((row) => said(row, 'assistant', [row.title, row.narrative, row.text, ...row.facts])),
    ...rows('session_summaries', Summary).map((row) =>
      said(row, 'assistant', [row.request, row.learned, row.completed, row.next_steps && `Next: ${row.next_steps}`]),
    ),
  ].sort((a, b) => a.at - b.at);
  const barredUntil = await intake.barredUntil(project, held.id);
  const messages = all.filter(({ at }) => at >= barredUntil);
  intake.tally.withheld += all.length - messages.length;
  if (!messages.length) return [];
  await intake.conversation(
    { id: held.storedAs, project, client: 'claude-mem', mode: 'on', folder: null, started_at: messages[0]!.at },
    messages,
    true,
  );

  const notes: Note[] = [];
  for (const row of observations) {
    const type = typeOfLasting(row);
    if (!type || row.at < barredUntil || (await store.tombstones.when('turn', row.turn))) continue;
    const [turn] = await store.turns.byIds([row.turn]);
    const exchange = turn ? await store.turns.exchanges(turn.session, [turn.exchange]) : [];
    const text = joinSentences([row.title, row.narrative || row.text || row.facts.join('; ')].filter(Boolean));
    notes.push({
      place: row.place,
      project,
      type,
      content: clip(await redact(text), MEMORY_TOKENS),
      situation: row.facts.join('\n'),
      confidence: CONFIDENCE.medium,
      byPerson: false,
      at: row.at,
      session: held.storedAs,
      evidence: exchange.slice(0, 1).map((first) => evidenceOf(first)),
    });
  }
  return notes;
}
