import Anthropic from '@anthropic-ai/sdk';
import { betaMemoryTool } from '@anthropic-ai/sdk/helpers/beta/memory';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { TOKEN, testMemory } from '../../../test/support/library.ts';
import { filesHolding } from '../../../test/support/scratch.ts';
import { anthropicApi, toolUse } from '../../../test/support/servers.ts';
import { paragraphsOf } from './files.ts';
import { checkedPath } from './paths.ts';

const path = '/memories/trip/plan.md';

async function withFile(file_text) {
  const opened = await testMemory({ owner: 'first' });
  const tool = opened.memory.toolHandlers();
  const created = await tool.create({ path, file_text });
  const read = async (at = path) => (await tool.view({ path: at })).replace(/^.*\n/, '').replace(/^ *\d+\t/gm, '');
  return { ...opened, tool, read, created };
}

test("the SDK's tool runner carries out every command, and hands errors to the model", async () => {
  const { memory } = await testMemory();
  const commands = [
    { command: 'create', path, file_text: 'Train at nine\nHotel by the lake\n' },
    { command: 'str_replace', path, old_str: 'nine', new_str: '$& ten' },
    { command: 'insert', path, insert_line: 1, insert_text: '带护照\n' },
    { command: 'rename', old_path: '/memories/trip', new_path: '/memories/may' },
    { command: 'view', path: '/memories/may/plan.md', view_range: [1, 2] },
    { command: 'view', path: '/memories/../notes' },
    { command: 'delete', path: '/memories/may' },
    { command: 'view', path: '/memories/' },
  ];
  const api = await anthropicApi(commands.map((command) => toolUse('memory', command)));
  await new Anthropic({ baseURL: api.url, apiKey: 'not-a-key' }).beta.messages.toolRunner({
    model: 'claude',
    max_tokens: 100,
    tools: [betaMemoryTool(memory.toolHandlers())],
    messages: [{ role: 'user', content: 'Plan the trip' }],
  });
  const results = api.requests.slice(1).map(({ messages }) => messages.at(-1).content[0]);
  expect(results.flatMap(({ is_error }, i) => (is_error ? i : []))).toEqual([5]);
  expect(results[4].content).toMatch(/numbers:\n {5}1\tTrain at \$& ten\n {5}2\t带护照$/);
  expect(results[7].content).toBe('/memories is empty.');
});

test('a file is found by search, kept for its owner, never injected, and gone from the disk once deleted', async () => {
  const { memory, home, tool } = await withFile('Remember: we always book the hotel in Zanzibar');
  await tool.str_replace({ path, old_str: 'Zanzibar', new_str: 'Timbuktu' });
  await memory.settle();
  expect((await memory.search('住哪家酒店')).results).toMatchObject([{ content: expect.stringContaining('Timbuktu') }]);
  expect((await memory.search('hotel', { file: 'plan.md' })).results).toHaveLength(1);
  expect((await memory.recall('Where do we always book the hotel?')).text + (await memory.brief()).text).toBe('');
  const other = memory.forOwner('second');
  expect((await other.search('hotel', { all: true })).results).toEqual([]);
  await expect(other.toolHandlers().view({ path })).rejects.toThrow('does not exist');

  await tool.delete({ path });
  for (const word of ['Zanzibar', 'Timbuktu', 'plan.md']) expect(filesHolding(home, word)).toEqual([]);
});

test('secrets and private spans are taken out, and an open span does not take the file with it', async () => {
  const { home, tool, read, created } = await withFile(
    `key ${TOKEN}\n<private>HIDDEN</private>ghp_ end <priv|ate> tail`,
  );
  expect(created).toContain('taken out');
  await tool.insert({ path, insert_line: 0, insert_text: 'top<PRIVATE>HIDDEN' });
  await tool.str_replace({ path, old_str: ' end', new_str: TOKEN.slice(4) });
  await expect(tool.str_replace({ path, old_str: '|', new_str: '' })).rejects.toThrow('<private>');
  await expect(tool.create({ path: `/memories/${TOKEN}`, file_text: '' })).rejects.toThrow('secret');
  expect(await read()).toBe('top\nkey [redacted]\n[redacted] <priv|ate> tail');
  for (const text of [TOKEN, 'HIDDEN']) expect(filesHolding(home, text)).toEqual([]);
});

test('edits sent at once all land, and one that fails changes nothing', async () => {
  const { tool, read } = await withFile('a a\nb\nc');
  await Promise.all(['b', 'c'].map((old_str) => tool.str_replace({ path, old_str, new_str: old_str.toUpperCase() })));
  await tool.create({ path: '/memories/empty', file_text: '' });
  for (const [command, input, cause] of [
    ['str_replace', { path, old_str: 'a', new_str: 'x' }, 'more than once'],
    ['str_replace', { path, old_str: 'z', new_str: 'x' }, 'not in the file'],
    ['insert', { path, insert_line: 4, insert_text: 'x' }, '0 to 3'],
    ['insert', { path, insert_line: 0, insert_text: 'x '.repeat(16_000) }, '32000 characters'],
    ['insert', { path: '/memories/trip', insert_line: 0, insert_text: 'x' }, 'directory'],
    ['create', { path, file_text: 'x' }, 'already exists'],
    ['create', { path: `${path}/below`, file_text: 'x' }, 'already exists'],
    ['create', { path: '/memories/new' }, 'file_text'],
    ['rename', { old_path: '/memories/empty', new_path: path }, 'already exists'],
    ['rename', { old_path: '/memories/trip', new_path: '/memories/trip/in' }, 'into itself'],
    ['rename', { old_path: path, new_path: '/elsewhere' }, 'must lie in /memories'],
    ['delete', { path: '/memories' }, 'cannot be deleted'],
    ['view', { path, view_range: [4, -1] }, '1 to 3'],
  ])
    await expect(tool[command](input)).rejects.toThrow(cause);
  expect(await read()).toBe('a a\nB\nC');
  expect(await read('/memories')).toBe(`0B\t/memories/empty\n7B\t${path}`);
});

test('no path leaves /memories', async () => {
  for (const bad of ['', '/', 'memories/a', '/memories2/a', '/memories/..', '/memories/%2E%2e/a', '/memories\\..\\a'])
    await expect(checkedPath(bad)).rejects.toThrow('must lie in /memories');
  expect(await checkedPath('/memories//./笔记 1.md/')).toBe('/memories/笔记 1.md');
  const pieces = fc.array(fc.constantFrom('/', '/memories', '.', '..', 'a', '\\', '%2f', '\0'), { maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(pieces, async (parts) => {
      const checked = await checkedPath(`/memories${parts.join('')}`).catch(() => '/memories');
      expect(checked).toMatch(/^\/memories(?:\/(?!\.\.?(?:\/|$))[\w.]+)*$/);
    }),
  );
});

test('paragraphs join to the text, and never split a character', () => {
  const piece = fc.constantFrom('\n', '\n\n', 'word ', '😀'.repeat(700), '长'.repeat(90), 'x'.repeat(1199));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const paragraphs = paragraphsOf(pieces.join(''));
      expect(paragraphs.join('')).toBe(pieces.join(''));
      expect(paragraphs.every((paragraph) => paragraph.isWellFormed())).toBe(true);
    }),
  );
});
