import { prepareModel } from '../../src/models/local/prepare.ts';
import { cacheFolder } from '../../src/system/paths.ts';

/** Tests run on the real embedder. It is fetched once, into the cache that all their scratch homes share. */
export default async function setup() {
  process.env.STET_CACHE = cacheFolder();
  await prepareModel(process.env.STET_CACHE);
}
