import { hash } from 'node:crypto';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Embedder } from '../src/models/embedder.ts';
import { LocalEmbedder } from '../src/models/local/local-embedder.ts';
import { prepareModel } from '../src/models/local/prepare.ts';
import { cacheFolder } from '../src/system/paths.ts';

/** The default embedder with its vectors kept on disk, so that fitting or benchmarking again takes seconds. */
export async function cachedEmbedder(): Promise<Required<Embedder>> {
  await prepareModel(cacheFolder());
  const local = new LocalEmbedder(cacheFolder());
  const file = new Sqlite(join(cacheFolder(), 'development-vectors.db'));
  file.exec(
    'pragma journal_mode = wal; pragma synchronous = off; create table if not exists vectors (key text primary key, data blob)',
  );
  const find = file.prepare<[string], Buffer>('select data from vectors where key = ?').pluck();
  const save = file.prepare('insert or replace into vectors values (?, ?)');

  async function embedOne(text: string, maxTokens: number | undefined): Promise<Float32Array> {
    const key = hash('sha1', `${text.length * 1.2 < (maxTokens ?? 0) ? '' : maxTokens} ${text}`, 'base64');
    const known = find.get(key);
    if (known) return new Float32Array(Uint8Array.from(known).buffer);
    const [vector] = await local.embed([text], { maxTokens });
    save.run(key, Buffer.from(vector!.buffer));
    return vector!;
  }

  return {
    model: local.model,
    embed: (texts, options) => Promise.all(texts.map((text) => embedOne(text, options?.maxTokens))),
    close: () => local.close(),
  };
}
