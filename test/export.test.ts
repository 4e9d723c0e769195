import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { change } from '../src/capture/reconcile/history.ts';
import { jsonLines, markdown } from '../src/cli/export.ts';
import { testEngine } from './support/engine.ts';
import { BIN, execute, sandbox } from './support/sandbox.ts';
import { filesHolding, write } from './support/scratch.ts';

const RULE = 'Refunds are approved by the finance desk';

async function exporting(options = {}) {
  const t = await testEngine({ embedder: () => undefined, ...options });
  const pages = (all) => (request) => t.call('export', { ...request, all });
  let files = 0;
  return {
    ...t,
    dump: (all = true) => text(jsonLines(pages(all))),
    readable: () => text(markdown(pages(true), true)),
    load: (dump, input = {}) => t.call('import', { paths: [write(join(t.root, `${files++}.jsonl`), dump)], ...input }),
  };
}

/** The rows themselves, so that a field which both export and import drop is still missed. */
async function rowsOf({ store }) {
  const rows = {};
  const tables = 'projects folders active_days sessions turns memories evidence links changes conflicts tombstones';
  for (const table of tables.split(' ')) {
    const all = await store.access.db.selectFrom(table).selectAll().execute();
    const comparable = ({ n: _n, before, ...row }) => [row, Object.entries(JSON.parse(before ?? '{}')).sort()];
    rows[table] = all.map((row) => JSON.stringify(comparable(row))).sort();
  }
  return rows;
}

test('export then import is identical, and importing again adds nothing', async () => {
  const words = fc
    .tuple(
      fc.constantFrom(
        'The API listens on port 8443',
        'The API now listens on port 9443',
        '连接池上限是二十',
        'Remember: use `pnpm`',
      ),
      fc.oneof(
        fc.constant(''),
        fc.string({ unit: 'binary' }),
        fc.constantFrom('\n```\ncode\n```', '"}\u2028{\\', 'token=ab12Cd34Ef56'),
      ),
    )
    .map((parts) => parts.join(' '));
  const step = fc.record({
    action: fc.constantFrom(
      'talk',
      'remember',
      'remember',
      'replace',
      'edit',
      'archive',
      'move',
      'doubt',
      'forget',
      'exclude',
    ),
    words,
    pick: fc.nat(),
    project: fc.constantFrom(undefined, '账单', 'global'),
  });
  const { folder } = await exporting();
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 4, maxLength: 14, size: 'max' }), async (steps) => {
      const [from, to] = [await exporting({ folder }), await exporting({ folder })];
      for (const { action, words: content, pick, project } of steps) {
        const memories = await from.store.memories.list({});
        const [one, other] = [pick, pick + 1].map((n) => memories[n % memories.length]);
        if (action === 'talk') await from.talk(pick % 9, [content, 'Error: no seed', content], ['Thanks']);
        else if (action === 'exclude') await from.event({ kind: 'stop' }, { mode: 'off' });
        else if (action === 'remember' || !one) await from.remember(content, { pinned: pick % 2 > 0 }, { project });
        else if (action === 'replace') await from.remember(content, { replaces: [one.id] }, { project: one.project });
        else if (action === 'edit') await from.call('update', { id: one.id, content, tags: ['标签'] });
        else if (action === 'archive') await from.call('update', { id: one.id, status: 'archived' });
        else if (action === 'move') await change(from.engine.runtime.plain(), one, 'edited', { project: 'global' });
        else if (action === 'forget') await from.call('forget', { id: one.id });
        else if (one !== other)
          await from.store.relations.addConflict({ project: one.project, memory: one.id, other: other.id, at: pick });
      }
      const dump = await from.dump();
      const preview = await to.load(dump, { dryRun: true });
      expect(Object.values(await rowsOf(to)).flat()).toEqual([]);
      expect(await to.load(dump)).toEqual({ ...preview, problems: [] });
      expect(await to.dump()).toBe(dump);
      expect(await rowsOf(to)).toEqual(await rowsOf(from));
      for (const t of [from, to]) {
        expect(await t.load(dump)).toMatchObject({ turns: 0, memories: 0 });
        expect(await t.dump()).toBe(dump);
      }
    }),
    { numRuns: 15 },
  );
});

test('pages join up, and without --all nothing of another project is written', async () => {
  const [from, to] = [await exporting(), await exporting()];
  const { path } = from.transcript().talk(...Array.from({ length: 300 }, (_, i) => [`Step ${i}`]));
  await from.call('import', { paths: [path] });
  await from.remember('Answer in French', { global: true });
  await from.remember(RULE, {}, { project: 'billing' });
  const dump = await from.dump(false);
  expect(dump).not.toMatch(/billing|Refunds/);
  expect(await to.load(dump)).toMatchObject({ turns: 600, memories: 1 });
  expect((await to.call('search', { query: 'Step 299' })).results[0].content).toContain('Step 299');
});

test('an old export brings back nothing forgotten, and a newer one brings its corrections', async () => {
  const [from, to] = [await exporting(), await exporting()];
  await from.talk(3, [`Remember: ${RULE}`]);
  const session = await from.talk(2, ['Remember: parcels ship by rail']);
  const old = await from.remember('The API listens on port 8443');
  const dump = await from.dump();
  await to.load(dump);
  await to.call('forget', { id: (await to.store.memories.list({ containing: RULE }))[0].id });
  await to.call('forget', { session: session.session });
  expect(await to.load(dump)).toMatchObject({ turns: 0, memories: 0, withheld: 6 });
  expect([...filesHolding(to.home, RULE), ...filesHolding(to.home, 'by rail')]).toEqual([]);

  await from.remember('The API listens on port 9443', { replaces: [old.id] });
  await to.load(await from.dump());
  await to.load(dump);
  expect(await to.contents()).toEqual(['The API listens on port 9443']);
  await to.call('forget', { project: 'shop' });
  expect(await to.load(dump)).toMatchObject({ turns: 0, memories: 0 });
});

test('two stores that read one transcript do not double it', async () => {
  const [from, to] = [await exporting(), await exporting()];
  const held = await from.talk(1, [`Remember: ${RULE}`]);
  await to.take(held);
  await from.take(held.talk(['One more thing']));
  expect(await to.load(await from.dump())).toMatchObject({ turns: 2, memories: 0 });
});

test('an edited export is redacted, and a damaged, cut or newer one says so', async () => {
  const [from, to] = [await exporting(), await exporting()];
  await from.talk(1, [`Remember: ${RULE}`, 'Noted.']);
  const dump = await from.dump();
  const edited = dump.replaceAll(RULE, 'DB_PASSWORD=hunter2-Xk29fjq').replace('"assistant"', '"robot"');
  const { problems, ...report } = await to.load(edited.replace('{"kind":"end"}', ''));
  expect(report).toMatchObject({ turns: 1, memories: 1, skipped: 1 });
  expect(problems).toEqual([expect.stringMatching(/line 7 was skipped: role/), expect.stringContaining('cut short')]);
  expect(filesHolding(to.home, 'hunter2')).toEqual([]);
  expect((await to.load(dump.replace('"version":1', '"version":2'))).problems[0]).toContain('Upgrade Stet');
});

test('Markdown is grouped for reading, and stored text stays text in it', async () => {
  const t = await exporting();
  const old = await t.remember('The API listens on port 8443', { type: 'fact' });
  await t.remember('# Use `<Port>`, not <img src=x> or ![a](b)\nfor 9443', { type: 'fact', replaces: [old.id] });
  await t.talk(1, ['Is this safe?\n```\n# no\n```']);
  const page = await t.readable();
  expect(page).toContain('## acme/shop\n\n### Facts\n\n- \\# Use `<Port>`, not \\<img src=x> or !\\[a](b) for 9443');
  expect(page).toMatch(/### No longer current\n\n- The API listens on port 8443 {2}\n.*superseded/);
  expect(page).toContain('**You**\n\n````text\nIs this safe?\n```\n# no\n```\n````');
  const { problems } = await t.call('import', { paths: [write(join(t.root, 'page.md'), page)] });
  expect(problems).toEqual([expect.stringContaining('is for reading')]);
});

test('from the command line, a store moves to another machine', async () => {
  const [from, to] = [sandbox(), sandbox()];
  const notes = write(join(from.root, 'notes.md'), `- ${RULE}\n`);
  expect(await from.stet(['import', notes, '--dry-run'])).toMatch(/1 new memory\.\nThis was a dry run/);
  await from.stet(['import', notes, '--wait']);
  const file = join(from.root, 'all.jsonl');
  await from.stet(['export', '--all', '--output', file]);
  expect(await from.stet(['export', '--all'])).toBe(readFileSync(file, 'utf8'));
  await to.stet(['import', file, '--wait']);
  expect(await to.json(['list'])).toEqual(await from.json(['list']));
  expect(await to.run(['export', '--project', 'absent'])).toMatchObject({ code: 1, stdout: '' });
  expect((await to.run(['import', write(notes, Buffer.from('- café', 'latin1'))])).code).toBe(1);
});

test.runIf(process.platform === 'linux')('output that cannot be written fails the command', async () => {
  const box = sandbox();
  for (const command of ['export', 'config']) {
    const line = ['-c', '"$@" > /dev/full', 'sh', process.execPath, BIN, command];
    expect(await execute('sh', line, { env: box.env, cwd: box.folder })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('The output is incomplete'),
    });
  }
});
