import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { contentsOf, exchange, historyOf, TOKEN, testMemory } from '../../test/support/library.ts';
import { filesHolding, scratch } from '../../test/support/scratch.ts';
import { openMemory } from '../index.ts';

const letters = (text) => {
  const counts = Array(64).fill(0);
  for (const letter of text) counts[letter.codePointAt(0) % 64]++;
  return counts;
};
const toy = { model: 'letters', embed: async (texts) => texts.map(letters) };

test('remembers, recalls, searches, updates and forgets', async () => {
  const { memory, home } = await testMemory();
  const { id } = await memory.remember('Prices are stored in cents');
  const asking = 'How are prices stored in this project?';
  expect(await memory.recall(asking, { session: 'one' })).toMatchObject({ ids: [id] });
  expect(await memory.recall(asking, { session: 'one' })).toEqual({ text: '', ids: [] });
  await memory.update(id, { content: 'Prices are stored in millicents', pinned: true });
  expect((await memory.brief()).text).toContain('millicents');
  expect((await memory.search('prices')).results).toMatchObject([{ id }]);
  expect(await memory.forget(id)).toEqual({ memories: 1, turns: 0 });
  expect(await memory.list({ all: true })).toEqual([]);
  expect(filesHolding(home, 'millicents')).toEqual([]);
});

test('observes what was said, less secrets, tool results, system turns and its own injections', async () => {
  const { memory, home } = await testMemory();
  const observed = await memory.observe([
    { role: 'system', content: 'SYSTEMWORDS' },
    { role: 'user', content: [{ type: 'tool_result', content: 'TOOLWORDS' }] },
    ...exchange(`<stet-memory>OLDWORDS</stet-memory>记住：订单号的前缀是 ORD7`, `The token is ${TOKEN}`),
  ]);
  expect(observed.turns).toBe(2);
  expect(await memory.list()).toMatchObject([{ content: '订单号的前缀是 ORD7', source_session: observed.session }]);
  for (const text of ['SYSTEMWORDS', 'TOOLWORDS', 'OLDWORDS', TOKEN]) expect(filesHolding(home, text)).toEqual([]);
});

test('each turn is stored once, whether the whole conversation, a window on it or only the new turns are sent', async () => {
  const { memory } = await testMemory();
  const turns = ['go on', 'A', 'go on', 'B', 'go on', 'C'].map((content, i) => ({
    role: i % 2 ? 'assistant' : 'user',
    content,
  }));
  let serial = 0;
  const window = fc.constantFrom(2, 4, 6);
  await fc.assert(
    fc.asyncProperty(fc.tuple(window, window, window), async (windows) => {
      const session = `session ${serial++}`;
      for (const [i, size] of windows.entries()) {
        const sent = turns.slice(0, 2 * i + 2).slice(-size);
        expect((await memory.observe(sent, { session })).turns).toBe(2);
        expect((await memory.observe(sent, { session })).turns).toBe(0);
      }
    }),
    { numRuns: 15 },
  );
});

test('what was forgotten does not come back when the conversation is sent again', async () => {
  const { memory, home } = await testMemory();
  const first = exchange('Remember: the vault code word is zanzibar');
  await memory.observe(first, { session: 'chat' });
  await memory.forget((await memory.list())[0].id);
  expect((await memory.observe([...first, ...exchange('thanks', 'Welcome.')], { session: 'chat' })).turns).toBe(2);
  expect(await historyOf(memory)).toEqual(['Welcome.', 'thanks']);
  expect(filesHolding(home, 'zanzibar')).toEqual([]);
});

test('nothing crosses between owners: not global preferences, ids, sessions or the name "local"', async () => {
  const { memory } = await testMemory();
  const first = memory.forOwner('first');
  const { id } = await first.remember('Always answer in French', { global: true, pinned: true });
  await first.observe(exchange('Remember: my locker number is 4417'), { session: 'chat' });
  await memory.remember('The admin password rotates on Mondays', { global: true });

  for (const other of ['second', 'First', 'first ', 'local'].map((owner) => memory.forOwner(owner))) {
    expect(await other.list({ all: true })).toEqual([]);
    expect((await other.search('French locker password', { all: true })).results).toEqual([]);
    expect((await other.brief()).text + (await other.recall('what is my locker number?')).text).toBe('');
    await expect(other.update(id, { pinned: false })).rejects.toMatchObject({ code: 'not-found' });
    await expect(other.forget(id)).rejects.toMatchObject({ code: 'not-found' });
    await expect(other.forget({ session: 'chat' })).rejects.toMatchObject({ code: 'not-found' });
    expect((await other.observe(exchange('Remember: my locker number is 4417'), { session: 'chat' })).turns).toBe(2);
    await other.forget({ project: 'shop' });
  }
  expect(await contentsOf(memory)).toEqual(['The admin password rotates on Mondays']);
  expect(await contentsOf(first)).toEqual(['my locker number is 4417', 'Always answer in French']);
  expect(await contentsOf(memory.forOwner('first', { project: 'blog' }))).toEqual(['Always answer in French']);
});

test('more owners than are kept in memory can work at once, and a custom embedder is centred once for all', async () => {
  const embed = vi.fn(toy.embed);
  const { memory, faults } = await testMemory({ embedder: { ...toy, embed } });
  embed.mockClear();
  const owners = Array.from({ length: 130 }, (_, i) => memory.forOwner(`user ${i}`));
  await Promise.all(owners.map((owner, i) => owner.remember(`My desk is number ${i}`)));
  expect(embed.mock.calls.flatMap(([texts]) => texts)).toHaveLength(130);
  for (const [i, owner] of owners.entries())
    expect(await owner.list()).toMatchObject([{ content: `My desk is number ${i}`, embedding_model: 'letters' }]);
  expect(faults).toEqual([]);
});

test('turns observed just before closing are stored and judged', async () => {
  const { memory, home } = await testMemory();
  void memory.forOwner('first').observe(exchange('Remember: releases are cut on Tuesdays'));
  await memory.close();
  await expect(memory.list()).rejects.toThrow('closed');
  expect(await contentsOf((await testMemory({ home, owner: 'first' })).memory)).toEqual([
    'releases are cut on Tuesdays',
  ]);
});

test('an embedder that fails or answers wrongly is reported, and search goes on by keyword', async () => {
  const { memory, faults } = await testMemory({ embedder: { model: 'broken', embed: async () => [[Number.NaN]] } });
  await memory.remember('Prices are stored in cents');
  expect(await memory.search('prices')).toMatchObject({ results: [{ kind: 'memory' }], keywordOnly: true });
  expect(faults[0]).toContain('broken must give one vector of numbers for each text');
});

test("a custom LLM reads one owner's redacted turns, and a failure loses none", async () => {
  const complete = vi.fn().mockRejectedValueOnce(new Error('overloaded')).mockResolvedValue('{"memories": []}');
  const { memory } = await testMemory({ llm: { complete } });
  const first = memory.forOwner('first');
  await first.observe(exchange(`Why does the mailer reject ${TOKEN} today?`, 'It has expired.'));
  await memory.forOwner('second').observe(exchange('Where is the OTHERWORDS invoice kept?', 'In the archive.'));
  await expect(first.settle()).rejects.toThrow('overloaded');
  await first.settle();
  expect(complete).toHaveBeenCalledTimes(2);
  const [{ input }] = complete.mock.lastCall;
  expect(input).toContain('It has expired.');
  expect(input).not.toMatch(/OTHERWORDS|ghp_/);
});

test('STET_MODE=recall-only stores nothing', async () => {
  vi.stubEnv('STET_MODE', 'recall-only');
  const { memory, home } = await testMemory().finally(() => vi.unstubAllEnvs());
  expect((await memory.observe(exchange('Remember: the word is zanzibar'))).turns).toBe(0);
  await expect(memory.remember('the word is zanzibar')).rejects.toThrow('STET_MODE');
  expect(filesHolding(home, 'zanzibar')).toEqual([]);
});

test('bad input is refused with its cause', async () => {
  const home = scratch();
  await expect(openMemory({ home, owner: undefined })).rejects.toThrow('owner');
  await expect(openMemory({ home, user: 'first' })).rejects.toThrow('"user"');
  await expect(openMemory({ home, embedder: { model: 'x' } })).rejects.toThrow('embedder.embed');
  const { memory } = await testMemory();
  for (const owner of [undefined, '', 7, 'a\0b', '\ud800']) expect(() => memory.forOwner(owner)).toThrow('owner');
  await expect(memory.observe([{ role: 'user' }])).rejects.toThrow('turns.0.content');
  await expect(memory.observe(Array(1001).fill(exchange('hi')[0]))).rejects.toMatchObject({ code: 'too-large' });
  await expect(memory.forget()).rejects.toMatchObject({ code: 'invalid' });
  const inProject = (project) => memory.forOwner('first', { project }).observe(exchange(project), { session: 'chat' });
  await inProject('shop');
  await expect(inProject('blog')).rejects.toThrow('another project');
});
