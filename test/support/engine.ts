import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, onTestFinished } from 'vitest';
import { openEngine } from '../../src/engine/open.ts';
import { LocalEmbedder } from '../../src/models/local/local-embedder.ts';
import { cacheFolder } from '../../src/system/paths.ts';
import { repository, scratch, write } from './scratch.ts';
import { DAY, Transcript } from './transcript.ts';

const local = new LocalEmbedder(cacheFolder());
afterAll(() => local.close());

/** The default embedder, loaded once for a test file. */
export const embedder = { model: local.model, embed: (texts, options) => local.embed(texts, options) };

/** An engine in this process, on a new store, with a repository to work in. Nothing runs in the background. */
export async function testEngine({ files, settings, root = scratch(), ...options } = {}) {
  const home = join(root, 'store');
  if (settings) write(join(home, 'config.json'), JSON.stringify(settings));
  const engine = await openEngine({ home, background: false, embedder: () => embedder, ...options });
  onTestFinished(() => engine.close());
  const folder = options.folder ?? repository(join(root, 'shop'), undefined, files);
  const call = (name, input = {}, caller = {}) => engine.call(name, { folder, ...caller }, input);
  const transcript = (daysAgo = 0, more = {}) =>
    new Transcript(join(root, 'transcripts'), more.cwd ?? folder, {
      at: Date.now() - daysAgo * DAY - 600_000,
      ...more,
    });
  const take = (...transcripts) => call('import', { paths: transcripts.map(({ path }) => path), wait: 'all' });
  const event = (fields, caller = {}) =>
    call('event', { client: 'test', ...fields }, { session: randomUUID(), ...caller });

  return {
    engine,
    store: engine.runtime.store,
    root,
    home,
    folder,
    call,
    transcript,
    take,
    event,
    /** Imports one session of these exchanges, held `daysAgo`. */
    async talk(daysAgo, ...exchanges) {
      const held = transcript(daysAgo).talk(...exchanges);
      await take(held);
      return held;
    },
    remember: (content, more = {}, caller = {}) => call('remember', { content, ...more }, caller),
    contents: async (input = {}) => (await call('list', input)).map(({ content }) => content),
    prompt: async (prompt, caller = {}) => (await event({ kind: 'prompt', prompt }, caller)).context ?? '',
    brief: async (caller = {}) => (await event({ kind: 'start', source: 'startup' }, caller)).context ?? '',
  };
}
