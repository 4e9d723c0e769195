// The library. Importing it starts nothing and opens nothing.
import type { MemoryOptions, OpenMemory } from './library/types.ts';
import { StetError } from './system/errors.ts';
import { NODE_NEEDED, nodeIsTooOld } from './system/node-version.ts';

export type { MemoryRecord, Observed, Recollection, Remembered, SearchResult } from './engine/views.ts';
export type * from './library/types.ts';
export type { Llm } from './models/llm.ts';
export type { MemoryType } from './records.ts';
export { StetError };

export async function openMemory(options: MemoryOptions = {}): Promise<OpenMemory> {
  if (nodeIsTooOld())
    throw new StetError(
      'unavailable',
      `The Stet library needs Node ${NODE_NEEDED} or later, and this is ${process.versions.node}.`,
    );
  return (await import('./library/open.ts')).open(options);
}
