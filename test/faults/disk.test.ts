import { spawnSync } from 'node:child_process';
import { chmodSync, chownSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { testEngine } from '../support/engine.ts';
import { BIN, execute } from '../support/sandbox.ts';
import { git, write } from '../support/scratch.ts';
import { Transcript } from '../support/transcript.ts';
import { COURIER, isLong, isWindows, keywordBox, PATIENTLY, seeded, statement } from './support.ts';

const pathsUnder = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
const startIn = (box) =>
  JSON.stringify({
    hook_event_name: 'SessionStart',
    session_id: crypto.randomUUID(),
    cwd: box.folder,
  });

/** Permissions do not bind root, so then the test's own processes run as nobody. */
const asUser = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
const permissionsBind = !isWindows && spawnSync(process.execPath, [BIN, '--version'], asUser).status === 0;

test('a locked store still recalls, and what ended meanwhile is captured once it is free', async () => {
  const box = keywordBox();
  await box.stet(['remember', '--pin', COURIER]);
  await box.stet(['stop']);
  const other = new Sqlite(box.file);
  onTestFinished(() => void other.close());
  other.exec("insert into state values ('other', 'program', '1'); begin immediate");
  await box.recalls('40 calls');
  const { session, path } = new Transcript(box.root, box.folder).talk(['what does the zeppelin weigh?']);
  await box.hook('SessionEnd', { session_id: session, transcript_path: path });
  other.exec('rollback');
  expect(JSON.stringify(await box.findings())).toContain('locked by another program');
  await expect.poll(() => box.column('select count(*) from turns'), PATIENTLY).toEqual([2]);
});

test.runIf(permissionsBind)('a read-only store still recalls, and a command says what is wrong', async () => {
  const box = keywordBox();
  await box.stet(['remember', '--pin', COURIER]);
  await box.stet(['stop']);
  if (asUser.uid) for (const path of pathsUnder(box.root)) chownSync(path, asUser.uid, asUser.gid);
  const allow = (write) => {
    for (const path of pathsUnder(box.store)) chmodSync(path, (statSync(path).isDirectory() ? 0o500 : 0o400) | write);
  };
  allow(0);
  onTestFinished(() => allow(0o200));
  await box.recalls('40 calls', () => box.stet(['hook'], { input: startIn(box), ...asUser }));
  expect(await box.run(['remember', 'Invoices start at 7000'], asUser)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('can be written'),
  });
});

// A limit on the size of files fails writes as a full disk does, and needs no privileges.
test.skipIf(isWindows)('a full disk refuses writes by name, loses nothing, and still recalls', async () => {
  const box = keywordBox();
  await box.stet(['remember', '--pin', COURIER]);
  await box.stet(['stop']);
  const withRoom = (blocks, args, input) =>
    execute('sh', ['-c', `ulimit -f ${blocks}; exec "$@"`, 'sh', process.execPath, BIN, ...args], {
      cwd: box.folder,
      env: box.env,
      input,
    });
  const random = seeded(3);
  const transcript = new Transcript(box.root, box.folder);
  for (let i = 0; i < 400; i++) transcript.talk([`${Array.from({ length: 10 }, () => statement(random)).join(' ')}?`]);

  for (const args of [['import', transcript.path], ['backup']])
    expect(await withRoom(160, args)).toMatchObject({ code: 1, stderr: expect.stringContaining('the disk is full') });
  await box.stet(['stop']);
  await box.recalls('40 calls', () => withRoom(0, ['hook'], startIn(box)));
  expect(await withRoom(0, ['list'])).toMatchObject({ code: 1, stderr: expect.stringContaining('disk has room') });

  await box.stet(['import', transcript.path]);
  expect(box.column('select count(*) from turns')).toEqual([800]);
  expect(box.column('pragma integrity_check')).toEqual(['ok']);
  expect(await box.contents()).toContain(COURIER);
  await box.stet(['stop']);
  expect(pathsUnder(box.store).filter((path) => path.includes('.partial'))).toEqual([]);
});

const TIMES = isLong ? 100 : 10;

test(`a 10 MB prompt, ${TIMES} times, takes under 50 KB of disk each time`, { timeout: 600_000 }, async () => {
  const { home, root, folder, event, call, store } = await testEngine({ embedder: () => undefined });
  const random = seeded(10);
  const paste = Array.from({ length: 1000 }, () => `${statement(random)}?`)
    .join('\n')
    .repeat(260);
  expect(paste.length).toBeGreaterThan(10_000_000);
  for (let i = 0; i < TIMES; i++) {
    const transcript = new Transcript(join(root, 'transcripts'), folder).talk([`${i} ${paste}`]);
    await event({ kind: 'prompt', prompt: `${i} ${paste.slice(0, 200_000)}` }, { session: transcript.session });
    await event({ kind: 'stop', transcript: transcript.path }, { session: transcript.session });
    write(transcript.path, '');
  }
  await call('settle');
  expect(await store.turns.keys({})).toHaveLength(2 * TIMES);
  expect(pathsUnder(home).reduce((sum, path) => sum + statSync(path).size, 0)).toBeLessThan(250_000 + 50_000 * TIMES);
});

test('a session that touches five folders leaves nothing in the repository or the home', async () => {
  const box = keywordBox();
  const transcript = new Transcript(box.root, box.folder);
  const files = ['api', 'web', 'docs', 'jobs', 'db'].map((name) => write(join(box.folder, name, 'index.ts'), ''));
  const state = () => [
    git(box.folder, 'status', '--ignored', '--porcelain', '-uall'),
    pathsUnder(box.home),
    pathsUnder(box.env.TMPDIR),
  ];
  const before = state();
  const fields = { session_id: transcript.session, transcript_path: transcript.path };
  await box.hook('SessionStart', { ...fields, source: 'startup' });
  for (const file_path of files) {
    transcript.user(`Remember that ${statement(seeded(file_path.length))} in ${file_path}`);
    transcript.tool('Edit', { file_path }, 'ok');
    transcript.assistant('Done.');
    await box.hook('Stop', { ...fields, cwd: dirname(file_path) });
  }
  await box.hook('SessionEnd', fields);
  await expect.poll(async () => (await box.json(['status'])).store.turns, PATIENTLY).toBe(10);
  await box.stet(['stop']);
  expect(state()).toEqual(before);
});
