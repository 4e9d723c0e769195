// The plain data that the four layers pass along. Times are milliseconds since the epoch.

export const MEMORY_TYPES = ['fact', 'decision', 'pitfall', 'preference'] as const;
export const STATUSES = ['active', 'superseded', 'archived', 'withdrawn'] as const;
export type MemoryType = (typeof MEMORY_TYPES)[number];
export type Status = (typeof STATUSES)[number];

/** The project of a preference that holds for all of a person's work. */
export const GLOBAL = 'global';
/** The project of what was said outside any project: found by search, never injected. */
export const UNFILED = 'unfiled';

export const CONFIDENCE = { high: 0.9, medium: 0.6, low: 0.3 } as const;
export const CONFIRMED_FROM = 0.5;
export const isUnconfirmed = ({ confidence }: { confidence: number }): boolean => confidence < CONFIRMED_FROM;

/** A stretch of a turn that is not its speaker's own prose. */
export type Span = [start: number, end: number, origin: 'pasted' | 'code' | 'log'];

export interface Turn {
  /** This store's key for the row. `id` is the same in every store. */
  n: number;
  id: string;
  project: string;
  session: string;
  /** The place in the session, from 0. */
  seq: number;
  /** The `seq` of the prompt that this turn is, or answers. */
  exchange: number;
  /** `error` is the digest of a failed command. */
  role: 'user' | 'assistant' | 'error';
  content: string;
  spans: Span[];
  at: number;
  /** False for a headless session's turns, which only a search finds. */
  quotable: boolean;
}

export type NewTurn = Pick<Turn, 'id' | 'role' | 'content' | 'spans' | 'at'>;

export interface Session {
  id: string;
  project: string;
  client: string;
  /** `excluded` sessions store nothing, now or by a later import. */
  mode: 'on' | 'headless' | 'excluded';
  /** Where it ran, when that is known. */
  folder: string | null;
  started_at: number;
  last_at: number;
  /** The files that Claude changed, latest last. */
  files: string[];
  /** The next `seq`. The counts below say how far each background task has come. */
  turn_count: number;
  embedded: number;
  embedded_by: string;
  judged: number;
  read: number;
  /** The reader may see turns below this. It stays put while the reader is off. */
  readable: number;
  /** Some turns below `read` were stored while the reader was off, and it has not seen them. */
  read_in_part: boolean;
}

/** Something in the repository that a memory names, and that was there when it was looked for. */
export interface Anchor {
  kind: 'file' | 'script' | 'dependency';
  name: string;
  /** The file itself, or the manifest that lists it, from the repository's root. */
  path: string;
}

export interface Memory {
  n: number;
  id: string;
  owner: string;
  project: string;
  content: string;
  type: MemoryType;
  tags: string[];
  confidence: number;
  status: Status;
  superseded_by: string | null;
  pinned: boolean;
  /** Stated as holding for now only. */
  provisional: boolean;
  /** Who wrote it: the person, Claude in the conversation, one of the two other judges, or an import. */
  origin: 'manual' | 'claude' | 'local' | 'reader' | 'import';
  /** What was going on when it came up. It is searched, never shown to the model. */
  situation: string;
  /** When it applies, in the reader's words. */
  cues: string[];
  /** Its folder, in a repository of several packages. */
  package: string | null;
  /** Null until the repository has been looked at. */
  anchors: Anchor[] | null;
  /** The name of an anchor that has gone. */
  outdated: string | null;
  source_session: string | null;
  source_turn: string | null;
  embedding_model: string | null;
  created_at: number;
  updated_at: number;
  /** The time of its latest evidence, which decides between two statements. */
  stated_at: number;
  last_accessed: number | null;
}

/** An exchange that stated a memory, named by its first turn. */
export interface Evidence {
  turn: string;
  session: string;
  exchange: number;
  at: number;
  /** Claude only repeated what it had been given. That proves nothing, but goes stale with the memory. */
  echo: boolean;
}

/** One step in a memory's history. `before` holds what is needed to take the step back. */
export interface Change {
  n: number;
  project: string;
  memory: string;
  kind: 'saved' | 'reinforced' | 'superseded' | 'edited' | 'withdrawn' | 'archived' | 'restored';
  before: Partial<Memory>;
  session: string | null;
  at: number;
  /** Whether the person has been told. */
  announced: boolean;
}

/** Two active memories that may contradict each other. `memory` is the later. */
export interface Conflict {
  project: string;
  memory: string;
  other: string;
  at: number;
}

export interface InjectedItem {
  id: string;
  kind: 'memory' | 'turn' | 'session';
  /** Why it was given or withheld, in a word or two. */
  reason: string;
  given: boolean;
  scores: Record<string, number>;
}

export interface Injection {
  n: number;
  project: string;
  session: string;
  moment: 'brief' | 'prompt' | 'failure' | 'resume';
  /** Null for a session that stores nothing. */
  prompt: string | null;
  /** The gate's belief that the prompt needed memory. */
  need: number | null;
  items: InjectedItem[];
  tokens: number;
  at: number;
}

export const shortId = (id: string): string => id.slice(0, 8);
