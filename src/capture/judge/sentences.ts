import { type Cue, cuesIn, says } from '../../language/cues.ts';
import { entitiesIn } from '../../language/entities.ts';
import { plain, sentencesOf } from '../../language/sentences.ts';
import { tokensOf } from '../../language/size.ts';
import { coverage, termsOf } from '../../language/terms.ts';
import { type Features, flags, probability, wordBag } from '../../learning/linear.ts';
import { WORD_WEIGHTS } from '../../learning/weights.ts';
import { looksLikeError } from '../error-digest.ts';
import type { Exchange } from '../exchange.ts';

/** A sentence of an exchange that could become a memory. */
export interface Statement {
  text: string;
  byPerson: boolean;
  /** Its place among its speaker's sentences. */
  index: number;
  features: Features;
}

export interface Scored extends Statement {
  /** How likely it is to last, by its words and its setting. */
  belief: number;
}

const PROMPT_CUES: Cue[] = [
  'standing',
  'question',
  'why',
  'hypothetical',
  'complaint',
  'stillBroken',
  'choice',
  'correction',
  'change',
  'rejection',
  'pleasantry',
  'everywhere',
];
const REPLY_CUES: Cue[] = ['cause', 'fix', 'slip', 'acknowledgement', 'recommendation', 'hedge'];
const SENTENCE_CUES: Cue[] = [
  'standing',
  'question',
  'hypothetical',
  'cause',
  'fix',
  'slip',
  'narration',
  'hedge',
  'change',
  'negation',
  'correction',
  'everywhere',
];
/** Of a longer text, the start and the end are read. */
const MOST_SENTENCES = 40;

export const logSize = (text: string): number => Math.log1p(tokensOf(text)) / 3;

/** The shape of an exchange, which says how each of its sentences should be taken. */
export function shapeOf(
  { prompt, reply, output, failed }: Exchange,
  previous: Exchange | undefined,
): Record<string, number | boolean> {
  const asked = cuesIn(prompt, PROMPT_CUES);
  const offered = previous !== undefined && says(previous.reply.slice(-800), 'recommendation');
  const pastedError = !failed && looksLikeError(output);
  const troubled = failed || pastedError || asked.includes('complaint') || asked.includes('stillBroken');
  const answered = cuesIn(reply, REPLY_CUES);
  return {
    ...flags('prompt', asked),
    ...flags('reply', answered),
    failed,
    pastedError,
    pasted: !failed && !pastedError && output !== '',
    troubled,
    diagnosed: troubled && answered.includes('cause') && !answered.includes('slip'),
    accepted: offered && asked.includes('choice'),
    offered,
    promptSize: logSize(prompt),
    replySize: logSize(reply),
  };
}

export function statementsOf(exchange: Exchange, previous: Exchange | undefined): Statement[] {
  const shape = shapeOf(exchange, previous);
  const sides = [exchange.prompt, exchange.reply];
  const termsOfSide = sides.map((text) => new Set(termsOf(text)));
  const earlier = new Set(termsOf(previous?.reply ?? ''));
  return sides.flatMap((side, isReply) => {
    const who = isReply ? 'claude' : 'person';
    const all = sentencesOf(side).map(({ text }, index) => ({ raw: text, text: plain(text), index }));
    const read =
      all.length > MOST_SENTENCES ? [...all.slice(0, MOST_SENTENCES / 2), ...all.slice(-MOST_SENTENCES / 2)] : all;
    return read.flatMap(({ raw, text, index }): Statement[] => {
      if (tokensOf(text) < 3 || /^[|#]/.test(raw) || says(text, 'pleasantry')) return [];
      const terms = termsOf(text);
      const own: Features['values'] = {
        ...shape,
        ...flags('says', cuesIn(text, SENTENCE_CUES)),
        is: 1,
        size: logSize(text),
        short: tokensOf(text) < 7,
        first: index === 0,
        last: index === all.length - 1,
        crowd: Math.log(all.length),
        bullet: /^(?:[-*+•]|\d{1,2}[.、)])/.test(raw),
        names: entitiesIn(text).length > 0,
        number: /\d/.test(text),
        echoesOtherSide: coverage(terms, termsOfSide[1 - isReply]!),
        echoesEarlier: coverage(terms, earlier),
        afterCause: index > 0 && says(all[index - 1]!.text, 'cause'),
      };
      const values = Object.fromEntries(Object.entries(own).map(([name, value]) => [`${who}.${name}`, value]));
      return [{ text, byPerson: !isReply, index, features: { values, bags: [wordBag(who, text)] } }];
    });
  });
}

export function scored(statements: Statement[]): Scored[] {
  const model = WORD_WEIGHTS.model('sentence');
  return statements.map((statement) => ({ ...statement, belief: probability(model, statement.features) }));
}
