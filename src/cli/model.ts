import { rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { localReranker } from '../models/local/local-reranker.ts';
import { MMARCO, rerankerPaths } from '../models/local/mmarco.ts';
import { type PrepareOptions, prepareModel } from '../models/local/prepare.ts';
import { prepareReranker } from '../models/local/prepare-reranker.ts';
import { readSettings } from '../settings.ts';
import { messageOf, StetError } from '../system/errors.ts';
import { cacheFolder } from '../system/paths.ts';
import type { Run } from './command.ts';
import { say } from './terminal.ts';

const MEGABYTE = 1_000_000;

function fetching({ bar }: Run, what: string, folder: string | undefined): PrepareOptions {
  return {
    folder: folder && resolve(folder),
    onProgress: (bytes, total) =>
      bar.show(`Fetching the ${what}`, Math.round(bytes / MEGABYTE), Math.round(total / MEGABYTE), ' MB'),
  };
}

export async function fetchModel(run: Run, folder?: string): Promise<void> {
  await prepareModel(cacheFolder(), fetching(run, 'embedding model', folder)).finally(() => run.bar.end());
}

/** Only if it is turned on. Search works without it, so a hub that cannot be reached is no reason to stop. */
export async function fetchReranker(run: Run, folder?: string): Promise<void> {
  if (!readSettings(run.home).search.reranker) return;
  // The two models' files have the same names, so a folder holds one or the other.
  const [weights] = MMARCO.files;
  const holdsIt = folder && statSync(join(folder, weights.name), { throwIfNoEntry: false })?.size === weights.bytes;
  try {
    await prepareReranker(cacheFolder(), fetching(run, 'reranker', holdsIt ? folder : undefined)).finally(() =>
      run.bar.end(),
    );
  } catch (error) {
    if (!(error instanceof StetError) || error.code !== 'unavailable') throw error;
    say(`${error.message}\nSearch works without the reranker for now.`);
  }
}

/** Why the reranker does not run, if it does not. */
export async function rerankerTrouble(run: Run, fix: boolean): Promise<string | undefined> {
  const trouble = await localReranker.score('test', ['test']).then(() => undefined, messageOf);
  if (!trouble || !fix) return trouble;
  rmSync(rerankerPaths(cacheFolder()).graph, { force: true });
  await fetchReranker(run);
  return rerankerTrouble(run, false);
}
