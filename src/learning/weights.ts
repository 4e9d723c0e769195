import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../system/paths.ts';
import type { Linear } from './linear.ts';

/** The models that read words alone, and so serve every embedder. */
export type WordModelName = 'sentence' | 'clause' | 'fact' | 'decision' | 'pitfall' | 'preference';
/** The models that are fitted for each embedder, and once more for none. */
export type SpaceModelName = 'lasting' | 'changes' | 'repeats' | 'rank' | 'need';

/** A model as JSON. Its words are one string, so that a hook parses only the models that it uses. */
interface Packed extends Omit<Linear, 'words'> {
  words: string;
}

export interface WeightsFile<Name extends string> {
  /** The mean of the embedder's vectors over the training set. */
  centre?: number[];
  models: Partial<Record<Name, Packed>>;
}

export function pack({ words, ...rest }: Linear): Packed {
  return { ...rest, words: [...words].flat().join('\t') };
}

function unpack({ words, ...rest }: Packed): Linear {
  const cells = words ? words.split('\t') : [];
  const map = new Map<string, number>();
  for (let i = 0; i < cells.length; i += 2) map.set(cells[i]!, Number(cells[i + 1]));
  return { ...rest, words: map };
}

/** A set of models, read and unpacked as they are asked for. */
export class Weights<Name extends string> {
  readonly #read: () => WeightsFile<Name>;
  readonly #models = new Map<Name, Linear>();
  #file: WeightsFile<Name> | undefined;

  constructor(read: () => WeightsFile<Name>) {
    this.#read = read;
  }

  get file(): WeightsFile<Name> {
    this.#file ??= this.#read();
    return this.#file;
  }

  model(name: Name): Linear {
    if (!this.#models.has(name)) this.#models.set(name, unpack(this.file.models[name]!));
    return this.#models.get(name)!;
  }

  /** For fitting, where each stage runs on the models of the stages before it. */
  set(name: Name, model: Linear): void {
    this.file.models[name] = pack(model);
    this.#models.set(name, model);
  }
}

export const weightsPath = (name: string): string => join(packageRoot, 'weights', `${name}.json`);
const shipped = <Name extends string>(name: string): Weights<Name> =>
  new Weights(() => JSON.parse(readFileSync(weightsPath(name), 'utf8')));

export const WORD_WEIGHTS: Weights<WordModelName> = shipped('words');
export const KEYWORD_WEIGHTS: Weights<SpaceModelName> = shipped('no-embedder');
export const DEFAULT_WEIGHTS: Weights<SpaceModelName> = shipped('default-embedder');
