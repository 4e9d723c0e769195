import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { claudeMem } from '../../../test/support/claude-mem.ts';
import { testEngine } from '../../../test/support/engine.ts';
import { filesHolding, repository, write } from '../../../test/support/scratch.ts';
import { Transcript } from '../../../test/support/transcript.ts';
import { IMPORT_LIMITS } from './limits.ts';

const SHOP = 'git.example.com/acme/shop';
const SECRET = 'hunter2-Xk29fjq';
const RULE = 'Refunds are approved by the finance desk';
const WITH_SECRET = `The staging database takes DB_PASSWORD=${SECRET} <private>and my salary</private>`;

async function importing() {
  const t = await testEngine({ embedder: () => undefined });
  const memoryFolder = join(t.root, 'claude', 'projects', t.folder.replace(/[^a-z\d]/gi, '-'), 'memory');
  return {
    ...t,
    memoryFolder,
    file: (name, text) => write(join(t.root, 'in', name), text),
    load: (path, input = {}, caller = {}) => t.call('import', { paths: [path].flat(), ...input }, caller),
    memories: () => t.store.memories.list({}),
    said: async () => (await t.store.turns.list({})).map(({ content }) => content),
  };
}

const chat = (uuid, ...texts) => ({
  uuid,
  name: 'A chat',
  chat_messages: texts.map((text, i) => ({
    uuid: `${uuid}-${i}`,
    sender: i % 2 ? 'assistant' : 'human',
    text: `thinking ${text}`,
    content: [
      { type: 'thinking', thinking: 'thinking' },
      { type: 'text', text },
    ],
    created_at: '2026-01-05T10:00:00.123456Z',
  })),
});
const zipped = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, strToU8(text)])));
const topic = (body, type = 'feedback') =>
  `---\nname: a\ndescription: Note: about it\nmetadata:\n  type: ${type}\n---\n\n${body}\n`;

const SOURCES = {
  'Markdown notes': (t) => t.file('notes.md', `# Notes\n- ${RULE}\n- ${WITH_SECRET}\n`),
  'JSON records': (t) => t.file('notes.json', JSON.stringify([{ content: RULE }, { content: WITH_SECRET }])),
  'auto memory': (t) => [
    write(join(t.memoryFolder, 'MEMORY.md'), `- ${RULE}\n- [Staging](staging.md) — its login`),
    write(join(t.memoryFolder, 'staging.md'), topic(WITH_SECRET)),
  ],
  'a transcript': (t) => t.transcript().talk([RULE], [WITH_SECRET]).path,
  'claude.ai': (t) => t.file('conversations.json', JSON.stringify([chat('a', RULE), chat('b', WITH_SECRET)])),
  'a claude.ai zip': (t) =>
    t.file(
      'data.zip',
      zipped({ 'users.json': '[]', 'x/conversations.json': JSON.stringify([chat('a', RULE, WITH_SECRET)]) }),
    ),
  'claude-mem': (t) =>
    claudeMem(join(t.root, 'in', 'claude-mem.db'))
      .session('a', 'shop', { prompt: 'Who approves?', observations: [{ type: 'decision', title: RULE }] })
      .session('b', 'shop', { prompt: WITH_SECRET, observations: [{ type: 'bugfix', title: WITH_SECRET }] }).path,
};

describe.each(Object.entries(SOURCES))('%s', (_name, make) => {
  test('is previewed exactly, redacted, taken once, and stays forgotten', async () => {
    const t = await importing();
    const path = make(t);
    const preview = await t.load(path, { dryRun: true });
    expect([await t.said(), await t.memories(), await t.store.projects.list()]).toEqual([[], [], []]);
    const report = await t.load(path);
    expect(report).toEqual(preview);
    expect(report.turns + report.memories).toBeGreaterThan(1);
    expect(await t.load(path)).toMatchObject({ turns: 0, memories: 0, problems: [] });
    expect(await t.load(path, { dryRun: true })).toMatchObject({ turns: 0, memories: 0 });
    expect(filesHolding(t.home, 'The staging database')).not.toEqual([]);
    expect([...filesHolding(t.home, SECRET), ...filesHolding(t.home, 'salary')]).toEqual([]);

    const rule = [...(await t.memories()), ...(await t.store.turns.list({}))].find((row) => row.content.includes(RULE));
    await t.call('forget', { id: rule.id });
    expect(await t.load(path)).toMatchObject({ turns: 0, memories: 0 });
    expect(filesHolding(t.home, RULE)).toEqual([]);
  });

  test('does not fill a project that was forgotten', async () => {
    const t = await importing();
    const path = make(t);
    await t.remember('Prices are in cents');
    await t.call('forget', { project: SHOP });
    expect(await t.load(path, {}, { project: SHOP })).toMatchObject({ turns: 0, memories: 0 });
  });
});

test('an edited note is not imported again, and notes of one file do not replace each other', async () => {
  const t = await importing();
  const path = t.file('n.md', '## Decisions\n- The API listens on port 8443\n- The API now listens on port 9443');
  await t.load(path);
  const memories = await t.memories();
  expect(memories).toMatchObject(
    Array(2).fill({ status: 'active', type: 'decision', project: SHOP, origin: 'import' }),
  );
  await t.call('update', { id: memories[0].id, content: 'The admin site has no port of its own' });
  expect(await t.load(path)).toMatchObject({ memories: 0 });
});

test('records keep their fields, in any letter case, and each bad one is reported with its line', async () => {
  const t = await importing();
  const lines = [
    '\ufeff{"Content":"Invoices are numbered by year","TYPE":"Decision","Project":"billing","tags":"a, b","sessionId":"x","createdAt":"2026-01-05T10:00:00Z","updated_at":"2026-02-05T10:00:00Z","confidence":"0.4"}',
    '',
    '{"content":"Cut short',
    '{"content":"Doubtful date","date":"01/02/2026"}',
    '{"content":"Old news","status":"superseded"}',
    '{"content":"hello","role":"user"}',
    `{"content":"${'long '.repeat(500)}"}`,
    '{"content":"回答用中文","type":"偏好","project":"global","tags":null}',
  ];
  const report = await t.load(t.file('records.jsonl', lines.join('\r\n')));
  expect(report.problems.map((problem) => /line (\d+)/.exec(problem)[1])).toEqual(['3', '4', '5', '6', '7']);
  expect(report.problems[1]).toContain('write a date as 2027-01-31 or 2027-01-31T09:30:00Z, not "01/02/2026"');
  expect(await t.memories()).toMatchObject([
    { content: '回答用中文', type: 'preference', project: 'global' },
    {
      type: 'decision',
      project: 'billing',
      tags: ['a', 'b'],
      confidence: 0.4,
      created_at: Date.parse('2026-01-05T10:00:00Z'),
      stated_at: Date.parse('2026-02-05T10:00:00Z'),
    },
  ]);
  expect(await t.load(t.file('w.json', `{"memories":[{"content":"${RULE}"},3]}`))).toMatchObject({
    memories: 1,
    skipped: 1,
  });
});

test("a transcript's broken line is reported by its number", async () => {
  const t = await importing();
  const held = t.transcript().talk(['one', 'two']);
  appendFileSync(held.path, '{oops\n');
  for (const dryRun of [true, false])
    expect((await t.load(held.path, { dryRun })).problems).toEqual([
      `${held.path}: line 3 was skipped: not valid JSON`,
    ]);
});

test('what is unknown, too large or not UTF-8 is named and stores nothing', async () => {
  const t = await importing();
  for (const [name, text] of [
    ['package.json', '{"name":"shop","files":[{"content":"x"}]}'],
    ['run.py', '# Title\n- x'],
    ['report.docx', zipped({ 'word/document.xml': '<a/>' })],
  ])
    await expect(t.load(t.file(name, text))).rejects.toThrow(`${name} is not a file that Stet can import`);
  await expect(t.load(join(t.home, 'stet.db'))).rejects.toThrow('is not a file that Stet can import');
  const huge = t.file('huge.md', '- a');
  truncateSync(huge, IMPORT_LIMITS.notesBytes + 1);
  await expect(t.load(huge)).rejects.toThrow('the limit for Markdown notes is 2 MB');
  const odd = [t.file('a.md', Buffer.from('- café', 'latin1')), t.file('b.md', Buffer.from('- tea', 'utf16le'))];
  expect(await t.load(odd)).toMatchObject({
    failed: 2,
    problems: odd.map((path) => `${path}: It is not UTF-8 text. Save it as UTF-8.`),
  });
  expect(await t.memories()).toEqual([]);
});

test('a zip that expands too far or is cut short is refused', async () => {
  const t = await importing();
  const bomb = t.file('bomb.zip', zipSync({ 'conversations.json': Buffer.alloc(30_000_000, ' ') }));
  expect(await t.load(bomb)).toMatchObject({ failed: 1, problems: [expect.stringContaining('200 times its size')] });
  const cut = t.file('cut.zip', zipped({ 'conversations.json': JSON.stringify([chat('a', RULE)]) }).subarray(0, 90));
  expect(await t.load(cut)).toMatchObject({ failed: 1, problems: [expect.stringContaining('damaged')] });
});

test("a folder gives its notes, but a repository and Claude Code's folder give no junk", async () => {
  const t = await importing();
  const junk = {
    'README.md': '- Run the installer',
    'docs/memory/a.md': '- Heap',
    'data/a.json': '[{"content":"A fixture"}]',
  };
  const repo = repository(join(t.root, 'repo'), null, { ...junk, 'package.json': '{"name":"x"}', 'a.ts': '// - x' });
  expect(await t.load(repo)).toMatchObject({ files: 0, problems: [expect.stringContaining('passed over 3')] });

  const slug = join(t.memoryFolder, '..');
  const { session } = new Transcript(slug, t.folder).talk(['one']);
  write(join(slug, session, 'session-memory', 'summary.md'), '- A summary');
  write(join(slug, session, 'tool-results', 'a.json'), '[{"content":"Output"}]');
  write(join(t.memoryFolder, 'rule.md'), topic(RULE));
  expect(await t.load(join(slug, '..'))).toMatchObject({ files: 2, turns: 2, memories: 1, problems: [] });

  t.file('vault/.trash/old.md', '- Thrown away');
  t.file('vault/work/Ports.MD', '- Staging is on 8443');
  await t.load(join(t.root, 'in', 'vault'));
  expect((await t.contents()).sort()).toEqual([RULE, 'Staging is on 8443']);
});

test('claude.ai conversations are unfiled until a project is named, and a bad message costs only itself', async () => {
  const t = await importing();
  const conversation = chat('a', 'How are zebra crossings painted?', 'In stripes.');
  conversation.chat_messages.push({ sender: 'nobody' });
  const path = t.file('one.json', JSON.stringify(conversation, null, 2));
  expect((await t.load(path)).problems).toEqual([expect.stringContaining('line 1, message 3')]);
  expect(await t.store.turns.list({})).toMatchObject([
    { project: 'unfiled', role: 'user', content: 'How are zebra crossings painted?' },
    { project: 'unfiled', role: 'assistant', content: 'In stripes.' },
  ]);
  await t.load(path, {}, { project: 'roads' });
  expect((await t.call('search', { query: 'zebra' }, { project: 'roads' })).results[0].project).toBe('roads');
  expect((await t.call('search', { query: 'zebra' })).results).toEqual([]);
});

describe('auto memory', () => {
  const loaded = async (t) =>
    (await t.store.memories.byIds(await t.store.state.get(`loaded by claude-code in ${SHOP}`))).map((m) => m.content);

  test('what Claude Code loads is not injected again, and all else is', async () => {
    const t = await importing();
    const index = join(t.memoryFolder, 'MEMORY.md');
    write(index, `# Memory\n- ${RULE}\n- [Backups](backups.md) — where\n${'\n'.repeat(200)}- Parcels ship by rail`);
    write(
      join(t.memoryFolder, 'backups.md'),
      topic('Backups are uploaded every night to the glacier bucket', 'project'),
    );
    expect(await t.load(t.memoryFolder, {}, { folder: t.root })).toMatchObject({ memories: 3 });
    expect(await loaded(t)).toEqual([RULE]);
    for (const { id } of await t.memories()) await t.call('update', { id, pinned: true });
    const { context } = await t.event({ kind: 'start', source: 'startup', client: 'claude-code' });
    expect([RULE, 'glacier', 'by rail'].map((words) => context.includes(words))).toEqual([false, true, true]);
    expect(await t.brief()).toContain(RULE);

    write(index, `- Parcels ship by rail\n<!-- ${'x'.repeat(25_000)} -->\n- ${RULE}`);
    await t.load(t.memoryFolder);
    expect(await loaded(t)).toEqual(['Parcels ship by rail']);
    rmSync(index);
    await t.load(t.memoryFolder);
    expect(await loaded(t)).toEqual([]);
  });

  test('a rewritten topic replaces its old words, and one about an unknown folder is unfiled', async () => {
    const t = await importing();
    const path = write(join(t.memoryFolder, 'tool.md'), topic('Use pnpm.\n\n**Why:** it is strict.'));
    await t.load(path);
    expect(await t.memories()).toMatchObject([{ content: 'Use pnpm.\n**Why:** it is strict.', type: 'preference' }]);
    await t.load(write(path, topic('Install with bun.')));
    expect(await t.contents()).toEqual(['Install with bun.']);
    const lost = await t.load(write(join(t.root, '-no-such-folder', 'memory', 'a.md'), topic(RULE)));
    expect(lost.problems).toEqual([expect.stringContaining('unfiled')]);
  });
});

describe('claude-mem', () => {
  test('maps its names to projects, keeps routine work as history, and leaves the file as it was', async () => {
    const t = await importing();
    const [a, b] = ['a', 'b'].map((client) => join(t.root, client, 'api'));
    for (const folder of [a, b]) mkdirSync(join(folder, 'src'), { recursive: true });
    const { path } = claudeMem(join(t.root, 'claude-mem.db'))
      .session('1', 'shop', {
        cwd: t.folder,
        prompt: 'Remember: tidy the cart',
        learned: 'The cart is tidy',
        observations: [
          { type: 'decision', title: 'Totals are integer cents', narrative: 'Floats drifted.', facts: '["No floats"]' },
          { type: 'refactor', title: 'We always keep cart helpers in cart.ts' },
          { type: 'decision', title: 'Broken', facts: '["a' },
        ],
      })
      .session('2', 'shop/coupons', { prompt: 'Add coupons' })
      .session('3', 'old', { observations: [{ type: 'change', title: 'Renamed', merged_into_project: 'shop' }] })
      .session('4', 'api', { cwd: join(a, 'src'), prompt: 'First client' })
      .session('5', 'api', { cwd: b, prompt: 'Second client' })
      .session('6', 'api', { prompt: 'Either client' });
    const bytes = readFileSync(path);
    const { mappings, problems } = await t.load(path, { wait: 'all' });
    expect(mappings.map(({ from, project, sessions }) => [from, project, sessions])).toEqual([
      ['shop', SHOP, 2],
      ['shop/coupons', SHOP, 1],
      ['api', `path:${a}`, 1],
      ['api', `path:${b}`, 1],
      ['api', 'api (claude-mem)', 1],
    ]);
    expect(problems[0]).toContain('observations row 3 was skipped: facts');
    expect(await t.contents({ all: true })).toEqual(['Totals are integer cents. Floats drifted.']);
    expect((await t.call('search', { query: 'cart helpers' })).results[0]).toMatchObject({ kind: 'turn' });
    expect(readFileSync(path).equals(bytes)).toBe(true);
  });

  test('one at rest is read without leaving files beside it', async () => {
    const t = await importing();
    const { path, close } = claudeMem(join(t.root, 'in', 'copy.db')).session('1', 'shop', { prompt: 'Add coupons' });
    close();
    expect(await t.load(path)).toMatchObject({ turns: 1, mappings: [{ project: 'shop', by: 'new' }] });
    expect(readdirSync(join(t.root, 'in'))).toEqual(['copy.db']);
  });

  test('reads an old layout, and adds nothing that a transcript has or that its session bars', async () => {
    const t = await importing();
    const [kept, forgotten] = [await t.talk(2, ['Add coupons']), await t.talk(2, ['A mistake'])];
    await t.call('forget', { session: forgotten.session });
    await t.event({ kind: 'start' }, { session: 'off', mode: 'off' });
    const observations = [{ type: 'decision', text: RULE }];
    const { path } = claudeMem(join(t.root, 'claude-mem.db'), { old: true })
      .session(kept.session, 'renamed', { prompt: 'Add coupons', learned: 'Coupons exist' })
      .session(forgotten.session, 'shop', { prompt: 'A mistake', observations })
      .session('off', 'shop', { prompt: 'Not for keeping', observations });
    const report = await t.load(path);
    expect(report).toMatchObject({ turns: 1, memories: 0, withheld: 4 });
    expect(report.mappings.map(({ project }) => project)).toEqual([SHOP, SHOP]);
    expect(await t.said()).toEqual(['Add coupons', 'Done.', 'Coupons exist']);
  });
});
