// Puts the lines of an export into a store, with their own ids and dates. The store may hold some of them already.
import { survivorOf } from '../../projects/resolver.ts';
import { type Change, GLOBAL, type Memory, type Turn, UNFILED } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import { addMarks } from '../../store/transfer.ts';
import { appendTurns } from '../append.ts';
import { maskSecrets } from '../redact/patterns.ts';
import { redact } from '../redact/redact.ts';
import { labelled } from '../spans.ts';
import type { Read } from './export-format.ts';
import { derivedId, type Intake } from './intake.ts';

type Words = Partial<Pick<Memory, 'content' | 'situation' | 'tags' | 'cues'>>;

/** An export is a file like any other: it may have been edited, or written before a kind of secret was known. */
async function redacted<T extends Words>(fields: T): Promise<T> {
  const clean = { ...fields };
  for (const name of ['content', 'situation'] as const) if (fields[name]) clean[name] = await redact(fields[name]);
  for (const name of ['tags', 'cues'] as const)
    if (fields[name]) clean[name] = await Promise.all(fields[name].map((text) => redact(text)));
  return clean;
}

export class Restoration {
  readonly #intake: Intake;
  readonly #store: Store;
  /** What the store barred before this file added exclusions of its own, by project and by session. */
  readonly #bars = new Map<string, number>();
  /** The active memories that the store had before, by their project and words. */
  readonly #twins = new Map<string, Set<string>>();

  constructor(intake: Intake) {
    this.#intake = intake;
    this.#store = intake.job.store;
  }

  /** `lines` are all of one kind. */
  async add(lines: Read[]): Promise<void> {
    const { dryRun } = this.#intake.job;
    const only = <Kind extends Read['kind']>(kind: Kind): Read<Kind>[] =>
      lines.filter((line): line is Read<Kind> => line.kind === kind);
    for (const project of only('project')) await this.#addProject(project);
    for (const session of only('session')) await this.#addSession(session);
    for (const turns of Map.groupBy(only('turn'), (turn) => turn.session).values()) await this.#addTurns(turns);
    if (only('memory').length) await this.#intake.job.reconciling(() => this.#addMemories(only('memory')));
    if (dryRun) return;
    for (const { name, value } of only('state')) {
      // A project that lives on in this store was not merged here.
      const isAlive = name.startsWith('merged ') && (await this.#store.projects.get(name.slice('merged '.length)));
      if (!isAlive && !(await this.#store.state.get(name))) await this.#store.state.set(name, value);
    }
    await addMarks(this.#store.access, only('forgotten'));
  }

  async #barredUntil(project: string, session?: string | null): Promise<number> {
    const { tombstones, sessions } = this.#store;
    if (!this.#bars.has(project)) this.#bars.set(project, await this.#intake.barredUntil(project));
    if (!session) return this.#bars.get(project)!;
    const name = `session ${session}`;
    if (!this.#bars.has(name)) {
      const isExcluded = (await sessions.get(session))?.mode === 'excluded';
      this.#bars.set(name, isExcluded ? Infinity : ((await tombstones.when('session', session)) ?? -Infinity));
    }
    return Math.max(this.#bars.get(project)!, this.#bars.get(name)!);
  }

  async #addProject({ id, name, excluded, folders, active_days }: Read<'project'>): Promise<void> {
    const project = await survivorOf(this.#store, id);
    const barredUntil = await this.#barredUntil(project);
    if (this.#intake.job.dryRun) return;
    await this.#store.transaction(async ({ projects }) => {
      if (project !== GLOBAL && project !== UNFILED && !(await projects.get(project))) {
        await projects.ensure(project, await redact(name));
        await projects.update(project, { excluded });
      }
      for (const folder of folders)
        if (!(await projects.folders([folder.path])).length) await projects.saveFolder({ ...folder, project });
      for (const day of active_days) if (day >= barredUntil) await projects.markActive(project, [day]);
    });
  }

  async #addSession({ kind: _kind, ...line }: Read<'session'>): Promise<void> {
    const session = {
      ...line,
      project: await survivorOf(this.#store, line.project),
      files: line.files.map(maskSecrets),
    };
    if (session.last_at < (await this.#barredUntil(session.project, session.id))) return;
    this.#intake.sessions.add(session.id);
    if (this.#intake.job.dryRun) return;
    await this.#store.transaction(async ({ sessions }) => {
      if (await sessions.get(session.id)) return;
      await sessions.ensure(session);
      await sessions.update(session.id, session);
    });
  }

  /** `lines` are of one session. */
  async #addTurns(lines: Read<'turn'>[]): Promise<void> {
    const { session: id, at } = lines[0]!;
    const project = (await this.#store.sessions.get(id))?.project ?? (await survivorOf(this.#store, lines[0]!.project));
    const turns: Omit<Turn, 'n'>[] = [];
    for (const { kind: _kind, ...turn } of await this.#intake.wanted(lines, await this.#barredUntil(project, id))) {
      const content = await redact(turn.content);
      turns.push({ ...turn, project, ...(content !== turn.content && labelled(content, turn.role)) });
    }
    if (this.#intake.job.dryRun) this.#intake.tally.turns += turns.length;
    if (this.#intake.job.dryRun || !turns.length) return;

    await this.#store.transaction(async (store) => {
      await ensureProject(store, project);
      const session = await store.sessions.ensure({
        id,
        project,
        client: 'import',
        mode: 'on',
        folder: null,
        started_at: at,
      });
      const places = turns.map(({ seq }) => seq);
      const [first, end] = [Math.min(...places), Math.max(...places) + 1];
      const taken = (await store.turns.range(id, first, end)).map(({ seq }) => seq);
      // A session that went on differently in this store keeps its order, and gains these at its end.
      if (new Set([...places, ...taken]).size < places.length + taken.length) {
        const added = await appendTurns(store, id, { turns });
        this.#intake.tally.turns += added;
        return;
      }
      await store.turns.insert(turns);
      await store.sessions.update(id, {
        turn_count: Math.max(session.turn_count, end),
        embedded: Math.min(session.embedded, first),
        ...(end > session.turn_count && { last_at: Math.max(session.last_at, ...turns.map((turn) => turn.at)) }),
      });
      this.#intake.tally.turns += turns.length;
    });
  }

  /** Two stores that read one transcript make the same memory under two ids. */
  async #hasTwin({ project, content, status }: Read<'memory'>): Promise<boolean> {
    if (!this.#twins.has(project)) {
      const active = await this.#store.memories.list({ projects: [project], statuses: ['active'] });
      this.#twins.set(project, new Set(active.map((memory) => derivedId(memory.content))));
    }
    return status === 'active' && this.#twins.get(project)!.has(derivedId(content));
  }

  async #addMemories(lines: Read<'memory'>[]): Promise<void> {
    const { tally, job } = this.#intake;
    const { memories, tombstones } = this.#store;
    const wanted: Read<'memory'>[] = [];
    for (const given of lines) {
      const line = { ...(await redacted(given)), project: await survivorOf(this.#store, given.project) };
      const known = await memories.get(line.id);
      if (known ? known.updated_at >= line.updated_at : await this.#hasTwin(line)) continue;
      // Words that were said again after they were forgotten are a new memory.
      const barredUntil = Math.max(
        await this.#barredUntil(line.project, line.source_session),
        (await tombstones.when('content', line.content)) ?? -Infinity,
      );
      if (line.created_at < barredUntil || (await tombstones.when('memory', line.id))) {
        tally.withheld++;
        continue;
      }
      if (!known && this.#intake.isFirst(line.id)) tally.memories++;
      for (const step of line.history) step.before = await redacted(step.before);
      wanted.push(line);
    }
    if (job.dryRun) return;
    await this.#store.transaction(async (store) => {
      for (const line of wanted) await putMemory(store, line);
    });
  }
}

/** For lines that come without their project's. */
async function ensureProject(store: Store, project: string): Promise<void> {
  if (project !== GLOBAL && project !== UNFILED) await store.projects.ensure(project, project);
}

/** Adds a memory, or brings the store's older copy up to date. Nothing that points at what was forgotten is kept. */
async function putMemory(store: Store, line: Read<'memory'>): Promise<void> {
  const { kind: _kind, related_ids, exchanges, conflicts, history, ...fields } = line;
  const cited = exchanges.map(({ turn }) => turn);
  const buried = await store.tombstones.find('turn', cited);
  const evidence = exchanges.filter(({ turn }) => !buried.has(turn));
  if (exchanges.some(({ turn, echo }) => buried.has(turn) && !echo))
    Object.assign(fields, { situation: '', source_turn: evidence.find(({ echo }) => !echo)?.turn ?? null });
  if (fields.superseded_by && (await store.tombstones.when('memory', fields.superseded_by)))
    fields.superseded_by = null;

  await ensureProject(store, fields.project);
  const known = await store.memories.get(fields.id);
  const memory = await (known
    ? store.memories.update(known, fields)
    : store.memories.insert({ ...fields, embedding_model: null }));
  const { id, project } = memory;
  for (const step of history)
    if (!known || step.at > known.updated_at)
      await store.changes.add({ ...step, kind: step.kind as Change['kind'], project, memory: id });

  // This store may number the exchanges differently.
  const here = new Map((await store.turns.byIds(cited)).map((turn) => [turn.id, turn]));
  await store.relations.addEvidence(
    memory,
    evidence.map((row) => {
      const { session, exchange } = here.get(row.turn) ?? row;
      return { ...row, session, exchange };
    }),
  );
  // Both memories of a pair list it, so it is added when the second arrives.
  await store.relations.link(memory, await store.memories.byIds(related_ids));
  for (const conflict of conflicts) {
    const pair = await store.memories.byIds([conflict.memory, conflict.other]);
    const later = pair.find((side) => side.id === conflict.memory);
    if (pair.length === 2) await store.relations.addConflict({ ...conflict, project: later!.project });
  }
}
