import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { claudeCodeInstaller } from '../../src/clients/claude-code/install.ts';
import { packageRoot } from '../../src/system/paths.ts';
import { newAddress } from '../../src/worker/address.ts';
import { cardPath, readCard } from '../../src/worker/protocol.ts';
import { execute } from '../support/sandbox.ts';
import { scratch, write } from '../support/scratch.ts';
import { Transcript } from '../support/transcript.ts';
import {
  ABOUT_COURIER,
  COURIER,
  isAlive,
  isWindows,
  keywordBox,
  LIBRARY,
  mcpSession,
  PATIENTLY,
  seeded,
  signal,
  statement,
  workersStarted,
} from './support.ts';

test('20 sessions, half of them killed, share one worker, and none is left when they are idle', async () => {
  const log = write(join(scratch(), 'workers'), '');
  const noting = write(
    `${log}.mjs`,
    `import { appendFileSync } from 'node:fs';
     if (process.argv[1].endsWith('worker.js')) appendFileSync(${JSON.stringify(log)}, process.pid + '\\n');`,
  );
  const box = keywordBox({ NODE_OPTIONS: `--import ${pathToFileURL(noting)}` });
  const sessions = await Promise.all(Array.from({ length: 20 }, () => mcpSession(box)));
  const random = seeded(20);
  const transcripts = sessions.map(() => new Transcript(box.root, box.folder).talk([`${statement(random)}?`]));
  await Promise.all(
    sessions.map(async ({ hook, call }, i) => {
      const fields = { session_id: transcripts[i].session, transcript_path: transcripts[i].path };
      await hook('UserPromptSubmit', { ...fields, prompt: ABOUT_COURIER });
      expect((await call('remember', { content: statement(random) })).isError).toBeFalsy();
      await hook('Stop', fields);
    }),
  );
  for (const { pid } of sessions.slice(10)) signal(pid, 'SIGKILL');
  const living = () => workersStarted(log).filter(isAlive);
  await expect.poll(living, PATIENTLY).toEqual([box.workerPid()]);
  await expect.poll(() => box.column('select count(*) from turns'), PATIENTLY).toEqual([40]);
  expect(await box.contents()).toHaveLength(20);

  write(join(box.store, 'config.json'), '{"idleMinutes": 0.01}');
  expect((await sessions[0].call('search', { query: 'holds' })).isError).toBeFalsy();
  await expect.poll(living, PATIENTLY).toEqual([]);
  expect(readdirSync(box.store).filter((name) => /^worker\.(?:json|sock)/.test(name))).toEqual([]);
});

test('40 writers at once on a new store lose nothing', async () => {
  const box = keywordBox();
  const random = seeded(40);
  const statements = Array.from({ length: 40 }, () => statement(random));
  const own = (said) =>
    `${LIBRARY} const memory = await openMemory(); await memory.remember('${said}'); await memory.close();`;
  const results = await Promise.all(
    statements.map((said, i) =>
      i % 2
        ? box.run(['remember', said])
        : execute(process.execPath, ['--input-type=module', '-e', own(said)], { cwd: box.folder, env: box.env }),
    ),
  );
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  expect(await box.contents()).toEqual(statements.sort());
  expect(box.column('pragma integrity_check')).toEqual(['ok']);
});

test.skipIf(isWindows)(
  'a hung worker blocks no prompt, and is replaced under a command that waits for it',
  async () => {
    const box = keywordBox();
    await box.stet(['remember', '--pin', COURIER]);
    const pid = box.workerPid();
    signal(pid, 'SIGSTOP');
    onTestFinished(() => void (isAlive(pid) && signal(pid, 'SIGKILL')));
    const waiting = box.contents();
    await box.recalls('40 calls');
    utimesSync(cardPath(box.store), 0, 0);
    expect(await waiting).toEqual([COURIER]);
    expect(isAlive(pid)).toBe(false);
    expect(JSON.stringify(await box.findings())).toContain('stopped answering');
  },
);

test('the card of a dead worker gets no other process killed, nor does a spoilt lock keep the next from starting', async () => {
  const box = keywordBox();
  const bystander = await mcpSession(box);
  write(cardPath(box.store), JSON.stringify({ pid: bystander.pid, address: join(box.store, 'worker.sock') }));
  utimesSync(cardPath(box.store), 0, 0);
  write(join(box.store, 'worker.lock'), 'not a database '.repeat(50));
  expect(await box.json(['stop'])).toEqual({ stopped: false });
  expect(await box.contents()).toEqual([]);
  expect(isAlive(bystander.pid)).toBe(true);
});

test('an upgrade takes over from the old worker, and the old build then uses the new one', async () => {
  const box = keywordBox();
  const root = scratch();
  cpSync(join(packageRoot, 'dist'), join(root, 'dist'), { recursive: true });
  cpSync(join(packageRoot, 'package.json'), join(root, 'package.json'));
  for (const name of ['node_modules', 'weights']) symlinkSync(join(packageRoot, name), join(root, name), 'junction');
  function build(time) {
    for (const path of readdirSync(join(root, 'dist')).map((name) => join(root, 'dist', name)))
      if (path.endsWith('.js')) write(path, readFileSync(path, 'utf8').replace(/("time": )\w{10,}/, `$1${time}`));
  }
  const newer = async () =>
    (await execute(process.execPath, [join(root, 'dist', 'stet.js'), 'list'], { cwd: box.folder, env: box.env }))
      .stdout;

  const session = await mcpSession(box);
  await session.call('remember', { content: COURIER });
  const pids = [box.workerPid()];
  for (const time of [9_000_000_000_001, 9_000_000_000_002]) {
    build(time);
    expect(await newer()).toContain(COURIER);
    expect(pids).not.toContain(box.workerPid());
    pids.push(box.workerPid());
    expect(JSON.stringify(await session.call('search', { query: 'courier' }))).toContain(COURIER);
    expect(box.workerPid()).toBe(pids.at(-1));
  }
  await expect.poll(() => pids.filter(isAlive), PATIENTLY).toEqual([pids.at(-1)]);
});

test.skipIf(isWindows)(
  'a home too long for a socket works, leaves no socket behind, and outlives a cleaner',
  async () => {
    const box = keywordBox({ STET_HOME: join(scratch(), '很长的名字'.repeat(12)) });
    await box.stet(['remember', '--pin', COURIER]);
    const addresses = [];
    for (const fault of [({ pid }) => signal(pid, 'SIGKILL'), ({ address }) => rmSync(address)]) {
      addresses.push(readCard(box.store).address);
      fault(readCard(box.store));
      expect(await box.contents()).toEqual([COURIER]);
    }
    addresses.push(readCard(box.store).address);
    await box.stet(['stop']);
    expect(addresses.filter(existsSync)).toEqual([]);
  },
);

test('Windows: hooks need no shell whatever the home is called, and the worker listens on a named pipe', () => {
  const home = 'C:\\Users\\张 三';
  const launch = { command: `${home}\\node.exe`, args: [`${home}\\stet.mjs`] };
  const hooks = claudeCodeInstaller
    .files(launch, { jsonFile: (_path, _summary, entries) => ({ entries }) })
    .flatMap(({ entries = [] }) => entries.flatMap(({ value }) => value.hooks ?? []));
  const commands = hooks.filter(({ type }) => type === 'command');
  expect(commands.length).toBeGreaterThan(0);
  for (const hook of commands) expect(hook).toMatchObject({ command: launch.command, args: [...launch.args, 'hook'] });
  expect(newAddress(home, 'win32')).toMatch(/^\\\\\.\\pipe\\stet-[\w-]{36}$/);
});

test('a note that can never be taken in is dropped, and holds up no other', async () => {
  const box = keywordBox();
  for (const [name, text] of Object.entries({ a: '{bad', b: 'null', c: '{"caller": {}, "event": {"kind": 3}}' }))
    write(join(box.store, 'inbox', `${name}.on.json`), text);
  for (const session_id of ['会话一', '会话二']) await box.hook('Stop', { session_id }, { STET_MODE: 'off' });
  await box.stet(['list']);
  await expect.poll(() => readdirSync(join(box.store, 'inbox')), PATIENTLY).toEqual([]);
  expect(box.column("select id from sessions where mode = 'excluded'").sort()).toEqual(['会话一', '会话二']);
});
