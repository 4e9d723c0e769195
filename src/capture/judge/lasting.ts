import { type Context, modelFor } from '../../context.ts';
import { says } from '../../language/cues.ts';
import { entitiesIn } from '../../language/entities.ts';
import { clip, ends, tokensOf } from '../../language/size.ts';
import { type Features, logit, sigmoid, wordBag } from '../../learning/linear.ts';
import { EMBEDDING, JUDGE } from '../../tuning.ts';
import type { Exchange } from '../exchange.ts';
import type { Draft } from './draft.ts';
import { logSize, shapeOf } from './shape.ts';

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
    values: { ...shapeOf(exchange, previous).values, byPerson: draft.byPerson, draftSize: logSize(draft.content) },
    bags: [wordBag('prompt', ends(exchange.prompt, 600)), wordBag('reply', ends(exchange.reply, 900))],
    vectors,
  };
}

/** How likely it is that the draft lasts, by the exchange as a whole and by its best sentence. */
export function lastingBelief(
  context: Pick<Context, 'space'>,
  { prompt, reply }: Exchange,
  features: Features,
  draft: Draft,
): number {
  const whole = logit(modelFor(context, 'lasting'), features);
  const sentence = Math.log(draft.belief / (1 - draft.belief + 1e-9));
  // In a report of work done, every sentence is one of a crowd, and scores low whatever it says.
  const isReport = tokensOf(reply) > JUDGE.briefReplyTokens;
  const weight = isReport ? JUDGE.sentenceWeightInReports : JUDGE.sentenceWeight;
  const rambling = Math.max(0, Math.log(tokensOf(prompt) / JUDGE.briefPromptTokens));
  const isRule = draft.byPerson && !isReport && says(draft.content, 'standing');
  const structure =
    Number(isReport) * JUDGE.reportBonus +
    Number(features.values.accepted) * JUDGE.acceptedBonus +
    Number(isRule) * JUDGE.ruleBonus +
    Number(!isReport && entitiesIn(draft.content).length > 0) * JUDGE.namingBonus;
  return sigmoid((1 - weight) * whole + weight * sentence - JUDGE.ramblingPenalty * rambling + structure);
}
