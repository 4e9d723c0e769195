import { says, withoutFiller } from '../../language/cues.ts';
import { entitiesIn, numbersIn } from '../../language/entities.ts';
import { clausesOf, joinSentences } from '../../language/sentences.ts';
import { clip, tokensOf } from '../../language/size.ts';
import { coverage, termsOf } from '../../language/terms.ts';
import { type Features, probability, wordBag } from '../../learning/linear.ts';
import { WORD_WEIGHTS } from '../../learning/weights.ts';
import { JUDGE } from '../../tuning.ts';
import type { Scored } from './sentences.ts';

/** The lasting part of an exchange, in its speakers' own words. */
export interface Draft {
  content: string;
  /** The belief in its best sentence. */
  belief: number;
  /** False if it is Claude's claim alone. */
  byPerson: boolean;
}

/** Below this many tokens, a statement seldom says what it is about. */
const TOO_SHORT = 12;
const SYMPTOM_TOKENS = 26;

export function clauseFeatures(clause: string, index: number, count: number): Features {
  const values = {
    first: index === 0,
    last: index === count - 1,
    number: /\d/.test(clause),
    names: entitiesIn(clause).length > 0,
    question: says(clause, 'question'),
    size: Math.log1p(tokensOf(clause)) / 3,
  };
  return { values, bags: [wordBag('clause', clause)] };
}

/** A sentence without the passing order or the grumble at its end. Its start stays, as that names the subject. */
function trimmed(sentence: string): string {
  const clauses = clausesOf(sentence);
  const lasts = (i: number): boolean =>
    probability(WORD_WEIGHTS.model('clause'), clauseFeatures(clauses[i]!.text, i, clauses.length)) >= JUDGE.clauseFloor;
  let last = clauses.length - 1;
  while (last > 0 && !lasts(last) && !valuesIn(clauses[last]!.text).length) last--;
  return withoutFiller(sentence.slice(0, clauses[last]?.end)).replace(/[，,；;：:]\s*$/, '');
}

const valuesIn = (text: string): string[] => [...entitiesIn(text), ...numbersIn(text)];

/** Builds a memory around the best sentence: its likely companions, and whatever it needs to be read alone. */
export function draftOf(statements: Scored[]): Draft | undefined {
  const ranked = statements.toSorted((a, b) => b.belief - a.belief);
  const best = ranked[0];
  if (!best) return undefined;
  const chosen = [best];
  const text = (): string => chosen.map((statement) => statement.text).join(' ');
  function add(statement: Scored | undefined): void {
    if (!statement || chosen.includes(statement) || tokensOf(text() + statement.text) > JUDGE.memoryTokens) return;
    const repeats = coverage(termsOf(statement.text), new Set(termsOf(text()))) > 0.6;
    if (!repeats || valuesIn(statement.text).some((value) => !text().includes(value))) chosen.push(statement);
  }
  const beside = ({ byPerson, index }: Scored, step: number): Scored | undefined =>
    statements.find((other) => other.byPerson === byPerson && other.index === index + step);

  for (const statement of ranked) if (statement.belief >= best.belief * JUDGE.companionShare) add(statement);
  for (const statement of [...chosen]) if (says(statement.text, 'backReference')) add(beside(statement, -1));
  const byPerson = chosen.some((statement) => statement.byPerson);
  const reply = ranked.filter(
    (statement) => !statement.byPerson && !says(statement.text, 'narration') && !says(statement.text, 'question'),
  );
  if (!byPerson) {
    // A cause is no use without its fix, nor either without the symptom.
    add(
      reply.find(
        (statement) => statement.index > best.index && (says(statement.text, 'fix') || valuesIn(statement.text).length),
      ),
    );
    add(
      statements.find(
        (statement) => statement.byPerson && tokensOf(statement.text) <= SYMPTOM_TOKENS && tokensOf(statement.text) > 5,
      ),
    );
  } else if (chosen.every((statement) => statement.byPerson)) {
    // "The second one" means what the reply says it does.
    if (tokensOf(text()) < TOO_SHORT || says(text(), 'choice')) add(reply[0]);
  }

  const inOrder = statements.filter((statement) => chosen.includes(statement));
  const content = joinSentences(
    inOrder.map(({ text, byPerson }) => (byPerson ? trimmed(text) : withoutFiller(text))).filter(Boolean),
  );
  return content ? { content: clip(content, JUDGE.memoryTokens + 25), belief: best.belief, byPerson } : undefined;
}
