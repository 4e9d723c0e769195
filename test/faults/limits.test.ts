import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tailOf } from '../../src/capture/transcript/tail.ts';
import { cleanQuery } from '../../src/engine/operations/recalling.ts';
import { LIMITS } from '../../src/limits.ts';
import { faultsSince } from '../../src/system/faults.ts';
import { packageRoot } from '../../src/system/paths.ts';
import { WorkerClient } from '../../src/worker/client.ts';
import { testEngine } from '../support/engine.ts';
import { scratch } from '../support/scratch.ts';
import { Transcript } from '../support/transcript.ts';
import { COURIER, keywordBox } from './support.ts';

const keywordEngine = () => testEngine({ embedder: () => undefined });
const prose = (length) => `${'start '.padEnd(length - 4, 'and so on ')} end`;
const cut = expect.stringMatching(/^start [^…]*\n…\n[^…]* end$/);
/** JSON of exactly so many bytes. */
function padded(value, bytes) {
  const json = (pad) => JSON.stringify({ ...value, pad });
  return json(' '.repeat(bytes - Buffer.byteLength(json(''))));
}

test('docs/limits.md states each limit', () => {
  const page = readFileSync(join(packageRoot, 'docs', 'limits.md'), 'utf8');
  const written = (name, value) =>
    name.endsWith('Bytes')
      ? value >= 2 ** 20
        ? `${value / 2 ** 20} MB`
        : `${value / 1024} KB`
      : value.toLocaleString('en');
  expect(Object.entries(LIMITS).filter(([name, value]) => !page.includes(`| ${written(name, value)}`))).toEqual([]);
});

test.each([
  ['memoryCharacters', (size) => ({ content: prose(size) })],
  ['tags', (size) => ({ tags: Array.from({ length: size }, (_, i) => `t${i}`) })],
  ['tagCharacters', (size) => ({ tags: [prose(size)] })],
])('a memory is kept whole at %s and refused just past it', async (limit, fields) => {
  const { call, contents } = await keywordEngine();
  const remember = (size) => call('remember', { content: COURIER, ...fields(size) });
  await expect(remember(LIMITS[limit] + 1)).rejects.toMatchObject({
    code: 'too-large',
    message: expect.stringContaining(`${LIMITS[limit]}`),
  });
  expect(await contents()).toEqual([]);
  expect(await remember(LIMITS[limit])).toMatchObject(fields(LIMITS[limit]));
});

test('a turn and a query keep their start and their end, an error its start, and a session its latest files', async () => {
  const { transcript, take, store } = await keywordEngine();
  const held = transcript();
  for (const size of [0, 1]) held.user(prose(LIMITS.turnCharacters + size));
  held.tool('Bash', { command: 'make' }, ['a', 'b', 'c'].map((name) => `error ${name} ${prose(191)}`).join('\n'), true);
  for (let i = 0; i <= LIMITS.filesPerSession; i++) held.tool('Edit', { file_path: `/shop/${i}.ts` }, 'ok');
  await take(held);
  const [whole, past, error] = (await store.turns.range(held.session, 0, 3)).map(({ content }) => content);
  expect([whole, past, error.length]).toEqual([prose(LIMITS.turnCharacters), cut, LIMITS.errorDigestCharacters]);
  const { files } = await store.sessions.get(held.session);
  expect([files.length, files[0]]).toEqual([LIMITS.filesPerSession, '/shop/1.ts']);
  expect(await cleanQuery(prose(LIMITS.queryCharacters))).toBe(prose(LIMITS.queryCharacters));
  expect(await cleanQuery(prose(LIMITS.queryCharacters + 1))).toEqual(cut);
});

test('a transcript line just past the limit is skipped and counted, and the rest is kept', async () => {
  const { transcript, take } = await keywordEngine();
  const held = transcript();
  held.user('before');
  for (const extra of [0, 1]) {
    const record = { type: 'user', uuid: `line ${extra}`, sessionId: held.session, message: { content: 'long' } };
    appendFileSync(held.path, `${padded(record, LIMITS.transcriptLineBytes + extra)}\n`);
  }
  held.user('after');
  expect(await take(held)).toMatchObject({ turns: 3, skipped: 1 });
});

test("a prompt's hook reads no further back than the transcript's tail", () => {
  const [within, past] = [0, 1].map((extra) => {
    const held = new Transcript(scratch(), '/shop');
    held.user('the last prompt');
    appendFileSync(
      held.path,
      `${padded({ type: 'other' }, LIMITS.transcriptTailBytes + extra - readFileSync(held.path).length - 1)}\n`,
    );
    return tailOf(held.path).length;
  });
  expect([within, past]).toEqual([1, 0]);
});

test('a request is measured in bytes, and one just past the limit is not sent', async () => {
  const box = keywordBox();
  await box.stet(['remember', '--pin', COURIER]);
  const worker = new WorkerClient(box.store);
  const room = LIMITS.requestBytes - '{"query":"courier "}'.length;
  const query = `courier ${'长'.repeat(room / 3)}${' '.repeat(room % 3)}`;
  const search = (text) => worker.call('search', { folder: box.folder }, { query: text });
  await expect(search(`${query} `)).rejects.toThrow('4 MB at most');
  expect((await search(query).finally(() => worker.close())).results).toMatchObject([{ content: COURIER }]);
});

test('a hook answers a payload at the limit, and passes over one just past it', async () => {
  const box = keywordBox();
  await box.stet(['remember', '--pin', COURIER]);
  const payload = () => ({
    hook_event_name: 'SessionStart',
    session_id: crypto.randomUUID(),
    cwd: box.folder,
  });
  const hook = (extra) => box.stet(['hook'], { input: padded(payload(), LIMITS.hookPayloadBytes + extra) });
  await box.recalls('40 calls', () => hook(0));
  expect(await hook(1)).toBe('');
  expect(faultsSince(box.store, 0).at(-1).message).toContain('the payload is over');
});
