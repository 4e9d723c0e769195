// Fits every model in weights/ from training/. Usage: npm run fit
// To fit less, name files (words, no-embedder, default-embedder) and stages (judge, reconciler, recall).
import { writeFileSync } from 'node:fs';
import { centreOf, fitSpaceModels, STAGES } from '../src/learning/fit.ts';
import { fitWordModels } from '../src/learning/fit-words.ts';
import { trainingSet } from '../src/learning/training-set.ts';
import { DEFAULT_WEIGHTS, KEYWORD_WEIGHTS, type Weights, WORD_WEIGHTS, weightsPath } from '../src/learning/weights.ts';
import { cachedEmbedder } from './cached-embedder.ts';

const CENTRE_EXCHANGES = 40;
const set = trainingSet();

/** Those that the command line names, or all if it names none of them. */
function chosen<T>(all: Record<string, T>): [string, T][] {
  const named = Object.entries(all).filter(([name]) => process.argv.includes(name));
  return named.length ? named : Object.entries(all);
}

const stages = chosen(STAGES).map(([, stage]) => stage);
const FILES: Record<string, () => Promise<Weights<string>>> = {
  async words() {
    await fitWordModels(WORD_WEIGHTS, set);
    return WORD_WEIGHTS;
  },
  async 'no-embedder'() {
    await fitSpaceModels(KEYWORD_WEIGHTS, undefined, set, stages);
    return KEYWORD_WEIGHTS;
  },
  async 'default-embedder'() {
    const embedder = await cachedEmbedder();
    // Stored vectors have the centre taken off them, so once shipped it must never change.
    DEFAULT_WEIGHTS.file.centre ??= await centreOf(embedder, CENTRE_EXCHANGES);
    await fitSpaceModels(DEFAULT_WEIGHTS, embedder, set, stages);
    await embedder.close();
    return DEFAULT_WEIGHTS;
  },
};

for (const [name, fit] of chosen(FILES)) {
  console.error(`Fitting ${name}`);
  writeFileSync(weightsPath(name), `${JSON.stringify((await fit()).file)}\n`);
}
