import { type Cue, cuesIn, says } from '../../language/cues.ts';
import { entitiesIn } from '../../language/entities.ts';
import { clausesOf, plain, sentencesOf } from '../../language/sentences.ts';
import { tokensOf } from '../../language/size.ts';
import { coverage, termsOf } from '../../language/terms.ts';
import { type Features, flags, probability, wordBag } from '../../learning/linear.ts';
import { WORD_WEIGHTS } from '../../learning/weights.ts';
import { JUDGE } from '../../tuning.ts';
import type { Exchange } from '../exchange.ts';
import { chosenOption } from './option.ts';
import { logSize, type Shape, shapeOf } from './shape.ts';

/** A sentence of an exchange. */
export interface Statement {
  text: string;
  byPerson: boolean;
  /** Its place among its speaker's sentences. */
  index: number;
  /** `lead` may be the heart of a memory, `support` may only stand beside one, and `symptom` may only introduce one. */
  part: 'lead' | 'support' | 'symptom';
  features: Features;
}

export interface Scored extends Statement {
  /** How likely it is to last, by its words and its setting. */
  belief: number;
}

const SENTENCE_CUES: Cue[] = [
  'standing',
  'cause',
  'fix',
  'slip',
  'hedge',
  'change',
  'negation',
  'correction',
  'everywhere',
  'choice',
  'acknowledgement',
  'backReference',
];
/** Of a longer text, the start and the end are read. */
const MOST_SENTENCES = 40;

/** A sentence without the question at its end. Nothing is left of one that is all question. */
function asserted(sentence: string): string {
  const clauses = clausesOf(sentence);
  const first = clauses.findIndex(
    ({ text }, i) => says(text, 'question') && (i === 0 || !says(text, 'negation') || /[?？吗]\s*$/.test(sentence)),
  );
  return first < 0 ? sentence : sentence.slice(0, clauses[first - 1]?.end ?? 0);
}

/** The rules before the classifier: questions, musings, ramblings and an agent's running commentary never last. */
function partOf(text: string, byPerson: boolean, shape: Shape): Statement['part'] | undefined {
  const size = tokensOf(text);
  if (byPerson && shape.accepted && says(text, 'choice')) return 'lead';
  if (size < 3 || size > JUDGE.longestSentenceTokens || says(text, 'pleasantry')) return undefined;
  if (byPerson)
    return tokensOf(asserted(text)) < 3 ||
      says(text, 'hypothetical') ||
      (says(text, 'errand') && !says(text, 'standing'))
      ? 'symptom'
      : 'lead';
  if (says(text, 'narration') || /[?？]$/.test(text)) return undefined;
  const explains = shape.troubled || says(text, 'cause') || says(text, 'fix') || shape.briefPrompt;
  const concludes =
    (shape.briefReply && explains) ||
    (shape.troubled && says(text, 'cause')) ||
    (shape.accepted && says(text, 'acknowledgement'));
  return concludes ? 'lead' : 'support';
}

/** In a prompt of many lines, or one that holds a paste, a paragraph in which nobody speaks is more of the paste. */
function spokenIn({ prompt, output, failed }: Exchange): string {
  const paragraphs = prompt.split(/\n\s*\n/);
  if (paragraphs.length === 1 && prompt.split('\n').length <= 2 && (failed || !output)) return prompt;
  return paragraphs.filter((paragraph) => says(paragraph, 'voice')).join('\n');
}

export function statementsOf(exchange: Exchange, previous: Exchange | undefined): Statement[] {
  const shape = shapeOf(exchange, previous);
  const spoken = spokenIn(exchange);
  const sides = [exchange.prompt, exchange.reply];
  const termsOfSide = sides.map((text) => new Set(termsOf(text)));
  const earlier = new Set(termsOf(previous?.reply ?? ''));
  return sides.flatMap((side, isReply) => {
    const byPerson = !isReply;
    const who = byPerson ? 'person' : 'claude';
    const all = sentencesOf(side).map(({ text }, index) => ({ raw: text, whole: plain(text), index }));
    const read =
      all.length > MOST_SENTENCES ? [...all.slice(0, MOST_SENTENCES / 2), ...all.slice(-MOST_SENTENCES / 2)] : all;
    return read.flatMap(({ raw, whole, index }): Statement[] => {
      const part =
        /^#|^\||\|$/.test(raw) || (byPerson && !spoken.includes(raw)) ? undefined : partOf(whole, byPerson, shape);
      if (!part) return [];
      const picks = byPerson && shape.accepted && says(whole, 'choice') && chosenOption(whole, previous!.reply);
      const text = byPerson && part === 'lead' ? asserted(whole) : whole;
      const terms = termsOf(text);
      const own: Features['values'] = {
        ...shape.values,
        ...flags('says', cuesIn(text, SENTENCE_CUES)),
        [part]: 1,
        size: Math.min(logSize(text), 1.15),
        short: tokensOf(text) < 7,
        thenAsks: text !== whole,
        first: index === 0,
        last: index === all.length - 1,
        crowd: Math.log(all.length),
        bullet: /^(?:[-*+•]|\d{1,2}[.、)])/.test(raw),
        names: entitiesIn(text).length > 0,
        number: /\d/.test(text),
        echoesOtherSide: coverage(terms, termsOfSide[1 - isReply]!),
        echoesEarlier: coverage(terms, earlier),
        afterCause: index > 0 && says(all[index - 1]!.whole, 'cause'),
      };
      const values = Object.fromEntries(Object.entries(own).map(([name, value]) => [`${who}.${name}`, value]));
      return [
        {
          text: picks ? `${text.replace(/[.。!！]$/, '')}: ${picks}` : text,
          byPerson,
          index,
          part,
          features: { values, bags: [wordBag(who, text)] },
        },
      ];
    });
  });
}

export function scored(statements: Statement[]): Scored[] {
  const model = WORD_WEIGHTS.model('sentence');
  return statements.map((statement) => ({ ...statement, belief: probability(model, statement.features) }));
}
