import { EXPORTED_STATE, type ExportKind, MEMORY_TIMES, type Written } from '../../capture/importers/export-format.ts';
import { GLOBAL, type Memory, type Turn, UNFILED } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import { DAY_MS } from '../../store/tables/projects.ts';
import { conflictsOf, keysAfter, marksAfter, type Slice, sessionsAfter, stateAfter } from '../../store/transfer.ts';
import { type Call, placeOf } from '../call.ts';
import { iso, presentMemories } from '../present.ts';
import type { Checked } from '../schemas.ts';

export interface ExportPage {
  lines: Written[];
  /** What to ask for the next page `after`. Unset once there is no more. */
  next?: string;
}

const PAGE = 500;

const turnLine = ({ n: _n, at, ...turn }: Turn): Written<'turn'> => ({ kind: 'turn', ...turn, at: iso(at) });

/** One of a memory's earlier states, with its fields in one order whoever wrote them. */
const earlier = (before: Partial<Memory>): object =>
  Object.fromEntries(
    Object.entries(before)
      .sort(([a], [b]) => a.localeCompare(b))
      .map(([name, value]) => [name, value !== null && MEMORY_TIMES.includes(name as never) ? iso(+value) : value]),
  );

async function memoryLines(store: Store, memories: Memory[], projects?: string[]): Promise<Written<'memory'>[]> {
  const ids = memories.map(({ id }) => id);
  const records = await presentMemories(store, memories);
  const evidence = Map.groupBy(await store.relations.evidenceFor(ids), (row) => row.memory);
  const history = Map.groupBy(await store.changes.of(ids), (row) => row.memory);
  const conflicts = await conflictsOf(store.access, ids);
  // A global memory has links into projects that this export leaves out.
  const others = [...records.flatMap((record) => record.related_ids), ...conflicts.flatMap((c) => [c.memory, c.other])];
  const inView = projects && new Set((await store.memories.list({ ids: others, projects })).map(({ id }) => id));
  const isExported = (id: string): boolean => inView?.has(id) ?? true;

  return records.map((record, index) => ({
    kind: 'memory',
    ...record,
    related_ids: record.related_ids.filter(isExported).sort(),
    situation: memories[index]!.situation,
    anchors: memories[index]!.anchors,
    exchanges: (evidence.get(record.id) ?? []).map(({ memory: _memory, ...row }) => ({ ...row, at: iso(row.at) })),
    conflicts: conflicts
      .filter(({ memory, other }) => [memory, other].includes(record.id) && [memory, other].every(isExported))
      .map((conflict) => ({ ...conflict, at: iso(conflict.at) })),
    history: (history.get(record.id) ?? []).map(({ kind, before, session, at, announced }) => ({
      kind,
      before: earlier(before),
      session,
      at: iso(at),
      announced,
    })),
  }));
}

async function stored<T extends Turn | Memory>(
  store: Store,
  table: 'turns' | 'memories',
  slice: Slice,
): Promise<{ rows: T[]; next?: string }> {
  const keys = await keysAfter(store.access, table, slice);
  const rows = await store[table].byKeys(
    keys.map(({ n }) => n),
    [...new Set(keys.map(({ project }) => project))],
  );
  return { rows: (rows as T[]).sort((a, b) => a.n - b.n), next: keys.at(-1)?.n.toString() };
}

const PAGES: Record<ExportKind, (store: Store, slice: Slice) => Promise<ExportPage>> = {
  async project(store, { projects }) {
    const listed = (await store.projects.list()).filter(({ id }) => id !== GLOBAL && id !== UNFILED);
    const ids = [GLOBAL, ...listed.map(({ id }) => id).sort(), UNFILED].filter((id) => projects?.includes(id) ?? true);
    const lines: Written<'project'>[] = [];
    for (const id of ids) {
      const { name = id, excluded = false, folders: paths = [] } = listed.find((project) => project.id === id) ?? {};
      const folders = (await store.projects.folders(paths))
        .map(({ path, identity, linked }) => ({ path, identity, linked }))
        .sort((a, b) => a.path.localeCompare(b.path));
      const active_days = (await store.projects.activeDays(id)).map((day) => iso(day * DAY_MS).slice(0, 10));
      lines.push({ kind: 'project', id, name, excluded, folders, active_days });
    }
    return { lines };
  },
  async session(store, slice) {
    const sessions = await sessionsAfter(store, slice);
    const lines = sessions.map((session): Written<'session'> => {
      const { id, project, client, mode, folder, files, turn_count, judged, read, readable, read_in_part } = session;
      const times = { started_at: iso(session.started_at), last_at: iso(session.last_at) };
      const progress = { turn_count, judged, read, readable, read_in_part };
      return { kind: 'session', id, project, client, mode, folder, ...times, files, ...progress };
    });
    return { lines, next: sessions.at(-1)?.id };
  },
  async turn(store, slice) {
    const { rows, next } = await stored<Turn>(store, 'turns', slice);
    return { lines: rows.map(turnLine), next };
  },
  async memory(store, slice) {
    const { rows, next } = await stored<Memory>(store, 'memories', slice);
    return { lines: await memoryLines(store, rows, slice.projects), next };
  },
  // These two belong to no project, so only an export of all has them.
  async state(store, slice) {
    const rows = slice.projects ? [] : await stateAfter(store.access, EXPORTED_STATE, slice);
    return { lines: rows.map((row) => ({ kind: 'state', ...row })), next: rows.at(-1)?.name };
  },
  async forgotten(store, slice) {
    const rows = slice.projects ? [] : await marksAfter(store.access, slice);
    return { lines: rows.map(({ mark, at }) => ({ kind: 'forgotten', mark, at: iso(at) })), next: rows.at(-1)?.mark };
  },
};

/** One page of one kind of line, so that neither side ever holds a whole export. */
export async function exportPage(call: Call, input: Checked<'export'>): Promise<ExportPage> {
  const { all, kind, after, project, session } = input;
  const { store } = call.runtime;
  if (kind === 'project') while (await call.background.ingest());
  const inView = all ? undefined : [(await placeOf(call)).project, GLOBAL];
  const projects = project ? [project].filter((id) => inView?.includes(id) ?? true) : inView;
  if (kind !== 'turn' || !session) return PAGES[kind](store, { projects, after, limit: PAGE });
  const turns = await store.turns.list({ sessions: [session] });
  return { lines: turns.filter((turn) => projects?.includes(turn.project) ?? true).map(turnLine) };
}
