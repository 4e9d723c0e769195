import { StetError } from '../../system/errors.ts';
import { cacheFolder } from '../../system/paths.ts';
import type { Reranker } from '../reranker.ts';
import type { Pair } from './cross-encoder.ts';
import { InferenceThread } from './inference-thread.ts';
import { rerankerIsPrepared } from './mmarco.ts';

let thread: InferenceThread<Pair, number> | undefined;

/**
 * The cross-encoder, in a thread apart from the embedder's, so that no prompt waits behind a search.
 * It is large, so every engine in a process shares it. While idle, it does not keep the process alive.
 */
export const localReranker: Reranker = {
  async score(query, texts) {
    const cache = cacheFolder();
    if (!rerankerIsPrepared(cache))
      throw new StetError('unavailable', 'The reranker has not been fetched. Run `stet setup` to fetch it.');
    thread ??= new InferenceThread({ model: 'reranker', cache });
    return thread.ask(texts.map((text) => ({ query, text })));
  },
};
