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

/** What the conversation's structure says, on top of the classifiers, in log-odds. */
function structure(
  { reply, failed }: Exchange,
  { content, byPerson }: Draft,
  isReport: boolean,
  accepted: boolean,
): number {
  const { bonus } = JUDGE;
  const solved = failed && says(content, 'diagnosis') && says(content, 'fix') && !says(reply, 'slip');
  const signs: [boolean, number][] = [
    [isReport, bonus.report],
    [accepted, bonus.accepted],
    [byPerson && says(content, 'policy'), bonus.policy],
    [!isReport && byPerson && says(content, 'standing'), bonus.rule],
    [!isReport && entitiesIn(content).length > 0, bonus.naming],
    [!isReport && solved, bonus.solved],
  ];
  return signs.reduce((sum, [holds, weight]) => sum + Number(holds) * weight, 0);
}

/** How likely it is that the draft lasts, by the exchange as a whole and by its best sentence. */
export function lastingBelief(
  context: Pick<Context, 'space'>,
  exchange: Exchange,
  features: Features,
  draft: Draft,
): number {
  const whole = logit(modelFor(context, 'lasting'), features);
  const sentence = Math.log(draft.belief / (1 - draft.belief + 1e-9));
  // In a report of work done, every sentence is one of a crowd, and scores low whatever it says.
  const isReport = tokensOf(exchange.reply) > JUDGE.briefReplyTokens;
  const weight = isReport ? JUDGE.sentenceWeightInReports : JUDGE.sentenceWeight;
  const rambling = JUDGE.ramblingPenalty * Math.max(0, Math.log(tokensOf(exchange.prompt) / JUDGE.briefPromptTokens));
  return sigmoid(
    (1 - weight) * whole +
      weight * sentence -
      rambling +
      structure(exchange, draft, isReport, Boolean(features.values.accepted)),
  );
}
