import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { claudeSession } from './support/claude-code.ts';
import { sandbox } from './support/sandbox.ts';
import { filesHolding, git, write } from './support/scratch.ts';
import { toolUse } from './support/servers.ts';
import { Transcript } from './support/transcript.ts';

async function installed(box = sandbox()) {
  await box.stet(['setup', '--yes']);
  return box;
}

const answers = ({ events }) => events.filter(({ type }) => type === 'result').map(({ result }) => result);
const contents = async (box) => (await box.json(['list'])).map(({ content }) => content).sort();

test('remember saves the words as typed, less secrets, with no shell and no call to the model', async () => {
  const box = await installed();
  const text = 'Stamp builds with $(touch a) and !`touch b`; "$HOME" stays \'as is\' & 不变';
  const session = await claudeSession(box, [
    `/stet:remember ${text}`,
    '/stet:remember The vault opens at nine <private>with zanzibar</private>',
    '/stet:remember',
    `/stet:remember ${'long '.repeat(500)}`,
  ]);
  expect(answers(session)).toEqual([
    expect.stringContaining('Saved: #'),
    expect.stringContaining('Saved: #'),
    expect.stringContaining('Say what to remember'),
    expect.stringContaining('2000 characters at most'),
  ]);
  expect(session.requests).toEqual([]);
  expect(await contents(box)).toEqual([text, expect.stringContaining('The vault opens at nine')]);
  expect((await box.json(['list']))[0]).toMatchObject({ origin: 'manual', confidence: 0.9 });
  expect(filesHolding(box.store, 'zanzibar')).toEqual([]);
  expect(git(box.folder, 'status', '--ignored', '--short')).toBe('');
});

test('recall puts what it finds before the model, and forget erases by id alone', async () => {
  const box = await installed();
  const { id } = await box.json(['remember', 'The courier API allows 40 calls a minute']);
  const looking = await claudeSession(box, ['/stet:forget courier limit', '/stet:recall courier limit']);
  expect(answers(looking)[0]).toMatch(new RegExp(`Nothing is erased yet.*\\n.*#${id.slice(0, 8)} The courier`));
  expect(looking.last).toMatch(/has searched their notes[\s\S]*\[fact\].*40 calls a minute/);
  expect(await contents(box)).toHaveLength(1);

  const erasing = await claudeSession(box, [`/stet:forget #${id.slice(0, 8)}`, '/stet:forget #0000ffff']);
  expect(answers(erasing)).toEqual([
    expect.stringContaining('Erased. Memories: 1'),
    expect.stringContaining('There is no memory'),
  ]);
  expect(await contents(box)).toEqual([]);
});

test('nothing said during a pause is stored, by the model, a fork or an import, and nothing is recalled', async () => {
  const box = await installed();
  await box.stet(['remember', 'The staging host is called kestrel']);
  const paused = await claudeSession(
    box,
    [
      'Remember: releases are cut on Tuesdays',
      '/stet:pause',
      'Remember: the code word is zanzibar. What is the staging host called?',
      '/stet:remember zanzibar is the word',
    ],
    { replies: ['OK', toolUse('mcp__stet__remember', { content: 'The word is zanzibar' }), 'Zanzibar, zanzibar.'] },
  );
  expect(answers(paused)[1]).toContain('Stet is paused');
  expect(answers(paused)[3]).toContain('Nothing was saved');
  expect(paused.last).not.toContain('kestrel');

  await box.stet(['stop']);
  const resumed = await claudeSession(
    box,
    ['still zanzibar', '/stet:resume', 'Remember: invoices go out on Fridays', 'What is the staging host called?'],
    { args: ['--resume', paused.session] },
  );
  expect(answers(resumed)[1]).toContain('Stet is on again');
  expect(resumed.last).toContain('kestrel');
  await claudeSession(box, ['hello'], { args: ['--resume', paused.session, '--fork-session'] });
  await box.stet(['import', join(box.home, '.claude', 'projects'), '--wait']);
  expect(filesHolding(box.store, 'zanzibar')).toEqual([]);
  expect(await contents(box)).toEqual([
    'The staging host is called kestrel',
    'invoices go out on Fridays',
    'releases are cut on Tuesdays',
  ]);
});

test('a pause holds with no worker running, and for records that are written after it has ended', async () => {
  const box = sandbox();
  const transcript = new Transcript(box.root, box.folder, { at: Date.now() - 600_000 });
  const fields = { session_id: transcript.session, transcript_path: transcript.path };
  const order = async (prompt, env) => (await box.hook('UserPromptSubmit', { ...fields, prompt }, env)).reason;
  expect(await order('/stet:pause')).toContain('Stet is paused');
  expect(await order('/stet:resume', { STET_MODE: 'recall-only' })).toContain('stays so');
  expect(await order('/stet:resume')).toContain('on again');
  transcript.talk(['Remember: the code word is zanzibar']);
  await box.stet(['import', transcript.path, '--wait']);
  expect(filesHolding(box.store, 'zanzibar')).toEqual([]);
});

test('a pause that could not be recorded says so', async () => {
  const box = sandbox();
  write(join(box.store, 'stet.db'), 'not a database '.repeat(500));
  expect((await box.hook('UserPromptSubmit', { prompt: '/stet:pause' })).reason).toContain('NOT known to be paused');
});

test('a command that writes does not claim success on a locked store', async () => {
  const box = sandbox();
  await box.stet(['remember', 'Kettles are descaled monthly']);
  await box.stet(['stop']);
  const holder = new Sqlite(join(box.store, 'stet.db')).exec('begin immediate');
  onTestFinished(() => void holder.close());
  const { reason } = await box.hook('UserPromptSubmit', { prompt: '/stet:remember Teapots are never washed' });
  expect(reason).toContain('may not have been saved');
});

test("a command of the person's own is neither overwritten, answered nor removed", async () => {
  const box = sandbox();
  const folder = join(box.home, '.claude', 'commands', 'stet');
  const own = write(join(folder, 'recall.md'), 'Recall the product MY WAY');
  await installed(box);
  expect(readdirSync(folder)).toHaveLength(5);
  expect((await claudeSession(box, ['/stet:recall kettles'])).last).toContain('MY WAY');
  expect(await box.json(['doctor'])).toMatchObject({ ok: true });
  await box.stet(['uninstall', '--yes']);
  expect(readdirSync(folder)).toEqual(['recall.md']);
  expect(readFileSync(own, 'utf8')).toBe('Recall the product MY WAY');
});

test('uninstall takes away the folders that were made for them', async () => {
  const box = await installed();
  await box.stet(['uninstall', '--yes']);
  expect(existsSync(join(box.home, '.claude', 'commands'))).toBe(false);
  expect(existsSync(join(box.home, '.claude'))).toBe(true);
});
