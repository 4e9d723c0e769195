// The library. Importing it starts nothing and opens nothing.
import type { MemoryRecord, Recollection, Remembered, SearchResult } from './engine/views.ts';
import type { MemoryType } from './records.ts';
import { StetError } from './system/errors.ts';
import { NODE_NEEDED, nodeIsTooOld } from './system/node-version.ts';
import { homeFolder } from './system/paths.ts';

export type { MemoryRecord, Recollection, Remembered, SearchResult };
export { StetError };

export interface MemoryOptions {
  /** A project's name or id. A new name makes a project. Unset, it is the current folder's. */
  project?: string;
  /** The folder of the store. Unset, it is the one that the command line uses. */
  home?: string;
}

export interface OpenMemory {
  remember(
    content: string,
    options?: { type?: MemoryType; tags?: string[]; global?: boolean; pinned?: boolean; replaces?: string[] },
  ): Promise<Remembered>;
  /** The block to put in front of the model for a prompt. Its `text` is '' if nothing bears. */
  recall(prompt: string, options?: { recent?: string[] }): Promise<Recollection>;
  search(
    query: string,
    options?: { limit?: number; source?: 'all' | 'memories' | 'history' },
  ): Promise<{ results: SearchResult[] }>;
  update(
    id: string,
    changes: { content?: string; type?: MemoryType; tags?: string[]; pinned?: boolean },
  ): Promise<MemoryRecord>;
  forget(id: string): Promise<void>;
  close(): Promise<void>;
}

export async function openMemory({ project, home = homeFolder() }: MemoryOptions = {}): Promise<OpenMemory> {
  if (nodeIsTooOld())
    throw new StetError(
      'unavailable',
      `The Stet library needs Node ${NODE_NEEDED} or later, and this is ${process.versions.node}.`,
    );
  const engine = await (await import('./engine/open.ts')).openEngine({ home, background: false });
  const { store, resolver } = engine.runtime;
  const caller = project
    ? { project: (await resolver.named(store, project, true)).project }
    : { folder: process.cwd() };
  return {
    remember: (content, options) => engine.call('remember', caller, { ...options, content }),
    recall: (prompt, options) => engine.call('recall', caller, { ...options, prompt }),
    search: (query, options) => engine.call('search', caller, { ...options, query }),
    update: (id, changes) => engine.call('update', caller, { ...changes, id }),
    forget: async (id) => void (await engine.call('forget', caller, { id })),
    close: () => engine.close(),
  };
}
