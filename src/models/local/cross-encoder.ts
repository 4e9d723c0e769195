import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { Tokenizer } from '@huggingface/tokenizers';
import { MMARCO, type RerankerPaths } from './mmarco.ts';
import type { Runtime } from './runtime.ts';
import { Safetensors } from './safetensors.ts';

export interface Pair {
  query: string;
  text: string;
}

const QUERY_TOKENS = 64;
const TEXT_TOKENS = 256;
/** The longest piece in the vocabulary. */
const CHARACTERS_A_TOKEN = 16;
/** Where a text spells one of the model's own markers, which must stay text. */
const MARKER = /<(?=(?:\/?s|pad|unk|mask)>)/g;

/** Loads the reranker into this thread, which each call then blocks. */
export async function loadCrossEncoder(
  runtime: Runtime,
  paths: RerankerPaths,
): Promise<(pair: Pair) => Promise<number>> {
  const { startToken, endToken, firstPosition, width } = MMARCO;
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(paths.tokenizer, 'utf8')), {});
  const session = await runtime.InferenceSession.create(paths.graph, {
    intraOpNumThreads: Math.min(availableParallelism(), 4),
    enableMemPattern: false,
    logSeverityLevel: 3,
    // Spinning threads would take the processor from a prompt's embedding.
    extra: { session: { intra_op: { allow_spinning: '0' } } },
  });
  const weights = new Safetensors(paths.weights);

  function tokensOf(text: string, limit: number): number[] {
    const head = text
      .slice(0, limit * CHARACTERS_A_TOKEN)
      .toWellFormed()
      .replace(MARKER, '< ');
    return tokenizer.encode(head, { add_special_tokens: false }).ids.slice(0, limit);
  }
  const rows = (table: string, indexes: number[]) =>
    new runtime.Tensor('float32', weights.rows(`roberta.embeddings.${table}.weight`, indexes), [
      1,
      indexes.length,
      width,
    ]);

  return async ({ query, text }) => {
    const tokens = [
      startToken,
      ...tokensOf(query, QUERY_TOKENS),
      endToken,
      endToken,
      ...tokensOf(text, TEXT_TOKENS),
      endToken,
    ];
    const places = tokens.map((_, i) => firstPosition + i);
    const output = await session.run({
      words: rows('word_embeddings', tokens),
      positions: rows('position_embeddings', places),
    });
    return output[session.outputNames[0]!]!.data[0] as number;
  };
}
