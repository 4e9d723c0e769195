import { stemmer } from 'stemmer';
import { EN } from './en.ts';
import { foldChinese } from './fold.ts';
import { ZH } from './zh.ts';

const UNSPACED = '\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af';
const LETTER = `[[\\p{L}\\p{N}_]--[${UNSPACED}]]`;
const PIECES = new RegExp(`([${UNSPACED}]+)|${LETTER}+(?:[\\-.\\/]${LETTER}+)*`, 'gv');
const PARTS = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}]+|\d+/gu;
const PLAIN_WORD = /^\p{L}\p{Ll}*$/u;
const LONGEST_TERM = 64;
const STOP_WORDS = new Set([...EN.stopWords.split(' '), ...ZH.stopWords]);
const known = new Map<string, string[]>();

/**
 * What keyword search matches on: stems of words, identifiers whole and split, and Han characters alone and in pairs.
 * Both stores index exactly these, so nothing that a person types is ever search syntax.
 */
export function termsOf(text: string): string[] {
  const terms: string[] = [];
  for (const [piece, unspaced] of text.normalize('NFKC').matchAll(PIECES)) {
    if (!unspaced) {
      for (const term of wordTerms(piece)) terms.push(term);
      continue;
    }
    const run = foldChinese(unspaced);
    for (let i = 0; i < run.length; i++) {
      if (!STOP_WORDS.has(run[i]!)) terms.push(run[i]!);
      if (i + 1 < run.length) terms.push(run.slice(i, i + 2));
    }
  }
  return terms;
}

function wordTerms(word: string): string[] {
  let terms = known.get(word);
  if (terms) return terms;
  const lower = word.toLowerCase();
  if (PLAIN_WORD.test(word)) terms = stemOf(lower);
  else {
    const parts = /^[\d.]+$/.test(word) ? [] : (word.slice(0, 4 * LONGEST_TERM).match(PARTS) ?? []);
    const split = parts.length > 1 ? parts.flatMap((part) => stemOf(part.toLowerCase())) : [];
    terms = [/^[a-z]+$/.test(lower) ? stemmer(lower.slice(0, LONGEST_TERM)) : lower.slice(0, LONGEST_TERM), ...split];
  }
  if (known.size > 50_000) known.clear();
  if (word.length <= LONGEST_TERM) known.set(word, terms);
  return terms;
}

function stemOf(word: string): string[] {
  if (STOP_WORDS.has(word) || /^[a-z]$/.test(word)) return [];
  return [stemmer(EN.irregular.get(word) ?? word.slice(0, LONGEST_TERM))];
}

export function counted(terms: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}

/** The share of `part` that `whole` also has. */
export function coverage(part: Iterable<string>, whole: Set<string>): number {
  const own = new Set(part);
  return own.size ? own.intersection(whole).size / own.size : 0;
}
