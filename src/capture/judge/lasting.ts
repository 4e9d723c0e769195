import { type Context, modelFor } from '../../context.ts';
import { clip, ends } from '../../language/size.ts';
import { type Features, logit, sigmoid, wordBag } from '../../learning/linear.ts';
import { EMBEDDING, JUDGE } from '../../tuning.ts';
import type { Exchange } from '../exchange.ts';
import type { Draft } from './draft.ts';
import { logSize, shapeOf } from './sentences.ts';

/** What the judge sees of a whole exchange and the draft made from it. */
export async function lastingFeatures(
  { space, urgent }: Pick<Context, 'space' | 'urgent'>,
  exchange: Exchange,
  previous: Exchange | undefined,
  draft: Draft,
): Promise<Features> {
  const vectors = await space?.embed([draft.content, clip(exchange.prompt, EMBEDDING.promptTokens)], {
    maxTokens: EMBEDDING.memoryTokens,
    urgent,
  });
  return {
    values: { ...shapeOf(exchange, previous), byPerson: draft.byPerson, draftSize: logSize(draft.content) },
    bags: [wordBag('prompt', ends(exchange.prompt, 600)), wordBag('reply', ends(exchange.reply, 900))],
    vectors,
  };
}

/** How likely it is that the draft lasts, by the exchange as a whole and by its best sentence. */
export function lastingBelief(context: Pick<Context, 'space'>, features: Features, draft: Draft): number {
  const whole = logit(modelFor(context, 'lasting'), features);
  const sentence = Math.log(draft.belief / (1 - draft.belief + 1e-9));
  return sigmoid((1 - JUDGE.sentenceWeight) * whole + JUDGE.sentenceWeight * sentence);
}
