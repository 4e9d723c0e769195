import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { ProjectResolver } from '../projects/resolver.ts';
import { type NewTurn, UNFILED } from '../records.ts';
import type { Source } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import { parsedOrNull } from '../system/json.ts';
import { appendTurns, turnOf } from './append.ts';
import { maskSecrets } from './redact/patterns.ts';
import { withoutPrivate } from './redact/redact.ts';
import { type Entry, readRecord } from './transcript/claude-code.ts';
import { linesOf } from './transcript/lines.ts';

export interface IngestOptions {
  resolver: ProjectResolver;
  /** The reader may see what is added. */
  readable: boolean;
  /** Treat a headless session as any other, as `STET_MODE=on` does. */
  attended?: boolean;
}

export interface Ingested {
  turns: number;
  /** Lines that were not JSON, or were past the limit. */
  skipped: number;
  sessions: string[];
}

/** Small enough that a prompt never waits long behind one. */
const BATCH = { turns: 200, bytes: 2 * 1024 * 1024 };
const KEPT_OPEN_COMMANDS = 20;

interface Batch {
  session: string;
  first: Entry;
  turns: NewTurn[];
  files: string[];
  /** What Stet gave this context, and when. */
  recalled: [ids: string[], at: number][];
}

/** Reads a Claude Code transcript from where it was left. Each batch and its offset are saved together. */
export async function ingestTranscript(store: Store, path: string, options: IngestOptions): Promise<Ingested> {
  const { size, mtimeMs } = statSync(path);
  const known = await store.sessions.source(path);
  // A file that has shrunk was rewritten. Reading it again doubles nothing, as records keep their ids.
  const source: Source = size < known.read_bytes ? { ...known, read_bytes: 0, skipped: 0 } : known;
  const open = new Map(source.open_commands);
  const result: Ingested = { turns: 0, skipped: 0, sessions: source.session ? [source.session] : [] };
  let batch: Batch | undefined;
  let offset = source.read_bytes;
  let at = Math.floor(mtimeMs);

  async function flush(): Promise<void> {
    const ready = batch;
    batch = undefined;
    const project = ready && (await projectFor(store, ready, options));
    source.read_bytes = offset;
    source.open_commands = [...open]
      .slice(-KEPT_OPEN_COMMANDS)
      .map(([id, command]) => [id, maskSecrets(withoutPrivate(command).slice(0, 4000)).slice(0, 120)]);
    await store.transaction(async (tx) => {
      if (ready && project) result.turns += await save(tx, ready, project, options);
      if (ready && !result.sessions.includes(ready.session)) result.sessions.push(ready.session);
      source.session ??= ready?.session ?? null;
      const excluded = source.session && (await tx.sessions.get(source.session))?.mode === 'excluded';
      await tx.sessions.saveSource({ ...source, ...(excluded && { open_commands: [] }) });
    });
    await setImmediate();
  }

  for (const line of linesOf(path, offset)) {
    const value = line.text === null ? null : parsedOrNull(line.text);
    if (value === null && !line.complete) break;
    if (value === null && line.text?.trim() !== '') {
      result.skipped++;
      source.skipped++;
    }
    const entry = readRecord(value, open);
    if (entry.happenings.length) {
      const session = entry.session ?? source.session ?? basename(path, '.jsonl');
      if (batch && batch.session !== session) await flush();
      at = entry.at || at;
      batch ??= { session, first: { ...entry, at }, turns: [], files: [], recalled: [] };
      await gather(batch, entry, at);
    }
    offset = line.end;
    if ((batch?.turns.length ?? 0) >= BATCH.turns || offset - source.read_bytes >= BATCH.bytes) await flush();
  }
  if (offset !== source.read_bytes) await flush();
  return result;
}

async function gather(batch: Batch, { happenings }: Entry, at: number): Promise<void> {
  for (const happening of happenings) {
    if (happening.kind === 'changed') batch.files.push(maskSecrets(happening.file.slice(0, 500)));
    else if (happening.kind === 'recalled') batch.recalled.push([happening.ids, at]);
    else {
      const turn = await turnOf(happening, at);
      if (turn) batch.turns.push(turn);
    }
  }
}

/** A hook's word for the session comes first, since a record's `cwd` follows every `cd`. */
async function projectFor(store: Store, { session, first }: Batch, { resolver }: IngestOptions): Promise<string> {
  const known = await store.sessions.get(session);
  if (known) return known.project;
  return first.folder ? (await resolver.ofFolder(store, first.folder, 'remembered')).project : UNFILED;
}

async function save(
  store: Store,
  batch: Batch,
  project: string,
  { readable, attended }: IngestOptions,
): Promise<number> {
  const { session: id, first, turns, files, recalled } = batch;
  const mode = first.headless && !attended ? 'headless' : 'on';
  await store.sessions.ensure({
    id,
    project,
    client: 'claude-code',
    mode,
    folder: first.folder ?? null,
    started_at: first.at,
  });
  for (const [ids, at] of recalled)
    await store.injections.give({ project, session: id, context: 'transcript' }, ids, at);
  return appendTurns(store, id, { turns, files, readable });
}
