import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { upkeep } from '../src/engine/upkeep.ts';
import { indexHealth } from '../src/store/upkeep.ts';
import { testEngine } from './support/engine.ts';
import { plant, plantConflict } from './support/memories.ts';
import { filesHolding, repository } from './support/scratch.ts';
import { DAY } from './support/transcript.ts';

const SHOP = 'git.example.com/acme/shop';

async function shop(options = {}) {
  const world = await testEngine({ embedder: () => undefined, ...options });
  await world.call('projects');
  const found = async (input = {}, caller = {}) =>
    (await world.call('browse', input, caller)).memories.map(({ content }) => content);
  const other = (name) => ({ folder: repository(join(world.root, name), `https://git.example.com/acme/${name}.git`) });
  return { ...world, found, other, plant: (content, fields) => plant(world.store, SHOP, content, fields) };
}

describe('browsing', () => {
  test('pages latest first and counts all that match', async () => {
    const { call, plant } = await shop();
    for (let i = 0; i < 7; i++) await plant(`Rule ${i}`, { stated_at: 1000 + i });
    const page = await call('browse', { limit: 3, offset: 3 });
    expect([page.total, ...page.memories.map(({ content }) => content)]).toEqual([7, 'Rule 3', 'Rule 2', 'Rule 1']);
    expect(await call('browse', { offset: 50 })).toEqual({ total: 7, memories: [] });
  });

  test('finds parts of words, Chinese, tags and ids, and filters', async () => {
    const { found, plant, other } = await shop();
    const pool = await plant('修复数据库连接池耗尽的问题，改用asyncpg解决', { type: 'pitfall', tags: ['database'] });
    const vat = await plant('VAT is 20% at checkout', { status: 'archived', stated_at: Date.parse('2020-05-05') });
    for (const query of ['耗尽', '连接池 ASYNC', 'datab', `#${pool.id.slice(0, 8)}`])
      expect(await found({ query })).toEqual([pool.content]);
    for (const input of [{ query: '%' }, { status: 'archived' }, { until: '2021-01-01' }, { type: 'fact' }])
      expect(await found(input)).toEqual([vat.content]);
    expect(await found({ tag: 'data' })).toEqual([]);
    expect(await found({}, other('blog'))).toEqual([]);
  });

  test('takes whatever is typed as plain text', async () => {
    const { found, plant } = await shop();
    const contents = ['a_b', 'a%b', "a'b", 'a\\b', 'A"[b]', '甲b'];
    for (const content of contents) await plant(content);
    await fc.assert(
      fc.asyncProperty(fc.string({ unit: fc.constantFrom(...'aAb_%\'\\"[]甲'), maxLength: 3 }), async (query) => {
        expect((await found({ query })).sort()).toEqual(
          contents.filter((content) => content.toLowerCase().includes(query.toLowerCase())).sort(),
        );
      }),
    );
  });
});

describe('changing many', () => {
  test('undo takes back any run of steps, in reverse', async () => {
    const { call, plant, store, other } = await shop();
    await call('projects', {}, other('blog'));
    const { older, newer } = await plantConflict(store, SHOP, 'Port is 1', 'Port is 2');
    const ids = [older.id, newer.id, (await plant('Port is 0', { status: 'superseded', superseded_by: older.id })).id];
    const state = async () => [
      (await call('list', { all: true })).map(({ updated_at: _, ...rest }) => rest),
      await store.relations.conflicts(),
    ];
    const before = await state();
    const step = fc.tuple(
      fc.constantFrom('pinned', 'unpinned', 'archived', 'active', 'blog', 'global'),
      fc.subarray(ids, { minLength: 1 }),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(step, { maxLength: 5 }), async (steps) => {
        const done = [];
        for (const [what, some] of steps)
          done.unshift(
            await (['blog', 'global'].includes(what)
              ? call('move', { ids: some, to: what })
              : call('mark', { ids: some, as: what })),
          );
        for (const { step } of done) if (step) await call('undo', { step });
        expect(await state()).toEqual(before);
      }),
      { numRuns: 40 },
    );
  });

  test('undo refuses to lose a later edit, and an unknown id changes nothing', async () => {
    const { call, plant } = await shop();
    const { id } = await plant('Prices are in cents');
    await expect(call('mark', { ids: [id, 'nothing'], as: 'archived' })).rejects.toThrow('no memory "nothing"');
    await expect(call('undo')).rejects.toThrow('nothing to undo');
    await call('mark', { ids: [id], as: 'pinned' });
    await call('update', { id, content: 'Prices are in pence' });
    await expect(call('undo')).rejects.toThrow('changed since');
    expect(await call('show', { id })).toMatchObject({
      status: 'active',
      pinned: true,
      content: 'Prices are in pence',
    });
  });

  test('a moved memory is found in its new project alone, and leaves its pair', async () => {
    const { call, store, other } = await shop();
    const blog = other('blog');
    await call('projects', {}, blog);
    const { newer } = await plantConflict(store, SHOP, 'The cache is Redis', 'The cache is Valkey');
    await call('move', { ids: [newer.id], to: 'blog' });
    expect((await call('search', { query: 'Valkey' })).results).toEqual([]);
    expect((await call('search', { query: 'Valkey' }, blog)).results).toMatchObject([{ id: newer.id }]);
    expect(await store.relations.conflicts()).toEqual([]);
  });

  test('forgetting leaves nothing in the files, nor to undo', async () => {
    const { call, plant, home, found } = await shop();
    const ids = [(await plant('The zanzibar queue is slow')).id, (await plant('The zanzibar host is old')).id];
    await call('mark', { ids, as: 'pinned' });
    expect(await call('forgetMany', { ids, dryRun: true })).toEqual({ memories: 2, turns: 0 });
    expect(await found()).toHaveLength(2);
    await call('forgetMany', { ids });
    expect(await call('undo')).toEqual({ memories: [] });
    expect(filesHolding(home, 'zanzibar')).toEqual([]);
  });
});

describe('review', () => {
  test.each([
    ['newer', ['Port is 2']],
    ['older', ['Port is 1']],
    ['both', ['Port is 2', 'Port is 1']],
  ])('a conflict is settled for %s, and undone', async (verdict, left) => {
    const { call, store, contents } = await shop();
    const { older, newer } = await plantConflict(store, SHOP, 'Port is 1', 'Port is 2');
    const waiting = await call('review');
    expect(waiting.items).toMatchObject([{ kind: 'conflict', memory: { id: newer.id }, other: { id: older.id } }]);
    const decision = { kind: 'conflict', id: older.id, other: newer.id, verdict };
    await call('decide', decision);
    expect([await contents(), (await call('review')).items]).toEqual([left, []]);
    await expect(call('decide', decision)).rejects.toThrow('no longer up for review');
    await call('undo');
    expect((await call('review')).items).toMatchObject([{ memory: { confidence: 0.6 }, other: { confidence: 0.6 } }]);
  });

  test('a doubtful capture is confirmed, or withdrawn so that what it replaced holds again', async () => {
    const { call, plant, contents } = await shop();
    const { id } = await plant('Perhaps the cache is Valkey', { confidence: 0.3 });
    await plant('The cache is Redis', { status: 'superseded', superseded_by: id });
    expect((await call('review')).counts).toEqual({ conflict: 0, outdated: 0, doubtful: 1 });
    await call('decide', { kind: 'doubtful', id, verdict: 'drop' });
    expect(await contents()).toEqual(['The cache is Redis']);
    await call('undo');
    await call('decide', { kind: 'doubtful', id, verdict: 'keep' });
    expect(await call('list')).toMatchObject([{ id, confidence: 0.9 }]);
  });

  test('an outdated memory that still holds is not marked again', async () => {
    const { call, remember, engine, folder } = await shop({ files: { 'scripts/seed.ts': '' } });
    const { id } = await remember('Run scripts/seed.ts before the tests');
    rmSync(join(folder, 'scripts/seed.ts'));
    await upkeep(engine.runtime, true);
    expect((await call('review')).items).toMatchObject([{ kind: 'outdated', memory: { id } }]);
    await call('decide', { kind: 'outdated', id, verdict: 'keep' });
    await upkeep(engine.runtime, true);
    expect((await call('review')).items).toEqual([]);
  });
});

describe('projects', () => {
  test('a name is changed, unless it is taken', async () => {
    const { call, other } = await shop();
    await call('projects', {}, other('blog'));
    expect(await call('renameProject', { project: 'shop', name: '商城' })).toMatchObject({ id: SHOP, name: '商城' });
    for (const name of ['商城', 'Global'])
      await expect(call('renameProject', { project: 'blog', name })).rejects.toThrow('Another project');
  });

  test('merges chain, and hold for a clone not seen before', async () => {
    const { call, remember, contents, other, root } = await shop();
    await remember('Drafts live in the blog', {}, other('blog'));
    await call('projects', {}, other('site'));
    await call('mergeProject', { project: 'blog', into: 'site' });
    await call('mergeProject', { project: 'site', into: 'shop' });
    const clone = { folder: repository(join(root, 'clone'), 'git@git.example.com:acme/blog.git') };
    await remember('Prices are in cents', {}, clone);
    expect(await contents()).toEqual(['Prices are in cents', 'Drafts live in the blog']);
    expect((await call('projects')).map(({ id }) => id)).toEqual([SHOP, 'global', 'unfiled']);
    await expect(call('mergeProject', { project: 'shop', into: 'shop' })).rejects.toThrow('are one project');
  });

  test('neither a merge nor a link ends an exclusion', async () => {
    const { call, remember, other, root } = await shop();
    await call('projects', {}, other('blog'));
    await call('excludeProject', { project: 'shop', excluded: true });
    await expect(call('mergeProject', { project: 'shop', into: 'blog' })).rejects.toThrow('excluded');
    await expect(call('linkFolder', { folder: root, project: 'blog' })).rejects.toThrow('excluded');
    await expect(remember('Prices are in cents')).rejects.toThrow('excluded');
  });

  test('a link covers all under the folder until it is removed', async () => {
    const { call, remember, root } = await shop();
    const [folder, chapter] = [join(root, 'thesis'), join(root, 'thesis', 'one')];
    mkdirSync(chapter, { recursive: true });
    await remember('Figures are numbered by chapter', {}, { folder: chapter });
    expect((await call('linkFolder', { folder, project: '论文' })).left).toMatchObject([{ name: 'one' }]);
    expect((await remember('Cite in APA', {}, { folder: chapter })).project).toBe('论文');
    await call('unlinkFolder', { folder });
    expect((await remember('Cite in MLA', {}, { folder: chapter })).project).toBe(`path:${chapter}`);
    await expect(call('linkFolder', { folder: join(root, 'none'), project: 'x' })).rejects.toThrow('not a folder');
  });

  test('an unfiled session is assigned with its turns and memories', async () => {
    const { call, take, transcript, store, contents } = await shop();
    const [first, second] = ['Remember that invoices are numbered by year', 'How do tides work?'].map((prompt) =>
      transcript(1, { cwd: '/' }).talk([prompt]),
    );
    await take(first, second);
    expect(await call('assign', { to: 'shop', sessions: [first.session.slice(0, 8)] })).toEqual({
      project: SHOP,
      sessions: 1,
      turns: 2,
      memories: 1,
    });
    expect((await contents())[0]).toMatch(/invoices are numbered/i);
    expect((await call('search', { query: 'invoices', source: 'history' })).results[0].project).toBe(SHOP);
    expect((await call('sessions', {}, { project: 'unfiled' })).sessions).toMatchObject([{ id: second.session }]);
    for (const { rows, withTerms } of await indexHealth(store)) expect(withTerms).toBe(rows);
    await expect(call('assign', { to: 'shop', sessions: [first.session] })).rejects.toThrow('not unfiled');
  });
});

test('the log shows what was injected, in the words it had then, and adds up', async () => {
  const { call, remember, brief, prompt, plant } = await shop();
  await plant('An old rule', { stated_at: Date.now() - 3 * DAY });
  const { id } = await remember('Staging is on port 8443', { pinned: true });
  const session = randomUUID();
  await brief({ session });
  await prompt('thanks', { session });
  await call('update', { id, content: 'Staging is on port 9443' });

  const { sessions } = await call('sessions');
  expect(sessions).toMatchObject([{ id: session, title: 'thanks' }]);
  const { entries } = await call('timeline', { session });
  expect(entries.map(({ moment }) => moment)).toEqual(['prompt', 'brief']);
  expect(entries[1].items[0]).toMatchObject({ id, given: true, content: 'Staging is on port 8443', now: 'edited' });
  expect((await call('timeline', { session, limit: 1 })).more).toBe(true);
  expect((await call('trace', { id })).injections).toMatchObject([{ session, reason: 'pinned' }]);

  const { days, statuses } = await call('overview', { days: 2 });
  expect(statuses.active).toBe(2);
  expect(days).toMatchObject([
    { memories: 1, injected: 0 },
    { memories: 2, prompts: 1, answered: 0, injected: entries[1].tokens },
  ]);
});
