import type { Embedder } from '../../src/models/embedder.ts';
import type { Corpus, Rankings } from './corpus.ts';

export interface Searcher {
  search(query: string): Promise<Rankings>;
  close(): Promise<void>;
}

/** Stores a corpus, with `folder` for its files, and then answers queries. */
export type Contender = (corpus: Corpus, embedder: Embedder, folder: string) => Promise<Searcher>;
