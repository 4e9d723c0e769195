import { expect, test } from 'vitest';
import { testEngine } from '../../test/support/engine.ts';
import { filesHolding } from '../../test/support/scratch.ts';

test("a memory leaves the rows, the indexes, the log and the file's bytes, and no import brings it back", async () => {
  const { talk, call, prompt, home, take, contents, root, store } = await testEngine();
  const held = await talk(
    2,
    ['Remember: the merger codename is quokka', 'I will keep quokka in mind.'],
    ['Remember: lunch is at noon'],
  );
  expect(await prompt('what is the merger codename, quokka or not?')).toContain('quokka');
  const { id } = (await call('list')).find(({ content }) => content.includes('quokka'));
  await call('update', { id, content: 'the merger codename is wombat' });

  expect(await call('forget', { id })).toMatchObject({ memories: 1, turns: 2 });
  expect([...filesHolding(home, 'quokka'), ...filesHolding(home, 'wombat')]).toEqual([]);
  await store.sessions.saveSource({ ...(await store.sessions.source(held.path)), read_bytes: 0 });
  await take(held, { path: root });
  expect(filesHolding(home, 'quokka')).toEqual([]);
  expect(await contents({ all: true })).toEqual(['lunch is at noon']);
  expect(await call('health')).toMatchObject({ damage: [], indexes: [] });
});

test('what a forgotten memory had replaced does not come back as current', async () => {
  const { remember, call, contents } = await testEngine();
  const old = await remember('The office is on the third floor');
  await call('forget', { id: (await remember('We work from home', { replaces: [old.id] })).id });
  expect(await contents()).toEqual([]);
});

test.each(['session', 'project'])('a whole %s goes, and what is said later is kept', async (kind) => {
  const { talk, call, home, take, contents, prompt } = await testEngine();
  const held = await talk(2, ['记住：供应商叫鹈鹕物流'], ['is the pelican invoice paid?', 'Not yet.']);
  await prompt('供应商叫什么，是鹈鹕吗');
  await call('forget', kind === 'session' ? { session: held.session.slice(0, 8) } : { project: 'shop' });
  await take(held);
  expect([...filesHolding(home, '鹈鹕'), ...filesHolding(home, 'pelican')]).toEqual([]);
  await talk(-1, ['Remember: lunch is at noon']);
  expect(await contents()).toEqual(['lunch is at noon']);
});
