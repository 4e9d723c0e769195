import { closeSync, existsSync, openSync, readFileSync, rmSync, statSync, truncateSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { upkeep } from '../../src/engine/upkeep.ts';
import { MIGRATIONS, migrate } from '../../src/store/migrations.ts';
import { backupsOf, refusalsPath } from '../../src/store/sqlite/backups.ts';
import { reading } from '../../src/store/sqlite/file.ts';
import { testEngine } from '../support/engine.ts';
import { filesHolding, write } from '../support/scratch.ts';
import { DAY, Transcript } from '../support/transcript.ts';
import { COURIER, isWindows, keywordBox, PATIENTLY } from './support.ts';

const LANDLORD = 'The landlord is called Quillfeather';
const INVOICES = 'Invoices are numbered from 7000';
const said = (findings, check) =>
  findings
    .filter((one) => one.check === check)
    .map(({ level, message }) => `${level} ${message}`)
    .join('\n');
const transcriptIn = (box) => new Transcript(join(box.env.CLAUDE_CONFIG_DIR, 'projects', 'shop'), box.folder);

/** Writes over the first page of a table or an index. */
function spoil(box, name) {
  const [page] = box.column(`select rootpage from sqlite_schema where name = '${name}'`);
  const file = openSync(box.file, 'r+');
  writeSync(file, Buffer.alloc(4096, 0xa5), 0, 4096, (page - 1) * 4096);
  closeSync(file);
}

test('one backup is taken a day, the latest three stay, and one precedes a migration', async () => {
  let now = Date.now();
  const { engine, store, home, remember } = await testEngine({ embedder: () => undefined, now: () => now });
  const backups = () => backupsOf(join(home, 'stet.db'));
  await upkeep(engine.runtime, false);
  expect(backups()).toEqual([]);
  await remember(COURIER);
  const days = [];
  for (let half = 0; half < 10; half++, now += DAY / 2) {
    if (half % 2 === 0) days.unshift(new Date(now).toISOString());
    await upkeep(engine.runtime, false);
  }
  expect(backups().map(({ at }) => at)).toEqual(days.slice(0, 3));

  await migrate(store.access.backend, [...MIGRATIONS, () => ['delete from memories']]);
  const { path } = backups().find(({ kind }) => kind === 'migration');
  expect(reading(path, (file) => file.prepare('select version, content from schema_version, memories').all())).toEqual([
    { version: MIGRATIONS.length, content: COURIER },
  ]);
  if (!isWindows) expect(statSync(path).mode & 0o777).toBe(0o600);
});

test('rows that go without being forgotten leave the backups as they are', async () => {
  const { engine, store, home, talk, call } = await testEngine({ embedder: () => undefined });
  await talk(1, ['what does the zeppelin weigh?'], ['and the gondola?']);
  await call('forget', { id: (await store.turns.list({}))[0].id });
  const { path } = await call('backup');
  await store.turns.remove((await store.turns.list({})).slice(0, 1));
  await upkeep(engine.runtime, false);
  expect(backupsOf(join(home, 'stet.db')).map((backup) => backup.path)).toContain(path);
});

test('a restore goes back, can be undone, and brings back nothing that was forgotten', async () => {
  const box = keywordBox();
  const copy = join(box.root, '我的 copy.db');
  await box.stet(['remember', COURIER]);
  const { id } = await box.json(['remember', LANDLORD]);
  const talk = transcriptIn(box).talk(['what does the zeppelin weigh?', 'Nobody has weighed the zeppelin.']);
  await box.stet(['import', talk.path, '--wait']);
  await box.stet(['backup']);
  await box.stet(['backup', copy]);
  expect(await box.run(['backup', copy])).toMatchObject({ code: 1, stderr: expect.stringContaining('there already') });

  await box.stet(['forget', id, '--yes']);
  await box.stet(['forget', '--session', talk.session, '--yes']);
  await box.stet(['remember', INVOICES]);
  await box.stet(['stop']);
  const traces = () => ['Quillfeather', 'quillfeath', 'zeppelin'].flatMap((word) => filesHolding(box.store, word));
  expect(traces()).toEqual([]);
  expect(await box.json(['backup', '--list'])).not.toEqual([]);

  const { kept, forgotten } = await box.json(['backup', '--restore', copy, '--yes']);
  expect(forgotten).toBe(3);
  await box.stet(['import', talk.path]);
  expect(await box.contents()).toEqual([COURIER]);
  await box.stet(['stop']);
  expect(traces()).toEqual([]);
  await box.stet(['backup', '--restore', kept, '--yes']);
  expect(await box.contents()).toEqual([INVOICES, COURIER]);
});

test('a restore that cannot be done changes nothing', async () => {
  const box = keywordBox();
  await box.stet(['remember', COURIER]);
  const { path } = await box.json(['backup']);
  const refused = async (why, ...args) =>
    expect(await box.run(['backup', '--restore', ...args])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(why),
    });
  await box.stet(['remember', INVOICES]);
  await refused('add --yes', path);
  await refused('There is no backup', 'nowhere.db', '--yes');
  for (const bytes of ['', 'some notes', readFileSync(path).subarray(0, 20_000)])
    await refused('not a Stet backup', write(join(box.root, 'other.db'), bytes), '--yes');
  const other = new Sqlite(box.file);
  other.prepare('select * from memories').all();
  await refused('locked by another program', path, '--yes').finally(() => other.close());
  expect(await box.contents()).toEqual([INVOICES, COURIER]);
});

test.each([
  [
    'its keyword index is deleted',
    (box) => new Sqlite(box.file).exec('drop table memory_terms').close(),
    'were rebuilt',
  ],
  ['a page of its keyword index is spoilt', (box) => spoil(box, 'memory_terms_data'), 'nothing was lost'],
  ['a page of another index is spoilt', (box) => spoil(box, 'memories_by_time'), 'nothing was lost'],
])('doctor names the fault and loses nothing when %s', async (_, damage, outcome) => {
  const box = keywordBox();
  await box.stet(['remember', COURIER]);
  await box.stet(['stop']);
  damage(box);
  expect(said(await box.findings(), 'store')).toMatch(/^fault .*(?:damaged|keyword index|lost a part).*--fix/m);
  expect(said(await box.findings('--fix'), 'store')).toContain(outcome);
  expect((await box.json(['search', 'courier'])).results).toMatchObject([{ content: COURIER }]);
});

test.each([
  ['spoilt turns', (box) => spoil(box, 'turns'), [INVOICES, COURIER]],
  ['a file that is written over', (box) => write(box.file, 'not a database '.repeat(500)), [COURIER]],
  ['an emptied file', (box) => truncateSync(box.file), [COURIER]],
])('doctor mends %s from the backup and the transcripts, and says what may be missing', async (_, damage, memories) => {
  const box = keywordBox();
  await box.stet(['remember', COURIER]);
  const { id } = await box.json(['remember', LANDLORD]);
  await box.stet(['backup']);
  await box.stet(['forget', id, '--yes']);
  await box.stet(['remember', INVOICES]);
  const [kept, gone, secret] = ['zeppelin', 'gondola', 'submarine'].map((thing) =>
    transcriptIn(box).talk([`what does the ${thing} weigh?`]),
  );
  await box.hook('Stop', { session_id: secret.session }, { STET_MODE: 'off' });
  await box.stet(['import', kept.path, gone.path, '--wait']);
  await expect.poll(() => readFileSync(refusalsPath(box.file), 'utf8'), PATIENTLY).toContain(secret.session);
  await box.stet(['stop']);
  rmSync(gone.path);
  damage(box);
  const damaged = readFileSync(box.file);

  expect(said(await box.findings(), 'store')).toMatch(/^fault .*(?:damaged|empty).*--fix/);
  expect(readFileSync(box.file).equals(damaged)).toBe(true);
  const report = said(await box.findings('--fix'), 'store');
  expect(report).toMatch(/the backup of .* was restored/);
  expect(report).toMatch(memories.includes(INVOICES) ? /gap: 2 turns of 1 session/ : /gap: memories that you saved/);
  expect(report).toContain('the indexes match the store');
  const { path } = backupsOf(box.file).find(({ kind }) => kind === 'damaged');
  expect(readFileSync(path).equals(damaged)).toBe(true);
  expect(await box.contents()).toEqual(memories);
  expect(box.column("select content from turns where role = 'user'")).toEqual(['what does the zeppelin weigh?']);

  await box.stet(['forget', (await box.json(['search', 'courier'])).results[0].id, '--yes']);
  expect(existsSync(path)).toBe(false);
});

test('with no backup, doctor starts a new store from what it can read', async () => {
  const box = keywordBox();
  write(box.file, 'not a database '.repeat(500));
  transcriptIn(box).talk(['what does the zeppelin weigh?']);
  expect(said(await box.findings('--fix'), 'store')).toMatch(/no sound backup.*\n.*2 turns from transcripts/);
});
