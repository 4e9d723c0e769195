import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { testEngine } from '../../test/support/engine.ts';
import { filesHolding, scratch, write } from '../../test/support/scratch.ts';
import { readRecord } from './transcript/claude-code.ts';
import { linesOf } from './transcript/lines.ts';

async function importing() {
  const t = await testEngine({ embedder: () => undefined });
  return { ...t, stored: async () => (await t.store.turns.list({})).map(({ role, content }) => `${role}: ${content}`) };
}

test('keeps what the person typed and Claude answered, and nothing that the client made', async () => {
  const { transcript, take, stored, home } = await importing();
  const t = transcript();
  t.user([
    { type: 'text', text: '<ide_selection>SELECTED</ide_selection>' },
    { type: 'text', text: 'explain this' },
  ]);
  t.injected('<stet-memory>INJECTED</stet-memory>');
  t.record({ type: 'api-request-blob', message: { role: 'user', content: 'BLOB' } });
  t.assistant([{ type: 'thinking', thinking: 'THOUGHT' }]);
  t.tool('Read', { file_path: 'a' }, 'FILE CONTENT');
  t.tool('Read', { file_path: 'b' }, 'File does not exist.', true);
  t.tool('Bash', { command: 'rm -r x' }, "The user doesn't want to proceed with this tool use.", true);
  t.tool('Bash', { command: 'npm test' }, 'Exit code 1\nNOISE\n\u001b[31mError: no such table: carts\u001b[0m', true);
  t.record({
    type: 'attachment',
    attachment: { type: 'queued_command', prompt: 'and be brief', origin: { kind: 'human' } },
  });
  t.record({
    type: 'attachment',
    attachment: { type: 'queued_command', prompt: 'NOTIFIED', commandMode: 'task-notification' },
  });
  for (const text of [
    '[Request interrupted by user]',
    '<bash-input>ls</bash-input>',
    '<command-name>/exit</command-name>',
    '<local-command-stdout>Bye</local-command-stdout>',
    '<task-notification>done</task-notification>',
  ])
    t.user(text);
  t.user('EXPANDED', { isMeta: true });
  t.user('SUMMARY', { isCompactSummary: true });
  t.user('SUBTASK', { isSidechain: true });
  t.assistant('overloaded', { isApiErrorMessage: true });
  t.assistant('It sums the cart.');
  await take(t);
  expect(await stored()).toEqual([
    'user: explain this',
    'error: $ npm test\nError: no such table: carts',
    'user: and be brief',
    'assistant: It sums the cart.',
  ]);
  for (const text of ['SELECTED', 'FILE CONTENT', 'NOISE']) expect(filesHolding(home, text)).toEqual([]);
});

test('skips and counts a broken line, waits for a half-written one, and takes a fork only once', async () => {
  const { transcript, take, stored, root } = await importing();
  const t = transcript().talk(['one', 'two']);
  appendFileSync(t.path, '{"type":"user", oops\n\n');
  t.user('three');
  const whole = readFileSync(t.path, 'utf8');
  write(t.path, whole.slice(0, -30));
  expect(await take(t)).toMatchObject({ turns: 2, skipped: 1 });
  write(t.path, whole);
  expect(await take(t)).toMatchObject({ turns: 1, skipped: 0 });
  const fork = {
    path: write(
      join(root, 'fork.jsonl'),
      `\ufeff${whole.replaceAll(t.session, 'fork').replaceAll('\n', '\r\n').trimEnd()}`,
    ),
  };
  expect(await take(fork, t)).toMatchObject({ turns: 0, skipped: 1 });
  expect(await stored()).toEqual(['user: one', 'assistant: two', 'user: three']);
});

test('a failure finds its command across two reads', async () => {
  const { transcript, take, stored } = await importing();
  const t = transcript();
  t.assistant([{ type: 'tool_use', id: 'call', name: 'Bash', input: { command: 'make seed' } }]);
  await take(t);
  t.user([
    { type: 'tool_result', tool_use_id: 'call', is_error: true, content: [{ type: 'text', text: 'fatal: no seed' }] },
  ]);
  await take(t);
  expect(await stored()).toEqual(['error: $ make seed\nfatal: no seed']);
});

test('a huge prompt is stored small, and a file of no known kind is refused by name', async () => {
  const { transcript, take, store, root } = await importing();
  const t = transcript();
  t.user(`start ${'filler '.repeat(1_500_000)} end`);
  await take(t);
  expect((await store.turns.list({}))[0].content).toMatch(/^start [\s\S]{7000,7990} end$/);
  await expect(take({ path: write(join(root, 'photo.png'), Buffer.from([137, 80, 78, 71, 0, 0])) })).rejects.toThrow(
    'photo.png is not a file that Stet can import',
  );
  await expect(take({ path: join(root, 'absent') })).rejects.toThrow('no file or folder');
});

test('any JSON is a record that can be read', () => {
  const value = fc.oneof(
    fc.jsonValue(),
    fc.constantFrom(
      'user',
      'assistant',
      'attachment',
      'text',
      'tool_use',
      'tool_result',
      'queued_command',
      'hook_additional_context',
      'Bash',
    ),
  );
  const block = fc.record({
    type: value,
    text: value,
    input: value,
    name: value,
    content: value,
    prompt: value,
    id: value,
    tool_use_id: value,
  });
  const record = fc.record({
    type: value,
    uuid: fc.constant('u'),
    attachment: block,
    timestamp: value,
    message: fc.oneof(value, fc.record({ content: fc.oneof(value, fc.array(block)) })),
  });
  fc.assert(
    fc.property(record, (one) => Array.isArray(readRecord(one, new Map()).happenings)),
    { numRuns: 1000 },
  );
});

test('reading lines from any saved offset gives the rest of them', () => {
  const path = join(scratch(), 'lines');
  const line = fc
    .tuple(fc.string({ unit: fc.constantFrom('a', '汉', '😀') }), fc.constantFrom(1, 1, 30_000))
    .map(([text, times]) => text.repeat(times));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 5 }), (texts) => {
      const lines = [...linesOf(write(path, texts.map((text) => `${text}\n`).join('')), 0)];
      expect(lines.map(({ text }) => text)).toEqual(texts);
      for (const [i, { end }] of lines.entries()) expect([...linesOf(path, end)]).toEqual(lines.slice(i + 1));
    }),
    { numRuns: 20 },
  );
});
