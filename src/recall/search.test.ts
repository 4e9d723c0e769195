import { join } from 'node:path';
import { expect, test } from 'vitest';
import { embedder, testEngine } from '../../test/support/engine.ts';
import { repository, scratch } from '../../test/support/scratch.ts';
import { DAY } from '../../test/support/transcript.ts';
import { dayOf } from '../language/day.ts';

const ago = (days) => dayOf(Date.now() - days * DAY);

test('filters by type, tag, date, session and file, answers as of a date, and keeps to its project unless asked', async () => {
  const { talk, remember, call, root, transcript, take, folder } = await testEngine();
  const old = await talk(40, ['Remember: The API listens on port 8080.']);
  await talk(10, ['Remember: The API listens on port 9090.']);
  await remember('Port forwarding is set in tunnel.sh', { type: 'pitfall', tags: ['network'] });
  await remember(
    'The blog listens on port 4000',
    {},
    { folder: repository(join(root, 'blog'), 'https://git.example.com/me/blog') },
  );
  const editing = transcript(3).talk(['show me the port list']);
  editing.tool('Write', { file_path: join(folder, 'ports.ts') }, 'ok');
  await take(editing);
  const found = async (filter) =>
    (await call('search', { query: 'port', source: 'memories', ...filter })).results
      .map(({ content }) => /\d+|tunnel|list\b/.exec(content)?.[0])
      .sort();

  expect(await found({})).toEqual(['9090', 'tunnel']);
  for (const filter of [{ type: 'pitfall' }, { tag: 'Network' }, { file: 'tunnel.sh' }, { since: ago(5) }])
    expect(await found(filter)).toEqual(['tunnel']);
  expect(await found({ as_of: ago(20) })).toEqual(['8080']);
  expect(await found({ all: true })).toEqual(['4000', '9090', 'tunnel']);
  expect(await found({ source: 'history', file: 'ports.ts', limit: 1 })).toEqual(['list']);
  for (const filter of [{ session: old.session.slice(0, 8) }, { until: ago(20) }]) {
    expect((await call('search', { query: 'port', source: 'history', ...filter })).results[0]).toMatchObject({
      content: expect.stringContaining('8080'),
      stale: true,
    });
  }
});

test('a date in the query picks among like turns, and the end of a long turn is found by meaning', async () => {
  const { talk, call } = await testEngine();
  for (const days of [1, 14, 70]) await talk(days, [`deploy number ${days + 100} went out`, 'Good.']);
  await talk(100, [
    'write it up',
    `${'The quarterly figures were reviewed line by line and filed. '.repeat(40)}Afterwards my cat knocked the coffee over the keyboard.`,
  ]);
  const best = async (query) => (await call('search', { query, source: 'history' })).results[0].content;
  expect(await best('which deploy went out yesterday')).toContain('101');
  expect(await best('两周前的 deploy')).toContain('114');
  expect(await best('猫把咖啡打翻了')).toContain('quarterly');
});

test('a change of model embeds everything again, step by step, and search works all the while', async () => {
  const root = scratch();
  const first = await testEngine({ root });
  for (const days of [1, 2])
    await first.talk(days, [`Remember: invoice batch ${days}00 is archived in the ${['', 'cellar', 'attic'][days]}`]);
  const shorter = {
    model: 'shorter',
    embed: async (texts) => (await embedder.embed(texts)).map((vector) => vector.slice(0, 200)),
  };
  const reopen = () => testEngine({ root, folder: first.folder, embedder: () => shorter });

  const second = await reopen();
  const waiting = async () => (await second.call('status')).embedder.waiting;
  const before = await waiting();
  await second.engine.background.embed();
  expect(await waiting()).toBeLessThan(before);
  expect((await second.call('search', { query: 'attic', source: 'history' })).results[0].content).toContain('attic');

  const third = await reopen();
  await third.call('settle');
  expect(await waiting()).toBe(0);
  expect(new Set((await third.call('list', { all: true })).map(({ embedding_model }) => embedding_model))).toEqual(
    new Set(['shorter']),
  );
  expect((await third.call('search', { query: '发票存档', source: 'history' })).results[0].content).toContain(
    'invoice',
  );
});
