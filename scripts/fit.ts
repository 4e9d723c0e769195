// Fits every model in weights/ from training/. Usage: npm run fit [words] [no-embedder] [default-embedder]
import { writeFileSync } from 'node:fs';
import { centreOf, fitSpaceModels } from '../src/learning/fit.ts';
import { fitWordModels } from '../src/learning/fit-words.ts';
import { trainingPairs, trainingProjects } from '../src/learning/training-set.ts';
import { type SpaceModelName, Weights, WORD_WEIGHTS, weightsPath } from '../src/learning/weights.ts';
import { cachedEmbedder } from './cached-embedder.ts';

const CENTRE_EXCHANGES = 40;
const [projects, pairs] = [trainingProjects(), trainingPairs()];
const chosen = process.argv.slice(2);

async function write(name: string, fit: () => Promise<Weights<string>>): Promise<void> {
  if (chosen.length && !chosen.includes(name)) return;
  console.error(`Fitting ${name}`);
  writeFileSync(weightsPath(name), `${JSON.stringify((await fit()).file)}\n`);
}

await write('words', async () => {
  await fitWordModels(WORD_WEIGHTS, projects, pairs);
  return WORD_WEIGHTS;
});
await write('no-embedder', async () => {
  const weights = new Weights<SpaceModelName>(() => ({ models: {} }));
  await fitSpaceModels(weights, undefined, projects, pairs);
  return weights;
});
await write('default-embedder', async () => {
  const embedder = await cachedEmbedder();
  const centre = await centreOf(embedder, CENTRE_EXCHANGES);
  const weights = new Weights<SpaceModelName>(() => ({ centre, models: {} }));
  await fitSpaceModels(weights, embedder, projects, pairs);
  await embedder.close();
  return weights;
});
