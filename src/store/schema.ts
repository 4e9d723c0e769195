import type { Generated, Kysely } from 'kysely';
import type { Change, Conflict, Evidence, Injection, Memory, Session, Turn } from '../records.ts';

/** A record as a row: lists and objects are JSON text, booleans are 0 or 1, and the database picks `n`. */
type Row<T> = { owner: string } & {
  [K in keyof T]: K extends 'n'
    ? Generated<number>
    : T[K] extends boolean
      ? number
      : NonNullable<T[K]> extends object
        ? string | Extract<T[K], null>
        : T[K];
};

export interface Project {
  id: string;
  name: string;
  /** Nothing is captured or recalled in an excluded project. */
  excluded: boolean;
}

/** Which project a folder belonged to when it was last seen. */
export interface Folder {
  path: string;
  /** What the folder itself said it was. It differs from `project` after a merge. */
  identity: string;
  project: string;
  /** Set by the person, for this folder and all under it. */
  linked: boolean;
}

/** A transcript file, and how far it has been read. */
export interface Source {
  path: string;
  session: string | null;
  read_bytes: number;
  /** It may have grown since. */
  pending: boolean;
  skipped: number;
  /** Commands whose results had not been written yet, as `[call id, redacted command]`. */
  open_commands: [string, string][];
}

export interface Tables {
  schema_version: { version: number };
  projects: Row<Project>;
  folders: Row<Folder>;
  active_days: Row<{ project: string; day: number }>;
  sessions: Row<Session>;
  sources: Row<Source>;
  turns: Row<Turn>;
  memories: Row<Memory>;
  evidence: Row<Evidence & { project: string; memory: string }>;
  links: Row<{ project: string; memory: string; other: string }>;
  changes: Row<Change>;
  conflicts: Row<Conflict>;
  injections: Row<Injection>;
  given: Row<{ project: string; session: string; context: string; item: string; at: number }>;
  tombstones: Row<{ mark: string; at: number }>;
  state: Row<{ name: string; value: string }>;
  shelves: Row<{ project: string; kind: string; documents: number; terms: number }>;
}

export type Db = Kysely<Tables>;

export interface Codec<T> {
  encode(record: Partial<T>): never;
  decode(row: object): T;
}

/** Converts between a record and its row, given which of its fields are JSON and which are flags. */
export function codec<T>(json: (keyof T & string)[], flags: (keyof T & string)[]): Codec<T> {
  return {
    encode(record) {
      const row: Record<string, unknown> = { ...record };
      for (const field of json) if (row[field]) row[field] = JSON.stringify(row[field]);
      for (const field of flags) if (row[field] !== undefined) row[field] = Number(row[field]);
      return row as never;
    },
    decode(row) {
      const record = row as Record<string, unknown>;
      for (const field of json) record[field] &&= JSON.parse(record[field] as string);
      for (const field of flags) record[field] = Boolean(record[field]);
      return record as T;
    },
  };
}
