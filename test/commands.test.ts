import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { commandReference } from '../scripts/command-reference.ts';
import { table } from '../src/cli/table.ts';
import { packageRoot } from '../src/system/paths.ts';
import { testEngine } from './support/engine.ts';
import { plantConflict } from './support/memories.ts';
import { sandbox } from './support/sandbox.ts';
import { write } from './support/scratch.ts';

test('docs/commands.md is current; `npm run docs` writes it', () => {
  expect(readFileSync(join(packageRoot, 'docs', 'commands.md'), 'utf8')).toBe(commandReference());
});

test('every command has an example', () => {
  const [, , ...commands] = commandReference().split('\n## ');
  expect(commands.length).toBeGreaterThan(20);
  expect(commands.filter((help) => !help.includes('\nExample:\n'))).toEqual([]);
});

test('columns align whatever the script', () => {
  const cell = fc.string({ unit: fc.constantFrom('a', '商', '，', 'é', '😀', ' '), maxLength: 8 });
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, fc.nat(), fc.constant('|')), { minLength: 1 }), (rows) => {
      expect(new Set(table(rows).map((line) => stringWidth(line))).size).toBe(1);
    }),
  );
});

test('`remember -` reads stdin, and refuses what is empty, too long or not text', async () => {
  const { json, run } = sandbox();
  for (const input of ['\ufeff金额以分为单位\r\n', Buffer.from('\ufeff金额以分为单位', 'utf16le')])
    expect((await json(['remember', '-'], { input })).content).toBe('金额以分为单位');
  for (const [input, cause] of [
    [' \n', 'nothing to remember'],
    ['x'.repeat(1_000_000), '2000 characters'],
    [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0]), 'not UTF-8'],
  ])
    expect(await run(['remember', '-'], { input })).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(await json(['list'])).toHaveLength(1);
});

test('`edit` takes what the editor leaves, and keeps the memory if it fails or leaves nothing', async () => {
  const { json, run, root } = sandbox();
  const id = (await json(['remember', 'Staging is on port 8443'])).id.slice(0, 6);
  const editor = (expression) => {
    const script = `const fs = require('fs'), file = process.argv[2], text = fs.readFileSync(file, 'utf8');
      console.log('noise'); fs.writeFileSync(file, ${expression});`;
    return { env: { VISUAL: '', EDITOR: `node "${write(join(root, 'my editor.cjs'), script)}"` } };
  };
  expect((await json(['edit', id], editor("text.replace('8443', '9443')"))).content).toBe('Staging is on port 9443');
  expect((await run(['edit', id], editor("''"))).stderr).toContain('the text is empty');
  expect((await run(['edit', id], editor('process.exit(1)'))).stderr).toContain('failed');
  expect((await run(['edit', id], editor("'long '.repeat(500)"))).stderr).toMatch(/not saved:\nlong long/);
  expect(await json(['edit', id, '--tag', 'ops'])).toMatchObject({ content: 'Staging is on port 9443', tags: ['ops'] });
});

test('`review` lists, settles by verdict, and is undone', async () => {
  const { json, stet, root } = sandbox();
  const { store } = await testEngine({ root, embedder: () => undefined });
  const { older, newer } = await plantConflict(store, 'global', 'Indent with tabs', 'Indent with spaces');
  expect(await stet(['review'])).toMatch(/newer .*spaces.*\n.*older .*tabs/);
  await stet(['review', 'older', newer.id.slice(0, 8), older.id.slice(0, 8)]);
  expect(await json(['list'])).toMatchObject([{ id: older.id }]);
  await stet(['undo']);
  expect((await json(['review'])).counts.conflict).toBe(1);
});

test('`projects` renames, links, merges and excludes', async () => {
  const { json, stet, run, project } = sandbox();
  const blog = project('acme/blog');
  await stet(['remember', 'Drafts are in Markdown'], { cwd: blog });
  await stet(['projects']);
  expect((await json(['projects', 'rename', 'shop', '商城'])).name).toBe('商城');
  expect(await stet(['projects'])).toContain('*  商城              0      0  git.example.com/acme/shop');
  expect(await stet(['projects', 'link', blog, '商城'])).toContain('acme/blog keeps what it holds');
  expect((await run(['projects', 'merge', 'blog', '商城'])).stderr).toContain('--yes');
  expect((await json(['projects', 'merge', 'blog', '商城', '--yes'])).memories).toBe(1);
  expect(await json(['projects', 'exclude'])).toMatchObject({ name: '商城', excluded: true });
});

test('`config` reads and changes settings, and writes no wrong one', async () => {
  const { json, stet, run } = sandbox();
  await stet(['config', 'reader.dailyTokens', '5000']);
  expect(await json(['config', 'reader.model', '7'])).toEqual({ 'reader.model': '7' });
  for (const wrong of [
    ['reader.dailyTokens', 'lots'],
    ['reader.typo', '1'],
    ['halfLife.fact', '0'],
    ['embedder.url', 'http://127.0.0.1:1'],
  ])
    expect(await run(['config', ...wrong])).toMatchObject({ code: 1, stderr: expect.stringContaining(wrong[0]) });
  expect((await json(['status'])).reader.dailyTokens).toBe(5000);
  await stet(['config', 'reader.dailyTokens', '--unset']);
  expect(await json(['config'])).toMatchObject({ 'reader.dailyTokens': 200_000, 'halfLife.fact': null });
});
