import { z } from 'zod';
import { StetError } from '../system/errors.ts';
import type { Embedder } from './embedder.ts';
import { normalised } from './vectors.ts';

export interface Endpoint {
  /** The base URL, to which `/embeddings` is added. */
  url: string;
  model: string;
  /** What the model must return. Unset, the first answer decides. */
  dimensions?: number;
  apiKey?: string;
}

const BATCH = 10; // the smallest limit among common providers
const SILENCE_MS = 60_000;
const Answer = z.object({
  data: z.array(z.object({ index: z.number().optional(), embedding: z.array(z.number()).min(1) })),
});

/** Any OpenAI-compatible embeddings endpoint. */
export class EndpointEmbedder implements Embedder {
  readonly model: string;
  readonly #endpoint: Endpoint;
  #dimensions: number | undefined;
  #fetch: typeof fetch | undefined;

  constructor(endpoint: Endpoint) {
    this.model = endpoint.model;
    this.#endpoint = endpoint;
    this.#dimensions = endpoint.dimensions;
  }

  async embed(texts: string[]): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    for (let at = 0; at < texts.length; at += BATCH)
      vectors.push(...(await this.#request(texts.slice(at, at + BATCH))));
    return vectors;
  }

  async #request(texts: string[]): Promise<Float32Array[]> {
    const { url, model, apiKey } = this.#endpoint;
    const where = `The embeddings endpoint at ${new URL(url).host}`;
    const { networkReason, patientFetch } = await import('../system/network.ts');
    this.#fetch ??= patientFetch(SILENCE_MS);
    const response = await this.#fetch(`${url.replace(/\/+$/, '')}/embeddings`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: JSON.stringify({ model, input: texts.map((text) => text || ' '), encoding_format: 'float' }),
    }).catch((error) => {
      throw new StetError('unavailable', `${where} cannot be reached: ${networkReason(error)}.`);
    });
    const answer = Answer.safeParse(await response.json().catch(() => null));
    if (!response.ok)
      throw new StetError('unavailable', `${where} answered HTTP ${response.status} for model ${model}.`);
    if (answer.data?.data.length !== texts.length) {
      throw new StetError('unavailable', `${where} did not answer with one embedding for each text.`);
    }
    return answer.data.data
      .sort((a, b) => (a.index ?? 0) - (b.index ?? 0))
      .map(({ embedding }) => {
        this.#dimensions ??= embedding.length;
        if (embedding.length === this.#dimensions) return normalised(Float32Array.from(embedding));
        throw new StetError(
          'invalid',
          `${where} returned ${embedding.length} dimensions for ${model}, not ${this.#dimensions}. Correct embedder.model or embedder.dimensions in the settings.`,
        );
      });
  }
}
