import type { Embedder, EmbedOptions } from '../embedder.ts';
import { GRANITE, modelIsPrepared } from './granite.ts';
import { InferenceThread } from './inference-thread.ts';
import { runtimeIsInstalled } from './runtime.ts';

export interface InferenceRequest {
  text: string;
  maxTokens: number;
}

export const localModelIsReady = (cache: string): boolean => modelIsPrepared(cache) && runtimeIsInstalled(cache);

/** The default embedder, in a thread of its own. */
export class LocalEmbedder implements Embedder {
  readonly model: string = GRANITE.name;
  readonly #thread: InferenceThread<InferenceRequest, Float32Array>;

  constructor(cache: string) {
    this.#thread = new InferenceThread({ model: 'embedding model', cache });
  }

  embed(texts: string[], { maxTokens = GRANITE.maxTokens, urgent }: EmbedOptions = {}): Promise<Float32Array[]> {
    const requests = texts.map((text) => ({ text, maxTokens }));
    return this.#thread.ask(requests, urgent);
  }

  close(): Promise<void> {
    return this.#thread.close();
  }
}
