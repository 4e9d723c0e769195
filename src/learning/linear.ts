import { foldChinese } from '../language/fold.ts';
import { dot } from '../models/vectors.ts';

/** What a model sees of one thing. Each kind is regularised by itself. */
export interface Features {
  /** Measurements and flags. */
  values: Record<string, number | boolean>;
  /** Bags of words and word pairs, each scaled to unit length. */
  bags?: string[][];
  /** Embeddings, in a fixed order. One that is missing counts as zeros. */
  vectors?: (Float32Array | undefined)[];
}

export interface Linear {
  bias: number;
  values: Record<string, number>;
  words: Map<string, number>;
  vectors: number[][];
}

export function logit(model: Linear, { values, bags = [], vectors = [] }: Features): number {
  let sum = model.bias;
  for (const name in values) sum += (model.values[name] ?? 0) * Number(values[name]);
  for (const bag of bags) {
    let inBag = 0;
    for (const word of bag) inBag += model.words.get(word) ?? 0;
    sum += inBag * bagScale(bag);
  }
  model.vectors.forEach((weights, i) => {
    if (vectors[i]) sum += dot(weights, vectors[i]);
  });
  return sum;
}

/** The floor keeps one word of a very short text from counting for everything. */
export const bagScale = (bag: string[]): number => 1 / Math.sqrt(bag.length + 8);

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

export const probability = (model: Linear, features: Features): number => sigmoid(logit(model, features));

/** The chance that all of several things hold. Each has feature names of its own. */
export const jointProbability = (model: Linear, factors: Features[]): number =>
  factors.reduce((product, features) => product * probability(model, features), 1);

const TOKENS = /`[^`\n]{1,80}`|[a-z][\w']*(?:[./-]\w+)*|\d[\d.,:]*|[\u3400-\u9fff]|[?？!！:：,，"“]/gi;

function wordClass(token: string): string {
  if (/^\d/.test(token)) return '<num>';
  if (/^`|[_./]|[a-z][A-Z]|\d/.test(token)) return '<code>';
  return token.normalize('NFKC').toLowerCase();
}

/** A text's words and word pairs, behind `prefix`. Numbers and code stand for their kind. */
export function wordBag(prefix: string, text: string): string[] {
  const bag = new Set<string>();
  let previous = '^';
  for (const token of foldChinese(text).match(TOKENS) ?? []) {
    const word = wordClass(token);
    bag.add(`${prefix}:${word}`).add(`${prefix}:${previous} ${word}`);
    previous = word;
  }
  return [...bag.add(`${prefix}:${previous} $`)];
}

/** Flags named `prefix.name`, for each of `names`. */
export function flags(prefix: string, names: readonly string[]): Record<string, number> {
  return Object.fromEntries(names.map((name) => [`${prefix}.${name}`, 1]));
}
