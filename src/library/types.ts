// The library's surface. These types ship with the package, so they name nothing from zod or the SDK.
import type { Content } from '../engine/spoken.ts';
import type { MemoryRecord, Observed, Recollection, Remembered, SearchResult } from '../engine/views.ts';
import type { EmbedOptions } from '../models/embedder.ts';
import type { Llm } from '../models/llm.ts';
import type { MemoryType, Status } from '../records.ts';

/** Turns texts into vectors of one length. Vectors of two `model` names are never compared. */
export interface CustomEmbedder {
  readonly model: string;
  embed(texts: string[], options?: EmbedOptions): Promise<ArrayLike<number>[]>;
}

export interface MemoryOptions {
  /** A project's name or id. A new name makes a project. Unset, it is the current folder's, or an owner's `default`. */
  project?: string;
  /** One of the application's users. Left out, the memory is the one that Claude Code and the command line use. */
  owner?: string;
  /** The folder of the store. Unset, it is the one that the command line uses. */
  home?: string;
  /** In place of the embedder in the store's settings. */
  embedder?: CustomEmbedder;
  /** Reads observed conversations, and writes, corrects and withdraws memories. Without it, no LLM is called. */
  llm?: Llm;
  /** Hears of what went wrong where no one was waiting. Unset, that is a process warning, and `stet doctor` shows it. */
  onError?(error: unknown, where: string): void;
}

/** Dates are written as 2027-01-31, or in full ISO 8601. */
export interface Filters {
  type?: MemoryType;
  tag?: string;
  session?: string;
  since?: string;
  until?: string;
  /** Every project of this owner. */
  all?: boolean;
}

export interface SearchOptions extends Filters {
  limit?: number;
  source?: 'all' | 'memories' | 'history';
  file?: string;
  /** Answer with what held at the end of this day. */
  as_of?: string;
}

export interface ConversationTurn {
  /** System turns are passed over. */
  role: 'user' | 'assistant' | 'system';
  /** Of content blocks, only the text is kept. */
  content: Content;
  /** When it was said, in ISO 8601. Unset, it is now. */
  at?: string;
}

/** A client of `@anthropic-ai/sdk`, or of one of its cloud variants. */
export interface AnthropicClient {
  middleware: readonly unknown[];
  withOptions(options: never): unknown;
}

/** What `betaMemoryTool` takes. A command that fails throws, with a message meant for the model. */
export type MemoryToolHandlers = Record<
  'view' | 'create' | 'str_replace' | 'insert' | 'delete' | 'rename',
  (command: object) => Promise<string>
>;

/** One owner's memory, seen from one project. */
export interface OwnerMemory {
  remember(
    content: string,
    options?: { type?: MemoryType; tags?: string[]; global?: boolean; pinned?: boolean; replaces?: string[] },
  ): Promise<Remembered>;
  /** Stores a conversation's turns, and keeps as memories what lasts. Turns that the session has already are skipped. */
  observe(turns: readonly ConversationTurn[], options?: { session?: string }): Promise<Observed>;
  /**
   * The block to put in front of the model for a prompt. Its `text` is '' if nothing bears. `recent` holds the turns
   * just before. A `session` is given each item only once.
   */
  recall(prompt: string, options?: { recent?: string[]; session?: string }): Promise<Recollection>;
  /** What a new conversation starts with: pinned memories, preferences, standing rules, and where work stopped. */
  brief(): Promise<Recollection>;
  /** Ranks all that it finds. `keywordOnly` says that no embedder was working. */
  search(
    query: string,
    options?: SearchOptions,
  ): Promise<{ results: SearchResult[]; keywordOnly?: true; notReranked?: string }>;
  /** This project's active memories and the global ones, latest first. */
  list(options?: Filters & { status?: Status; limit?: number; offset?: number }): Promise<MemoryRecord[]>;
  update(
    id: string,
    changes: {
      content?: string;
      type?: MemoryType;
      tags?: string[];
      pinned?: boolean;
      status?: Exclude<Status, 'superseded'>;
    },
  ): Promise<MemoryRecord>;
  /** Erases a memory with its evidence, a turn, a session or a project, and says how much that was. */
  forget(what: string | { session: string } | { project: string }): Promise<{ memories: number; turns: number }>;
  /** Returns when all of this owner's turns have been judged, embedded and, if there is an `llm`, read. */
  settle(): Promise<void>;
  /** A copy of an Anthropic client whose Messages requests are given what bears on them, and are then observed. */
  wrap<Client extends AnthropicClient>(client: Client, options?: { session?: string }): Client;
  /** A backend for the API's memory tool: `betaMemoryTool(memory.toolHandlers())`. */
  toolHandlers(): MemoryToolHandlers;
}

export interface OpenMemory extends OwnerMemory {
  /** The memory of one of the application's users, on the same connection and model. Nothing crosses between owners. */
  forOwner(owner: string, options?: { project?: string }): OwnerMemory;
  /** Fits Stet's judge and gate to a custom embedder, once for a store. It embeds some thousands of sample texts. */
  calibrate(): Promise<void>;
  /** Finishes what is under way, and closes the store for every owner. */
  close(): Promise<void>;
}
