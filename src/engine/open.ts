import { join } from 'node:path';
import type { Embedder } from '../models/embedder.ts';
import { EndpointEmbedder } from '../models/endpoint-embedder.ts';
import { LocalEmbedder, localModelIsReady } from '../models/local/local-embedder.ts';
import { readSettings, type Settings } from '../settings.ts';
import { snapshotBackend, sqliteBackend } from '../store/sqlite/backend.ts';
import { Store } from '../store/store.ts';
import { StetError } from '../system/errors.ts';
import { recordFault } from '../system/faults.ts';
import { cacheFolder } from '../system/paths.ts';
import { Engine, type EngineOptions } from './engine.ts';

export interface OpenOptions
  extends Partial<Pick<EngineOptions, 'background' | 'embedder' | 'llm' | 'now' | 'reranker'>> {
  home: string;
  owner?: string;
  /** How long a write waits for another process. */
  lockWaitMs?: number;
  /** Work on a copy in memory, which is thrown away. */
  snapshot?: boolean;
}

export const storePath = (home: string): string => join(home, 'stet.db');

export function embedderFor({ embedder: { url, model, dimensions } }: Settings): Embedder | undefined {
  if (!url) return localModelIsReady(cacheFolder()) ? new LocalEmbedder(cacheFolder()) : undefined;
  if (!model) throw new StetError('invalid', 'embedder.url is set, so embedder.model must name the model to ask for.');
  return new EndpointEmbedder({ url, model, dimensions, apiKey: process.env.STET_EMBED_API_KEY });
}

/** An engine on the store in `home`, as its settings describe it. */
export async function openEngine({ home, owner, lockWaitMs, snapshot, ...options }: OpenOptions): Promise<Engine> {
  const settings = readSettings(home);
  const backend = snapshot ? snapshotBackend(storePath(home)) : sqliteBackend(storePath(home), lockWaitMs);
  return new Engine({
    store: await Store.open(backend, owner),
    settings,
    background: true,
    onFault: (where, error) => recordFault(home, where, error),
    ...options,
    embedder: options.embedder ?? (() => embedderFor(settings)),
  });
}
