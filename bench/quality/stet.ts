import { openEngine } from '../../src/engine/open.ts';
import { searchingFor } from '../../src/recall/search.ts';
import { measureTurns } from '../../src/recall/search-features.ts';
import { StetError } from '../../src/system/errors.ts';
import { storeSession } from '../setting.ts';
import { ablations } from './ablation.ts';
import type { Contender } from './contender.ts';
import { DEEPEST } from './corpus.ts';

const PROJECT = 'bench';

/** Stet's search over history, as every door calls it, and then its candidates ranked with each stage left out. */
export const stet: Contender = async ({ sessions }, { model, embed }, home) => {
  const engine = await openEngine({ home, background: false, embedder: () => ({ model, embed }) });
  const { runtime, background } = engine;
  await runtime.store.projects.ensure(PROJECT, PROJECT);
  for (const [i, messages] of sessions.entries()) await storeSession(runtime.store, PROJECT, `session ${i}`, messages);
  while (await background.embed());

  return {
    async search(query) {
      const found = await engine.call('search', { project: PROJECT }, { query, limit: DEEPEST, source: 'history' });
      if (found.keywordOnly) throw new StetError('unavailable', `The embedder failed: ${runtime.models.trouble}`);
      const measured = await runtime.withModels('urgent', async (context) =>
        measureTurns(context, await searchingFor(context, query, [PROJECT])),
      );
      const rows = Object.entries(ablations(measured.map(({ item, values }) => ({ id: item.id, values }))));
      return {
        Stet: found.results.map(({ id }) => id),
        ...Object.fromEntries(rows.map(([name, ids]) => [`Ablation: ${name}`, ids])),
      };
    },
    close: () => engine.close(),
  };
};
