// Where every importer hands in what it has read. Redaction, repeats, forgetting and dry runs are settled here.
import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import type { Context } from '../../context.ts';
import { LIMITS } from '../../limits.ts';
import type { Place, ProjectResolver } from '../../projects/resolver.ts';
import { type MemoryType, type NewTurn, UNFILED } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import type { NewSession } from '../../store/tables/sessions.ts';
import { moveSessions } from '../../store/upkeep.ts';
import { appendTurns, turnOf } from '../append.ts';
import type { Candidate } from '../candidate.ts';
import { typeOf } from '../describe.ts';
import { reconcile } from '../reconcile/reconcile.ts';
import { MASK, maskSecrets } from '../redact/patterns.ts';
import { redact } from '../redact/redact.ts';

export interface ImportJob {
  store: Store;
  resolver: ProjectResolver;
  now: number;
  /** Runs work that changes memories when its turn comes. */
  reconciling<T>(work: (context: Context) => Promise<T>): Promise<T>;
  /** Finds the caller's project, for notes that name none. */
  here(store: Store): Promise<Place>;
  /** Whether the caller named that project. Only then do conversations from outside any folder go to it. */
  assigned: boolean;
  /** Treat a headless session as any other. */
  attended: boolean;
  dryRun: boolean;
  /** Hears how far through its notes a file is. */
  onNote(done: number, total: number): void;
}

/** Which project a source's own name for one was taken to mean. */
export interface Mapping {
  from: string;
  project: string;
  name: string;
  by: 'folder' | 'name' | 'new';
  sessions: number;
}

export interface Tally {
  files: number;
  /** Files that could not be read to their end. */
  failed: number;
  turns: number;
  memories: number;
  /** Lines or records that could not be read. The rest were kept. */
  skipped: number;
  /** Records left out because they were forgotten, or belong to what is excluded. */
  withheld: number;
  /** What went wrong, each with its file and place. */
  problems: string[];
  mappings: Mapping[];
}

/** A message as its source has it, not yet redacted. */
export interface Message {
  id: string;
  role: 'user' | 'assistant';
  text: string;
  at: number;
}

/** A statement as its source has it, not yet redacted. */
export interface Note
  extends Pick<Candidate, 'project' | 'content' | 'confidence' | 'at' | 'byPerson'>,
    Pick<Candidate, 'tags' | 'situation' | 'pinned' | 'session' | 'evidence'> {
  place: string;
  type?: MemoryType;
  /** When it was first said, if that is earlier than `at`. */
  createdAt?: number;
  /** Names a note that its source rewrites in place, so that the new words replace the old. */
  slot?: string;
}

const LISTED_PROBLEMS = 1000;
const TURNS_A_STEP = 200;
const ROLLED_BACK = Symbol('rolled back');

/** An id in the form of a UUID that is the same each time for the same parts. */
export const derivedId = (...parts: unknown[]): string =>
  hash('sha256', JSON.stringify(parts)).replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');

export class Intake {
  readonly job: ImportJob;
  readonly tally: Tally = {
    files: 0,
    failed: 0,
    turns: 0,
    memories: 0,
    skipped: 0,
    withheld: 0,
    problems: [],
    mappings: [],
  };
  /** The sessions that the files hold, new or not. */
  readonly sessions: Set<string> = new Set();
  /** The file being read. */
  path = '';
  /** What a dry run has counted, since it cannot find that in the store. */
  readonly #counted = new Set<string>();

  constructor(job: ImportJob) {
    this.job = job;
  }

  warn(message: string): void {
    if (this.tally.problems.length < LISTED_PROBLEMS) this.tally.problems.push(`${this.path}: ${maskSecrets(message)}`);
  }

  readonly reject = (place: string, why: string): void => {
    this.tally.skipped++;
    this.warn(`${place} was skipped: ${why}`);
  };

  /** Meanwhile `job.store` is the transaction's. */
  async inOneTransaction(work: () => Promise<void>): Promise<void> {
    const { store } = this.job;
    try {
      await store.transaction((within) => {
        this.job.store = within;
        return work();
      });
    } finally {
      this.job.store = store;
    }
  }

  /** Finding a project may add it, which a dry run takes back. */
  async locate<T>(find: (store: Store) => Promise<T>): Promise<T> {
    const { store, dryRun } = this.job;
    if (!dryRun) return find(store);
    let found: T | undefined;
    await store
      .transaction(async (tx) => {
        found = await find(tx);
        throw ROLLED_BACK;
      })
      .catch((error) => {
        if (error !== ROLLED_BACK) throw error;
      });
    return found!;
  }

  async here(): Promise<string> {
    return (await this.locate(this.job.here)).project;
  }

  async named(name: string): Promise<string> {
    const clean = await redact(name);
    return (await this.locate((store) => this.job.resolver.named(store, clean, true))).project;
  }

  async ofFolder(folder: string): Promise<string> {
    return (await this.locate((store) => this.job.resolver.ofFolder(store, folder, 'remembered'))).project;
  }

  /** The time before which nothing of this project or session is wanted: all time, if either is excluded. */
  async barredUntil(project: string, session?: string | null): Promise<number> {
    const { store } = this.job;
    if ((await store.projects.get(project))?.excluded) return Infinity;
    if (session && (await store.sessions.get(session))?.mode === 'excluded') return Infinity;
    return Math.max(
      (await store.tombstones.when('project', project)) ?? -Infinity,
      (session ? await store.tombstones.when('session', session) : undefined) ?? -Infinity,
    );
  }

  /** False for what a dry run has met already. */
  isFirst(id: string): boolean {
    return !this.job.dryRun || this.#counted.size < this.#counted.add(id).size;
  }

  /** Those of these turns that the store neither has nor has forgotten. */
  async wanted<T extends Pick<NewTurn, 'id' | 'at'>>(turns: T[], barredUntil: number): Promise<T[]> {
    const { store } = this.job;
    const ids = turns.map(({ id }) => id);
    const seen = new Set((await store.turns.byIds(ids)).map(({ id }) => id));
    const buried = await store.tombstones.find('turn', ids);
    const unknown = turns.filter(({ id }) => seen.size < seen.add(id).size && this.isFirst(id));
    const wanted = unknown.filter(({ id, at }) => !buried.has(id) && at >= barredUntil);
    this.tally.withheld += unknown.length - wanted.length;
    return wanted;
  }

  /** Adds a conversation's new messages. With `historyOnly`, the local judge makes no memories of them. */
  async conversation(session: NewSession, messages: Message[], historyOnly = false): Promise<void> {
    const { store, dryRun, assigned } = this.job;
    const known = await store.sessions.get(session.id);
    const isFiled = assigned && known?.project === UNFILED && session.project !== UNFILED;
    const barredUntil = await this.barredUntil(known && !isFiled ? known.project : session.project, session.id);
    this.sessions.add(session.id);
    if (isFiled && !dryRun && barredUntil < Infinity)
      await this.job.reconciling(() => moveSessions(store, [session.id], UNFILED, session.project));

    for (let from = 0; from < messages.length; from += TURNS_A_STEP) {
      const turns: NewTurn[] = [];
      for (const message of await this.wanted(messages.slice(from, from + TURNS_A_STEP), barredUntil)) {
        const turn = await turnOf({ kind: 'said', ...message }, message.at);
        if (turn) turns.push(turn);
      }
      if (dryRun) this.tally.turns += turns.length;
      else if (turns.length) {
        await store.transaction(async (tx) => {
          const { turn_count } = await tx.sessions.ensure(session);
          const added = await appendTurns(tx, session.id, { turns });
          if (historyOnly) await tx.sessions.update(session.id, { judged: turn_count + added });
          this.tally.turns += added;
        });
      }
      await setImmediate();
    }
  }

  /** Reconciles one file's notes with what is known. Returns the id of the memory that each became, if any. */
  async notes(notes: Note[]): Promise<(string | undefined)[]> {
    const ids: (string | undefined)[] = [];
    // Notes written at one time stand side by side: none is an update of another.
    const peers = new Map<number, string[]>();
    for (const note of notes) {
      this.job.onNote(ids.length, notes.length);
      if (!peers.has(note.at)) peers.set(note.at, []);
      const id = await this.#note(note, peers.get(note.at)!);
      if (id) peers.get(note.at)!.push(id);
      ids.push(id);
      await setImmediate();
    }
    return ids;
  }

  async #note({ place, slot, createdAt, ...note }: Note, stands: string[]): Promise<string | undefined> {
    const { store, dryRun, now } = this.job;
    const content = (await redact(stripVTControlCharacters(note.content).replaceAll('\u00a0', ' '))).trim();
    if (content.length > LIMITS.memoryCharacters)
      return void this.reject(place, `a memory may have ${LIMITS.memoryCharacters} characters at most; split it`);
    if (!/[\p{L}\p{N}]/u.test(content.replaceAll(MASK, '')))
      return void this.reject(place, 'nothing is left once secrets and private spans are taken out');

    // The mark outlasts an edit, a merge with another memory and a replacement, none of which an import may undo.
    const mark = `imported ${derivedId(note.project, content)}`;
    const known = await store.state.get<string>(mark);
    const isForgotten = known
      ? await store.tombstones.when('memory', known)
      : (await store.tombstones.when('content', content)) ||
        note.at < (await this.barredUntil(note.project, note.session));
    if (isForgotten) return void this.tally.withheld++;
    if (known) return known;
    if (dryRun) {
      if (this.isFirst(mark)) this.tally.memories++;
      return undefined;
    }

    const slotMark = slot && `imported ${derivedId(slot)}`;
    const earlier = slotMark && (await store.state.get<string>(slotMark));
    const candidate: Candidate = {
      ...note,
      content,
      type: note.type ?? typeOf(content),
      tags: note.tags && (await Promise.all(note.tags.map((tag) => redact(tag)))).filter(Boolean),
      situation: await redact(note.situation ?? '', LIMITS.errorDigestCharacters),
      origin: 'import',
      // A date in the future would outrank all that is said until then.
      at: Math.min(note.at, now),
      replaces: earlier ? [earlier] : [],
      stands,
    };
    return this.job.reconciling(async (context) => {
      const { action, memory } = (await reconcile(context, candidate))!;
      await store.transaction(async (tx) => {
        await tx.state.set(mark, memory.id);
        if (action !== 'saved') return;
        if (slotMark) await tx.state.set(slotMark, memory.id);
        if (createdAt && createdAt < memory.created_at) await tx.memories.update(memory, { created_at: createdAt });
        this.tally.memories++;
      });
      return memory.id;
    });
  }
}
