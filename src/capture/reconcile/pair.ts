import { contrasts, cuesIn, disowned, says } from '../../language/cues.ts';
import { entitiesIn, numbersIn } from '../../language/entities.ts';
import { foldChinese } from '../../language/fold.ts';
import { termsOf } from '../../language/terms.ts';
import { type Features, flags, wordBag } from '../../learning/linear.ts';
import { dot } from '../../models/vectors.ts';
import type { Memory } from '../../records.ts';

/** One of two statements that are being compared. */
export interface Side extends Pick<Memory, 'content' | 'situation' | 'type'> {
  session: string | null;
  vectors: Float32Array[] | undefined;
}

export interface Surroundings {
  /** From 0 for a word that every memory has to 1 for one that a single memory has. */
  rarity(term: string): number;
  /** How much nearer the two are than the next nearest pair. Negative if another is nearer. */
  margin: number;
}

export interface Comparison {
  /** Whether the two are about one thing, and what the later does to its value. A change needs both, so they multiply. */
  factors: [subject: Features, value: Features];
  /** They name different environments, platforms or the like. */
  contrast: boolean;
  /** The later, or what was said round it, tells of a change. */
  announced: boolean;
  /** The later was dictated, or is in the earlier's own words, so that a change would need no announcing. */
  stated: boolean;
  /** One sentence with another number in it, or "9443, not 8443". */
  plainSwap: boolean;
  /** There is some sign that the two disagree. */
  conflicting: boolean;
  /** The same words in the same order, give or take a few that say nothing. */
  plainRepeat: boolean;
  /** The later has a number, a name or a word in the other's place. */
  bringsValue: boolean;
  /** The cosine of the two contents, or without vectors the share of their rare words. */
  similarity: number;
}

const WORDS = /[a-z\d][\w.'/-]*\w|[a-z\d]|[\u3400-\u9fff]/g;
/** "In this repo" is said of every memory. */
const PLACE_WORDS = new Set(termsOf('repo repository project codebase always'));
const QUANTITY = /\d[\d.,:]*\s?([a-z%]+|[\u3400-\u9fff])/gi;
/** A number that says which one, as in "shard 3", where "port 3" says how much. */
const INDEXED =
  /\b(number|no\.|note|fact|item|chapter|section|service|module|shard|team|customer|tenant) #?([a-z]?\d+)\b|(第|服务|模块) ?(\d+)/gi;
const wordsOf = (text: string): string[] => foldChinese(text).toLowerCase().match(WORDS) ?? [];
const namesIn = (text: string): Set<string> =>
  new Set(
    [...entitiesIn(text), ...(text.match(/(?<=[a-z,] )[A-Z][\w-]+|(?<=[\u3400-\u9fff] ?)[A-Za-z][\w-]+/g) ?? [])].map(
      (name) => name.toLowerCase(),
    ),
  );

function weight(terms: Iterable<string>, rarity: Surroundings['rarity']): number {
  let sum = 0;
  for (const term of terms) sum += rarity(term);
  return sum;
}

/** How near two statements are, by meaning where there are vectors, and by their rare words. */
export function nearness(a: Side, b: Side, rarity: Surroundings['rarity']): number {
  const [first, second] = [a, b].map((side) => new Set(termsOf(side.content))) as [Set<string>, Set<string>];
  const words =
    weight(first.intersection(second), rarity) / (Math.sqrt(weight(first, rarity) * weight(second, rarity)) || 1);
  return a.vectors && b.vectors
    ? (dot(a.vectors[0]!, b.vectors[0]!) + dot(a.vectors.at(-1)!, b.vectors.at(-1)!) + words) / 3
    : words;
}

export const tellsOfChange = (text: string): boolean => says(text, 'overturn') || says(text, 'former');

/** Whether the two say the same, word for word. */
export const isVerbatim = (a: string, b: string): boolean =>
  wordsOf(a).join(' ') === wordsOf(b).join(' ') && wordsOf(a).length > 0;

/** Where two sentences of one frame differ: each stretch as `[earlier words, later words]`, and how much they share. */
function differences(a: string[], b: string[]): { gaps: [string[], string[]][]; shared: number; atStart: boolean } {
  const lengths = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--)
      lengths[i]![j] = a[i] === b[j] ? lengths[i + 1]![j + 1]! + 1 : Math.max(lengths[i + 1]![j]!, lengths[i]![j + 1]!);
  }
  const gaps: [string[], string[]][] = [[[], []]];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length; ) {
    if (i < a.length && a[i] === b[j]) {
      gaps.push([[], []]);
      [i, j] = [i + 1, j + 1];
    } else if (j >= b.length || (i < a.length && lengths[i + 1]![j]! >= lengths[i]![j + 1]!))
      gaps.at(-1)![0].push(a[i++]!);
    else gaps.at(-1)![1].push(b[j++]!);
  }
  const isSwap = (sides: [string[], string[]]): boolean =>
    sides.every((words) => words.length > 0) && sides.some((words) => termsOf(words.join(' ')).length > 0);
  const shared = lengths[0]![0]!;
  return {
    gaps: gaps.filter(isSwap),
    shared: shared / (Math.max(a.length, b.length) || 1),
    atStart: gaps.slice(0, Math.ceil(shared / 3)).some(isSwap),
  };
}

/** Whether the two speak of different members of one numbered series. */
function isOtherOfSeries(a: string, b: string): boolean {
  const [first, second] = [a, b].map((text) => [...text.slice(0, 30).matchAll(INDEXED)][0]?.slice(1).filter(Boolean));
  return Boolean(first && second && first[0]!.toLowerCase() === second[0]!.toLowerCase() && first[1] !== second[1]);
}

function saysNoMore(a: string[], b: string[]): boolean {
  const [first, second] = [a, b].map((terms) => terms.filter((term) => !PLACE_WORDS.has(term)).slice(0, 120)) as [
    string[],
    string[],
  ];
  const { gaps, shared } = differences(first, second);
  return gaps.length === 0 && shared >= 0.8 && second.every((term) => first.includes(term));
}

/** Compares subjects and values: the same subject with another value is a change, another subject a look-alike. */
export function compared(earlier: Side, later: Side, { rarity, margin }: Surroundings): Comparison {
  const both = <T>(read: (text: string) => T): [T, T] => [read(earlier.content), read(later.content)];
  const [oldTerms, newTerms] = both((text) => new Set(termsOf(text)));
  const [oldAll, newAll] = [earlier, later].map(
    ({ content, situation }) => new Set(termsOf(`${content}\n${situation}`)),
  ) as [Set<string>, Set<string>];
  const share = (part: Set<string>, whole: Set<string>): number =>
    weight(part.intersection(whole), rarity) / (weight(part, rarity) || 1);
  const [oldNumbers, newNumbers] = both((text) => new Set(numbersIn(text)));
  const [oldUnits, newUnits] = both(
    (text) => new Set([...text.matchAll(QUANTITY)].map((match) => match[1]!.toLowerCase())),
  );
  const [oldNames, newNames] = both(namesIn);
  const [oldDisowned, newDisowned] = both((text) => new Set(termsOf(disowned(text).join('\n'))));
  const { gaps, shared, atStart } = differences(...both((text) => wordsOf(text).slice(0, 120)));
  const sameFrame = shared >= 0.5;
  const cues = cuesIn(later.content, ['change', 'overturn', 'former', 'addition', 'standing', 'hedge']);
  const cuesAround = cuesIn(later.situation, ['change', 'overturn', 'former']);
  const announced = tellsOfChange(later.content) || tellsOfChange(later.situation);
  const near = nearness(earlier, later, rarity);
  const swapped = <T>(a: Set<T>, b: Set<T>): boolean => a.difference(b).size > 0 && b.difference(a).size > 0;
  const numberSwapped = swapped(oldNumbers, newNumbers);
  const isRare = (term: string): boolean => rarity(term) > 0.75;
  const cosine = (a: number, b: number): number =>
    earlier.vectors && later.vectors ? dot(earlier.vectors.at(a)!, later.vectors.at(b)!) : 0;

  const subject = {
    subject: 1,
    announced,
    inTalk: later.situation !== '',
    content: cosine(0, 0) * 3,
    situation: cosine(-1, -1) * 3,
    across: (cosine(0, -1) + cosine(-1, 0)) * 1.5,
    margin: Math.max(-0.3, Math.min(0.3, margin)) * 5,
    nearest: margin >= 0,
    oldKept: share(oldTerms, newAll) * 2,
    newKnown: share(newTerms, oldAll) * 2,
    rareShared: Math.log1p(weight([...oldAll.intersection(newAll)].filter(isRare), rarity)),
    sharedWords: Math.log1p(weight(oldTerms.intersection(newTerms), rarity)),
    sameType: earlier.type === later.type,
    earlierIsPitfall: earlier.type === 'pitfall',
    sameUnit: numberSwapped && oldUnits.intersection(newUnits).size > 0,
    bothHaveNumbers: oldNumbers.size > 0 && newNumbers.size > 0,
    numberOnOneSide: oldNumbers.size > 0 !== newNumbers.size > 0,
    nameKept: oldNames.intersection(newNames).size > 0,
    bothHaveNames: oldNames.size > 0 && newNames.size > 0,
    namesOld: Math.min(2, weight(newDisowned.intersection(oldTerms), rarity)),
    contrast: contrasts(earlier.content, later.content) || isOtherOfSeries(earlier.content, later.content),
    subjectSwapped: sameFrame && atStart,
    sameOpening: !atStart && wordsOf(earlier.content).slice(0, 3).join() === wordsOf(later.content).slice(0, 3).join(),
  };
  const value = {
    value: 1,
    ...flags('later', [...cues, later.type]),
    ...flags('earlier', cuesIn(earlier.content, ['change', 'hedge', 'provisional', 'addition'])),
    ...flags('around', cuesAround),
    // A person who dictates a new value just states it. In conversation, a change is nearly always announced.
    unannounced: !announced && !sameFrame,
    unannouncedInTalk: !announced && later.situation !== '',
    silentInTalk: !cues.includes('change') && !cuesAround.includes('change') && !announced && later.situation !== '',
    newQuantity: announced && numberSwapped,
    laterDisowns: newDisowned.size > 0,
    alike: Math.max(0, near - 0.5) * 5,
    sameSession: earlier.session !== null && earlier.session === later.session,
    numberSwapped,
    quantitySwapped: subject.sameUnit,
    numberKept: oldNumbers.size > 0 && oldNumbers.isSubsetOf(newNumbers),
    numberAdded: newNumbers.difference(oldNumbers).size > 0,
    nameSwapped: swapped(oldNames, newNames),
    nameAdded: newNames.difference(oldNames).size > 0,
    disownsOld: Math.min(2, weight(newDisowned.intersection(oldTerms).difference(oldDisowned), rarity)),
    ownsDisowned: Math.min(2, weight(oldDisowned.intersection(newTerms).difference(newDisowned), rarity)),
    disownsSame: oldDisowned.intersection(newDisowned).size > 0,
    negationFlips: says(earlier.content, 'negation') !== says(later.content, 'negation'),
    bothNegative: says(earlier.content, 'negation') && says(later.content, 'negation'),
    sameFrame,
    noSwap: sameFrame && gaps.length === 0,
    valueSwapped: sameFrame && gaps.length === 1 && !atStart,
    onlyNumberSwapped:
      sameFrame && gaps.length === 1 && numberSwapped && gaps[0]!.every((words) => /^\d/.test(words[0]!)),
    otherSubject: subject.subjectSwapped,
    severalSwapped: sameFrame && gaps.length > 1,
  };
  const namesOldValue = [...oldNumbers, ...oldNames].some((old) => newDisowned.has(old) && !oldDisowned.has(old));
  const bags = [wordBag('later', later.content), wordBag('around', later.situation.slice(0, 300))];
  // What is dictated is a tidy sentence, whose measures mean something else than those of talk.
  const byManner = (values: Features['values']): Features['values'] =>
    later.situation === ''
      ? { ...values, ...Object.fromEntries(Object.entries(values).map(([name, x]) => [`dictated.${name}`, x])) }
      : values;
  return {
    factors: [{ values: byManner(subject) }, { values: byManner(value), bags }],
    contrast: subject.contrast,
    announced,
    stated: sameFrame || later.situation === '',
    plainSwap:
      (value.onlyNumberSwapped && !atStart && shared >= 0.7) ||
      (namesOldValue && (value.numberAdded || value.nameAdded) && near >= 0.5),
    conflicting:
      announced || sameFrame || numberSwapped || value.nameSwapped || value.negationFlips || value.disownsOld > 0,
    plainRepeat:
      !value.negationFlips &&
      !value.numberAdded &&
      !value.ownsDisowned &&
      !value.disownsOld &&
      saysNoMore(...both(termsOf)),
    bringsValue: value.numberAdded || value.nameSwapped || value.valueSwapped || subject.subjectSwapped,
    similarity: earlier.vectors && later.vectors ? cosine(0, 0) : near,
  };
}
