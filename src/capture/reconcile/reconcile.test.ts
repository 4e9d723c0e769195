import { join } from 'node:path';
import { expect, test } from 'vitest';
import { testEngine } from '../../../test/support/engine.ts';

const CHANGES = [
  ['We use SQLite for the database.', 'We migrated the database from SQLite to PostgreSQL.'],
  ['The API listens on port 8080.', 'The API listens on port 9090.'],
  ['Always indent with tabs.', 'Never indent with tabs, use spaces from now on.'],
  ['Error reports go to Sentry.', 'We have moved error reports to Honeycomb.'],
  ['订单超时时间是 30 分钟', '订单超时改成 15 分钟了'],
  ['前端用 webpack 打包', '前端打包现在换成 Vite 了'],
];

test.each(CHANGES)('"%s" gives way to "%s", in either order of import', async (earlier, later) => {
  for (const order of [
    [0, 1],
    [1, 0],
  ]) {
    const { talk, call, prompt, brief } = await testEngine();
    for (const i of order)
      await talk(20 - 10 * i, [`Remember: ${[earlier, later][i]}`, `Noted: ${[earlier, later][i]}`]);
    const [current, old] = await call('list', { all: true });
    expect([current, old]).toMatchObject([
      { content: later, status: 'active' },
      { content: earlier, status: 'superseded', superseded_by: current.id },
    ]);
    expect((await prompt(earlier)) + (await brief())).not.toContain(earlier);
  }
});

test.each([
  ['Staging is on port 8443.', 'Production is on port 9443.'],
  ['The auth service listens on port 4001.', 'The billing service listens on port 4002.'],
  ['Never commit the .env file.', 'Never commit the node_modules folder.'],
  ['测试环境的数据库是 MySQL 5.7', '生产环境的数据库现在升级到 MySQL 8.0 了'],
  ['图片最大 5MB', '视频最大 200MB'],
  ['Shard 17 retries 3 times.', 'Shard 18 retries 3 times.'],
  ['第 3 章最多 4000 字', '第 4 章最多 4000 字'],
])('"%s" and "%s" both stay', async (first, second) => {
  const { remember, contents } = await testEngine();
  await remember(first);
  await remember(second);
  expect(await contents()).toEqual([second, first]);
});

test('a restatement adds evidence and confidence, and saying an old value again brings it back', async () => {
  const { talk, call, contents, remember } = await testEngine();
  await talk(9, ['We always use pnpm in this repo, never npm.']);
  await talk(8, ['we always use pnpm here, never npm']);
  expect(await call('list')).toMatchObject([{ confidence: 0.9, evidence: [expect.any(String), expect.any(String)] }]);
  for (const port of [8080, 9090, 8080]) await remember(`The API listens on port ${port}.`);
  expect((await contents()).filter((content) => content.includes('port'))).toEqual(['The API listens on port 8080.']);
});

test('a guess does not overrule what is known: both stay, and the later is shown first', async () => {
  const { remember, call, prompt } = await testEngine();
  await remember('The API listens on port 8080.');
  expect(await remember('The API listens on port 9090.', { unconfirmed: true })).toMatchObject({
    replaced: [],
    doubts: [{ status: 'active' }],
  });
  expect((await call('status')).project.conflicts).toBe(1);
  expect(await prompt('which port does the API listen on?')).toMatch(
    /unconfirmed.*9090.*\n.*a later note may replace this.*8080/,
  );
});

test('thresholds are open to settings, and packages of a monorepo do not overrule each other', async () => {
  const strict = await testEngine({ settings: { thresholds: { supersede: { fact: 1 } } } });
  for (const content of CHANGES[1]) await strict.remember(content, { type: 'fact' });
  expect(await strict.contents()).toHaveLength(2);

  const { remember, folder, call } = await testEngine({
    files: { 'apps/a/package.json': '{}', 'apps/b/package.json': '{}' },
  });
  await remember(CHANGES[1][0], {}, { folder: join(folder, 'apps/a') });
  await remember(CHANGES[1][1], {}, { folder: join(folder, 'apps/b') });
  expect(await call('list')).toMatchObject([{ package: 'apps/b' }, { package: 'apps/a' }]);
});

test('restore undoes a replacement, and so does "no, undo that"', async () => {
  const { remember, call, contents, transcript, take } = await testEngine();
  const [earlier, later] = CHANGES[1];
  const { id } = await remember(earlier);
  const { id: laterId } = await remember(later);
  await call('restore', { id: id.slice(0, 8) });
  expect(await contents()).toEqual([earlier]);
  await call('restore', { id: laterId, keepBoth: false });
  expect(await contents()).toEqual([later]);

  const held = transcript(-1).talk(['Remember: The API listens on port 7070.']);
  await take(held);
  expect(await contents()).toEqual(['The API listens on port 7070.']);
  await take(held.talk(['no, undo that']));
  expect(await contents()).toEqual([later]);
  expect((await call('show', { id: laterId })).history.map(({ kind }) => kind)).toEqual([
    'saved',
    'superseded',
    'restored',
    'superseded',
    'restored',
  ]);
});

test('memories that name the same thing are linked both ways', async () => {
  const { remember, call } = await testEngine();
  const first = await remember('ledger_sync.py must run before the nightly export');
  const second = await remember('The finance team owns ledger_sync.py');
  const other = await remember('Buttons have rounded corners');
  expect([second.related_ids, (await call('show', { id: first.id })).related_ids, other.related_ids]).toEqual([
    [first.id],
    [second.id],
    [],
  ]);
});
