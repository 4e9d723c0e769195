import { says, withoutFiller } from '../../language/cues.ts';
import { entitiesIn, numbersIn } from '../../language/entities.ts';
import { clausesOf, joinSentences } from '../../language/sentences.ts';
import { tokensOf } from '../../language/size.ts';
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
  statements: Scored[];
}

/** Below this many tokens, a statement seldom says what it is about. */
const TOO_SHORT = 12;
const SYMPTOM_TOKENS = 26;
/** A sentence adds nothing if more than this share of its words is there already. */
const REPEATS = 0.6;
const RESTATES = 0.3;
const FIX_WITHIN = 6;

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
  while (last > 0 && !lasts(last) && !says(clauses[last]!.text, 'everywhere') && !valuesIn(clauses[last]!.text).length)
    last--;
  return withoutFiller(sentence.slice(0, clauses[last]?.end)).replace(/[，,；;：:]\s*$/, '');
}

const valuesIn = (text: string): string[] => [...entitiesIn(text), ...numbersIn(text)];

/** A sentence cut from its surroundings may have half a pair of brackets. */
function balanced(sentence: string): string {
  const open: number[] = [];
  const strays = new Set<number>();
  for (const { 0: bracket, index } of sentence.matchAll(/[(（)）]/g)) {
    if ('(（'.includes(bracket)) open.push(index);
    else if (open.pop() === undefined) strays.add(index);
  }
  const whole = sentence.replace(/[(（)）]/g, (bracket, index) =>
    strays.has(index) || open.includes(index) ? ' ' : bracket,
  );
  return whole.trim().replace(/^[(（]([^()（）]*)[)）]([.。]?)$/, '$1$2');
}

/** Builds a memory around the best sentence: its likely companions, and whatever it needs to be read alone. */
export function draftOf(statements: Scored[]): Draft | undefined {
  const ranked = statements.toSorted((a, b) => b.belief - a.belief);
  const best = ranked.find(({ part }) => part === 'lead');
  if (!best) return undefined;
  const chosen = [best];
  const text = (): string => chosen.map((statement) => statement.text).join(' ');
  const bringsValue = (statement: Scored): boolean => valuesIn(statement.text).some((value) => !text().includes(value));
  function add(statement: Scored | undefined): void {
    if (!statement || chosen.includes(statement) || tokensOf(text() + statement.text) > JUDGE.memoryTokens) return;
    if (coverage(termsOf(statement.text), new Set(termsOf(text()))) <= REPEATS || bringsValue(statement))
      chosen.push(statement);
  }
  const beside = ({ byPerson, index }: Scored, step: number): Scored | undefined =>
    statements.find((other) => other.byPerson === byPerson && other.index === index + step);
  const [prompt, reply] = [true, false].map((byPerson) =>
    ranked.filter((statement) => statement.byPerson === byPerson),
  ) as [Scored[], Scored[]];

  // Sentences far apart in a long message are about different things. One that gives a name or a number need be less likely.
  const isLikely = (statement: Scored): boolean =>
    says(statement.text, 'everywhere') ||
    statement.belief >= best.belief * (bringsValue(statement) ? JUDGE.valueShare : JUDGE.companionShare);
  const own = (best.byPerson ? prompt : reply).filter(({ part }) => part !== 'symptom');
  for (const statement of [...own, ...own]) {
    if (isLikely(statement) && chosen.some(({ index }) => Math.abs(index - statement.index) === 1)) add(statement);
  }
  for (const statement of [...chosen]) if (says(statement.text, 'backReference')) add(beside(statement, -1));

  const confirming = prompt.find(({ part, belief }) => part === 'lead' && belief >= best.belief * JUDGE.companionShare);
  if (best.byPerson) {
    // "The second one" means what the reply says it does, and "wrap it as usual" gets its name there.
    const answers = reply.filter(({ part, index }) => part === 'lead' || (index < 2 && reply.length <= 3));
    const isBare = tokensOf(text()) < TOO_SHORT || says(text(), 'choice');
    const naming = answers.find(
      (one) =>
        one.part === 'lead' &&
        (one.belief >= best.belief * JUDGE.companionShare ||
          entitiesIn(one.text).some((name) => !text().includes(name))),
    );
    // In a long reply, the sentence that says the person's point again usually says it better.
    const said = termsOf(text());
    const restating = reply
      .map((one) => ({ one, shared: coverage(said, new Set(termsOf(one.text))) }))
      .sort((a, b) => b.shared - a.shared)[0];
    const gloss =
      tokensOf(text()) < 2 * TOO_SHORT && restating?.one.part === 'support' && restating.shared >= RESTATES
        ? restating.one
        : undefined;
    add(naming ?? gloss ?? (isBare ? answers[0] : undefined));
  } else {
    // A cause is no use without its fix, nor either without the symptom.
    const after = reply.filter(({ index }) => index > best.index && index <= best.index + FIX_WITHIN);
    if (chosen.length === 1) add(after.find((statement) => says(statement.text, 'fix') || bringsValue(statement)));
    const previous = beside(best, -1);
    if (previous && says(previous.text, 'diagnosis')) add(previous);
    const symptom =
      prompt.length <= 3
        ? prompt.find((statement) => tokensOf(statement.text) > 5 && tokensOf(statement.text) <= SYMPTOM_TOKENS)
        : undefined;
    add(confirming ?? symptom);
  }

  const inOrder = statements.filter((statement) => chosen.includes(statement));
  const content = joinSentences(
    inOrder
      .map((one) =>
        balanced(
          one.byPerson && one.part === 'lead' && (best.byPerson || one === confirming)
            ? trimmed(one.text)
            : withoutFiller(one.text),
        ),
      )
      .filter(Boolean),
  );
  const byPerson = best.byPerson || (confirming !== undefined && chosen.includes(confirming));
  // A choice that nothing explains cannot be read alone.
  const isEmptyChoice =
    chosen.length === 1 && says(content, 'choice') && tokensOf(content) < TOO_SHORT && !content.includes(': ');
  return content && !isEmptyChoice ? { content, belief: best.belief, byPerson, statements: inOrder } : undefined;
}
