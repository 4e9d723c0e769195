import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { appendTurns } from '../../src/capture/append.ts';
import { saveCandidate } from '../../src/capture/reconcile/reconcile.ts';
import { termsOf } from '../../src/language/terms.ts';
import { dot, normalised } from '../../src/models/vectors.ts';
import { indexHealth, mergeProjects, rebuildIndexes } from '../../src/store/upkeep.ts';

async function say(store, project, ...texts) {
  await store.sessions.ensure({ id: project, project, client: 'test', mode: 'on', folder: null, started_at: 1 });
  await appendTurns(store, project, {
    turns: texts.map((content) => ({ id: crypto.randomUUID(), role: 'user', content, spans: [], at: 1 })),
  });
  return store.turns.range(project, 0, 1e6);
}

async function matching(store, project, query) {
  const shelves = await store.index.open({ kind: 'turn', projects: [project] });
  const keys = await shelves.matching(new Map(termsOf(query).map((term) => [term, 1])), 10);
  return (await store.turns.byKeys(keys, [project])).map(({ content }) => content);
}

const save = (store, content, more = {}) =>
  saveCandidate(
    { store, now: 5 },
    { project: 'shop', content, type: 'fact', confidence: 0.6, origin: 'local', at: 5, ...more },
  );

/** What every database must do. `newDatabase()` gives a function that opens a connection to it for an owner. */
export function storeContract(name, newDatabase) {
  describe(name, () => {
    test('finds Chinese words, Latin words inside Chinese, stems and parts of identifiers', async () => {
      const store = await newDatabase()();
      const [chinese, english] = [
        '修复数据库连接池耗尽的问题，改用asyncpg解决',
        'Renamed getUserById in src/db/user_store.ts',
      ];
      await say(store, 'shop', chinese, english);
      for (const query of ['耗尽', '连接池 耗尽', '连接池为什么耗尽', 'asyncpg', '連接池'])
        expect(await matching(store, 'shop', query)).toEqual([chinese]);
      for (const query of ['renaming', 'getuserbyid', 'user', 'user_store.ts'])
        expect(await matching(store, 'shop', query)).toEqual([english]);
    });

    test('any query is plain text', async () => {
      const store = await newDatabase()();
      await say(store, 'shop', 'zebra');
      const syntax = fc.string({
        unit: fc.oneof(
          fc.constantFrom(...'"\'*()-:^&|!\\%_ ', ' OR ', ' NOT ', 'NEAR'),
          fc.string({ unit: 'binary', maxLength: 1 }),
        ),
      });
      await fc.assert(
        fc.asyncProperty(syntax, async (text) => (await matching(store, 'shop', `${text} zebra`)).length === 1),
      );
    });

    test('nothing crosses between owners or projects', async () => {
      const open = newDatabase();
      const [ann, bo] = [await open('ann'), await open('bo')];
      const [turn] = await say(ann, 'shop', 'zebra');
      const memory = await save(ann, 'zebra');
      expect([await matching(bo, 'shop', 'zebra'), await matching(ann, 'blog', 'zebra')]).toEqual([[], []]);
      expect([
        await bo.turns.byKeys([turn.n], ['shop']),
        await ann.turns.byKeys([turn.n], ['blog']),
        await bo.turns.byIds([turn.id]),
      ]).toEqual([[], [], []]);
      expect([
        await bo.memories.byKeys([memory.n], ['shop']),
        await bo.memories.list({}),
        await bo.sessions.list(),
      ]).toEqual([[], [], []]);
      await bo.memories.remove([memory]);
      expect(await ann.memories.get(memory.id)).toEqual(memory);
    });

    test('a memory comes back as it went in, and a failed transaction leaves nothing', async () => {
      const store = await newDatabase()();
      const fields = { tags: ['50%_off', '标签'], cues: ['a "cue"'], pinned: true, package: 'apps/web' };
      const { id } = await save(store, "it's 😀", fields);
      expect(await store.memories.list({ tag: '50%_off' })).toMatchObject([
        { ...fields, id, content: "it's 😀", provisional: false, anchors: null, created_at: 5 },
      ]);
      expect(await store.memories.list({ tag: '50%' })).toEqual([]);
      await expect(
        store.transaction((tx) => save(tx, 'doomed').then(() => Promise.reject(new Error('stop')))),
      ).rejects.toThrow('stop');
      expect(await store.memories.count({})).toBe(1);
    });

    test("nearest vectors agree with exact cosine, keep to their model, and follow another connection's writes", async () => {
      const open = newDatabase();
      const [writer, reader] = [await open(), await open()];
      const turns = await say(writer, 'shop', ...Array.from({ length: 300 }, (_, i) => `turn ${i}`));
      const vectorOf = (seed) =>
        normalised(Float32Array.from({ length: 50 }, (_, i) => Math.sin(seed * 7.3 * (i + 1) ** 1.5)));
      const documents = turns.map(({ n }) => ({ n, vectors: [vectorOf(n), vectorOf(-n - 0.5)] }));
      const shelves = await reader.index.open({ kind: 'turn', projects: ['shop'] });
      await writer.index.putVectors('turn', 'shop', 'one', documents);
      const query = vectorOf(0.123);
      const exact = documents
        .map(({ vectors }) => Math.max(...vectors.map((vector) => dot(vector, query))))
        .sort((a, b) => b - a);
      const found = await shelves.nearest('one', query, 10);
      expect(new Set(found.map(({ n }) => n)).size).toBe(10);
      for (const [i, { similarity }] of found.entries()) expect(similarity).toBeCloseTo(exact[i], 1.7);
      expect(await shelves.nearest('two', query, 10)).toEqual([]);
      expect(await shelves.nearest('one', query, 10, [turns[7].n])).toMatchObject([{ n: turns[7].n }]);

      await writer.index.putVectors('turn', 'shop', 'one', [{ n: turns[3].n, vectors: [query] }]);
      expect((await shelves.nearest('one', query, 1))[0].n).toBe(turns[3].n);
      expect((await shelves.vectors('one', [turns[3].n])).get(turns[3].n)).toHaveLength(1);
    });

    test('the indexes follow a merge and a removal, and can be rebuilt', async () => {
      const store = await newDatabase()();
      const [doomed] = await say(store, 'old', 'aardvark', 'zebra');
      await store.turns.remove([doomed]);
      await mergeProjects(store, 'old', 'new');
      expect([await matching(store, 'old', 'zebra'), await matching(store, 'new', 'zebra aardvark')]).toEqual([
        [],
        ['zebra'],
      ]);
      await store.access.backend.index.reset(store.access.db);
      expect((await indexHealth(store))[0]).toMatchObject({ rows: 1, withTerms: 0 });
      await rebuildIndexes(store);
      expect(await matching(store, 'new', 'zebra')).toEqual(['zebra']);
    });
  });
}
