// The two baselines. Their packages are in bench/package.json, so that nobody installs them who runs no benchmark.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { Embedder } from '../../src/models/embedder.ts';
import { packageRoot } from '../../src/system/paths.ts';
import { note } from '../report.ts';
import { npm } from '../setting.ts';
import type { Contender } from './contender.ts';
import { DEEPEST, fused } from './corpus.ts';

interface Mem0 {
  add(text: string, options: object): Promise<unknown>;
  search(query: string, options: object): Promise<{ results: { metadata: { message: string } }[] }>;
}

const FOLDER = join(packageRoot, 'bench');
/** The baselines embed a message whole, where Stet embeds it in pieces. */
const WHOLE_TOKENS = 512;
const CANDIDATES = 50;
const require = createRequire(import.meta.url);

export function installBaselines(): void {
  const names = Object.keys(require('../package.json').dependencies);
  if (names.every((name) => existsSync(join(FOLDER, 'node_modules', name)))) return;
  note(`Installing the baselines in ${FOLDER}`);
  // mem0ai names an older better-sqlite3 as its peer, which would need compiling, so it runs on Stet's.
  // Hoisted, its own dependencies would take the place of Stet's in this folder's imports.
  const layout = ['--legacy-peer-deps', '--install-strategy=shallow', '--no-package-lock'];
  npm(['install', '--ignore-scripts', '--no-audit', '--no-fund', ...layout], FOLDER);
}

const vectorOf = async (embedder: Embedder, text: string): Promise<Float32Array> =>
  (await embedder.embed([text], { maxTokens: WHOLE_TOKENS }))[0]!;

/** The usual first design: nearest vectors from sqlite-vec, fused with the rows that hold most of the query's words. */
export const plainSearch: Contender = async ({ sessions }, embedder) => {
  const messages = sessions.flat();
  const vectors = await Promise.all(messages.map(({ text }) => vectorOf(embedder, text)));
  const db = new Sqlite(':memory:');
  require('sqlite-vec').load(db);
  db.exec(`create table texts (id text, content text);
    create virtual table vectors using vec0(embedding float[${vectors[0]!.length}] distance_metric=cosine, +id text)`);
  for (const [i, { id, text }] of messages.entries()) {
    db.prepare('insert into texts values (?, ?)').run(id, text);
    db.prepare('insert into vectors (embedding, id) values (?, ?)').run(vectors[i], id);
  }
  const nearest = db.prepare<unknown[], string>(
    `select id from vectors where embedding match ? and k = ${CANDIDATES} order by distance`,
  );
  const holding = db.prepare<unknown[], string>(
    `select texts.id from texts join json_each(?) on content like '%' || value || '%'
     group by texts.rowid order by count(*) desc limit ${CANDIDATES}`,
  );
  const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });
  return {
    async search(query) {
      const words = [...segmenter.segment(query)].filter(({ isWordLike, segment }) => isWordLike && segment.length > 1);
      const byWords = holding.pluck().all(JSON.stringify([...new Set(words.map(({ segment }) => segment))]));
      const byVector = nearest.pluck().all(await vectorOf(embedder, query));
      return { 'sqlite-vec and LIKE, fused by RRF': fused(byVector, byWords) };
    },
    close: async () => void db.close(),
  };
};

/** mem0 with `infer: false`, which stores each message as it is. */
export const mem0: Contender = async ({ sessions }, embedder, folder) => {
  // It reads these as it loads. Only its CommonJS build finds the stemmer and the tagger that its search uses.
  Object.assign(process.env, { MEM0_TELEMETRY: 'false', MEM0_DIR: folder, DOTENV_CONFIG_QUIET: 'true' });
  const { Memory } = require('mem0ai/oss');
  const embedQuery = async (text: string): Promise<number[]> => [...(await vectorOf(embedder, text))];
  const embedDocuments = (texts: string[]): Promise<number[][]> => Promise.all(texts.map(embedQuery));
  const invoke = (): Promise<never> => Promise.reject(new Error('mem0 asked for a language model with inference off.'));
  const memory: Mem0 = new Memory({
    embedder: { provider: 'langchain', config: { model: { embedQuery, embedDocuments } } },
    llm: { provider: 'langchain', config: { model: { invoke } } },
    vectorStore: { provider: 'memory', config: { collectionName: 'bench', dbPath: ':memory:' } },
    disableHistory: true,
  });
  for (const { id, text } of sessions.flat())
    await memory.add(text, { userId: 'bench', infer: false, metadata: { message: id } });
  return {
    async search(query) {
      const { results } = await memory.search(query, { filters: { user_id: 'bench' }, topK: DEEPEST });
      return { 'mem0ai, inference off': results.map(({ metadata }) => metadata.message) };
    },
    close: async () => {},
  };
};
