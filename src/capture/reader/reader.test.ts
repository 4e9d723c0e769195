import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { offline } from '../../../test/support/claude-code.ts';
import { testEngine } from '../../../test/support/engine.ts';
import { sandbox } from '../../../test/support/sandbox.ts';
import { write } from '../../../test/support/scratch.ts';
import { anthropicApi, chatApi, toolUse } from '../../../test/support/servers.ts';
import { DAY, Transcript } from '../../../test/support/transcript.ts';
import { tokensOf } from '../../language/size.ts';

const CHOICE = [
  ['how should we queue jobs?', 'Either 1. Redis or 2. a Postgres table.'],
  ['2', 'Done.'],
];
const DECISION = {
  exchange: 2,
  type: 'decision',
  content: 'Jobs are queued in a Postgres table.',
  applies_when: ['sending mail in the background'],
};
const chatter = (count) => Array.from({ length: count }, (_, i) => [`show me file number ${i}`, `Here is file ${i}.`]);
const read = ({ call }, { path }, llm) => call('import', { paths: [path], wait: 'all' }, { llm: { llm } });

/** A session that has just ended under a live hook. */
const live = (t, held) => t.event({ kind: 'stop', transcript: held.path }, { session: held.session });

test('writes memories with their evidence and cues, withdraws the drafts, and drops what cites no exchange', async () => {
  const t = await testEngine();
  const held = t.transcript(1).talk(...CHOICE, ['We never use default exports in this repo.']);
  const api = await chatApi([
    `Sure:\n\`\`\`json\n${JSON.stringify({ memories: [DECISION, { ...DECISION, exchange: 9, content: 'Made up.' }, { exchange: 1 }] })}\n\`\`\``,
  ]);
  await read(t, held, api.url);
  expect(api.requests).toMatchObject([
    { messages: [{ role: 'system' }, { content: expect.stringContaining('DRAFT "We never use default') }] },
  ]);
  expect(Object.keys(api.requests[0])).not.toEqual(expect.arrayContaining(['tools']));
  expect(await t.call('list')).toMatchObject([
    { content: DECISION.content, origin: 'reader', source_turn: (await t.store.turns.list({}))[2].id },
  ]);
  expect(await t.contents({ status: 'withdrawn' })).toContain('We never use default exports in this repo.');
  await t.remember('Buttons have rounded corners');
  expect((await t.call('search', { query: 'background mail' })).results[0].content).toBe(DECISION.content);
  await read(t, held, api.url);
  expect(api.requests).toHaveLength(1);
});

test('keeps every real exchange that is cited as evidence, and lets the memories of one answer stand together', async () => {
  const t = await testEngine();
  const api = await chatApi([
    {
      memories: [
        { exchange: 2, also: [1, 2, 9], type: 'fact', content: 'The queue listens on port 8080.' },
        { exchange: 3, type: 'fact', content: 'The queue listens on port 9090.' },
      ],
    },
  ]);
  await read(t, t.transcript(1).talk(...CHOICE, ['and the second port?', 'Opened.']), api.url);
  const turns = await t.store.turns.list({});
  const [later, earlier] = await t.call('list');
  expect(later.evidence).toEqual([turns[4].id]);
  expect(earlier.source_turn).toBe(turns[2].id);
  expect(earlier.evidence.toSorted()).toEqual([turns[0].id, turns[2].id].sort());
});

test('replaces and settles known memories, but never one that is pinned', async () => {
  const t = await testEngine({ now: () => Date.now() - 5 * DAY });
  const [queue, pinned] = [
    await t.remember('Background jobs are queued in Redis'),
    await t.remember('Jobs are retried three times', { pinned: true }),
  ];
  await t.remember('The API listens on port 8080.');
  await t.remember('The API listens on port 9090.', { unconfirmed: true });
  const api = await chatApi([
    {
      memories: [{ ...DECISION, replaces: [queue.id.slice(0, 8), pinned.id.slice(0, 8)] }],
      pairs: [{ pair: 1, verdict: 'later' }],
    },
  ]);
  await read(t, t.transcript(1).talk(...CHOICE), api.url);
  expect((await t.contents()).sort()).toEqual([
    DECISION.content,
    'Jobs are retried three times',
    'The API listens on port 9090.',
  ]);
});

test('sends redacted prose alone, within 1,000 tokens an exchange and a call for 15', async () => {
  const t = await testEngine({ embedder: () => undefined });
  const held = t.transcript(1);
  held.user('log in with DB_PASSWORD=swordfish <pasted_content>PASTED</pasted_content>');
  for (let i = 0; i < 200; i++)
    held.tool('Bash', { command: 'cat' }, i ? 'TOOL OUTPUT' : 'Error: TOOL OUTPUT '.repeat(3000), !i);
  held.talk(
    ...Array.from({ length: 69 }, (_, i) => [
      `第 ${i} 个问题。${'很长的提问。'.repeat(300)}`,
      'A long reply goes on. '.repeat(300),
    ]),
  );
  const api = await chatApi();
  await read(t, held, api.url);
  const sent = JSON.stringify(api.requests);
  expect(sent).not.toMatch(/swordfish|PASTED|TOOL OUTPUT/);
  expect(new Set(sent.match(/第 \d+ 个问题/g)).size).toBe(69);
  expect([api.requests.length <= 70 / 15, tokensOf(sent) <= 70_000]).toEqual([true, true]);
});

test('a 429, prose and silence lose nothing, and show in the status', async () => {
  const t = await testEngine();
  const held = t.transcript(1).talk(...CHOICE, ['We never use default exports in this repo.']);
  const api = await chatApi([429, 'You have reached your spend limit.', '', { memories: [DECISION] }]);
  for (const cause of ['HTTP 429', 'in prose', 'with nothing']) {
    expect((await read(t, held, api.url)).problems).toEqual([expect.stringContaining(cause)]);
    expect((await t.call('status')).reader).toMatchObject({ waiting: 6, lastFailure: expect.stringContaining(cause) });
    expect(await t.contents()).toContain('We never use default exports in this repo.');
  }
  await read(t, held, api.url);
  expect(await t.contents()).toEqual([DECISION.content]);
  expect((await t.call('status')).reader).toMatchObject({ waiting: 0, lastFailure: null });
});

test('once turned on it leaves old history alone, waits for a batch, and stops at the daily cap', async () => {
  const api = await chatApi();
  let now = Date.now();
  const t = await testEngine({
    settings: { reader: { llm: api.url, dailyTokens: 2000 } },
    now: () => now,
    embedder: () => undefined,
  });
  const step = () => t.engine.background.read();
  await t.talk(30, ...chatter(20));
  const held = t.transcript().talk(...chatter(5));
  await live(t, held);
  expect(await step()).toBe(false);
  await live(t, held.talk(...chatter(10)));
  expect([await step(), api.requests.length]).toEqual([true, 1]);
  await live(t, held.talk(...chatter(20)));
  expect(await step()).toBe(false);
  expect((await t.call('status')).reader).toMatchObject({ callsToday: 1, waiting: 40, dailyTokens: 2000 });
  now += DAY;
  expect([await step(), api.requests.length]).toEqual([true, 2]);
});

test('reads through the Anthropic API', async () => {
  const api = await anthropicApi([JSON.stringify({ memories: [DECISION] })]);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('ANTHROPIC_BASE_URL', api.url).stubEnv('STET_LLM_API_KEY', 'made-up');
  const t = await testEngine();
  await read(t, t.transcript(1).talk(...CHOICE), 'anthropic');
  expect([await t.contents(), api.requests[0].model]).toEqual([[DECISION.content], expect.stringContaining('haiku')]);
});

test('reads through the real `claude -p`, which runs no hook, reads no file and saves no transcript', async () => {
  const api = await anthropicApi([toolUse('StructuredOutput', { memories: [DECISION] })]);
  const box = sandbox();
  Object.assign(box.env, offline(box, api.url));
  await box.stet(['setup', '--yes', '--llm', 'claude']);
  const file = write(join(box.root, 'private.txt'), 'FILE CONTENT');
  const { path } = new Transcript(box.root, box.folder).talk(...CHOICE, [`see @${file} please`]);
  await box.stet(['import', path, '--wait', '--read']);
  expect(await box.json(['list'])).toMatchObject([{ content: DECISION.content }]);
  expect(api.requests[0].model).toContain('haiku');
  expect(JSON.stringify(api.requests)).not.toMatch(/FILE CONTENT|stet-memory/);
  expect(existsSync(join(box.home, '.claude', 'projects'))).toBe(false);
});
