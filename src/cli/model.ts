import { resolve } from 'node:path';
import { prepareModel } from '../models/local/prepare.ts';
import { cacheFolder } from '../system/paths.ts';
import type { Run } from './command.ts';

const MEGABYTE = 1_000_000;

export async function fetchModel({ bar }: Run, folder?: string): Promise<void> {
  const onProgress = (bytes: number, total: number): void =>
    bar.show('Fetching the embedding model', Math.round(bytes / MEGABYTE), Math.round(total / MEGABYTE), ' MB');
  await prepareModel(cacheFolder(), { folder: folder && resolve(folder), onProgress }).finally(() => bar.end());
}
