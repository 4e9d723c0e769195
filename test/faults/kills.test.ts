import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { backupsOf } from '../../src/store/sqlite/backups.ts';
import { BIN, execute } from '../support/sandbox.ts';
import { filesHolding } from '../support/scratch.ts';
import { Transcript } from '../support/transcript.ts';
import { isLong, keywordBox, LIBRARY, mcpSession, PATIENTLY, seeded, signal, statement } from './support.ts';

const ROUNDS = isLong ? 200 : 5;
const SEED = Number(process.env.STET_KILL_SEED ?? 1);
const VICTIMS = ['worker', 'mcp', 'hook', 'command', 'library'];

test(`kill -9 at random moments, ${ROUNDS} rounds: nothing acknowledged is lost or doubled`, {
  timeout: 120_000 + ROUNDS * 20_000,
}, async () => {
  const box = keywordBox();
  const acknowledged = { memories: new Set(), forgotten: new Set(), turns: new Set() };
  const transcripts = [];
  const written = [];
  const hit = Object.fromEntries(VICTIMS.map((victim) => [victim, 0]));
  await box.stet(['list']);

  function start(args, input = '') {
    const child = spawn(process.execPath, args, { cwd: box.folder, env: box.env, stdio: ['pipe', 'pipe', 'ignore'] });
    child.stdin.on('error', () => {}).end(input);
    const done = Promise.all([once(child, 'close'), text(child.stdout)]).then(([[code], out]) => ({ code, out }));
    return { kill: () => child.kill('SIGKILL'), done };
  }

  // Each kind of process is timed in every round, so that kills fall within its life on a machine of any speed.
  const lifeMs = Object.fromEntries(VICTIMS.map((victim) => [victim, 400]));
  for (let round = 0; round < ROUNDS; round++) {
    const random = seeded(SEED * 1000 + round);
    const victim = VICTIMS[round % VICTIMS.length];
    const moment = random();
    const statements = (count) => Array.from({ length: count }, () => statement(random));
    const [live, old] = [3, 30].map((exchanges) => {
      const transcript = new Transcript(join(box.root, 'transcripts'), box.folder);
      const ids = statements(exchanges).flatMap((said) => [transcript.user(`${said}?`), transcript.assistant('Done.')]);
      transcripts.push(transcript);
      written.push(...ids);
      return { ...transcript, ids };
    });
    const doomed = round % 3 === 2 && [...acknowledged.memories][0];
    acknowledged.memories.delete(doomed);
    const session = await mcpSession(box);

    const stop = { hook_event_name: 'Stop', session_id: live.session, transcript_path: live.path, cwd: box.folder };
    const hook = start([BIN, 'hook'], JSON.stringify(stop));
    const command = start([BIN, ...(doomed ? ['forget', doomed, '--yes'] : ['import', old.path])]);
    const library = start([
      '--input-type=module',
      '-e',
      `${LIBRARY} const memory = await openMemory();
       for (const said of ${JSON.stringify(statements(8))}) console.log((await memory.remember(said)).id);`,
    ]);
    const throughMcp = statements(8);
    const work = {
      hook: hook.done.then(({ code }) => code === 0 && live.ids.map((id) => acknowledged.turns.add(id))),
      command: command.done.then(({ code }) => {
        if (code !== 0) return;
        if (doomed) acknowledged.forgotten.add(doomed);
        else for (const id of old.ids) acknowledged.turns.add(id);
      }),
      library: library.done.then(({ out }) => out.match(/[\w-]{36}/g)?.map((id) => acknowledged.memories.add(id))),
      mcp: (async () => {
        for (const content of throughMcp) {
          const { structuredContent } = await session.call('remember', { content }).catch(() => ({}));
          if (structuredContent) acknowledged.memories.add(structuredContent.id);
        }
      })(),
    };
    work.worker = Promise.all([work.hook, work.command, work.mcp]);
    const began = Date.now();
    let isBusy = true;
    const timed = VICTIMS.map((name) =>
      work[name].then(() => {
        if (name === victim) isBusy = false;
        else lifeMs[name] = Date.now() - began;
      }),
    );

    await sleep(moment * lifeMs[victim]);
    hit[victim] += Number(isBusy);
    const pid = { worker: box.workerPid(), mcp: session.pid }[victim];
    if (pid) signal(pid, 'SIGKILL');
    else ({ hook, command, library })[victim]?.kill();
    await Promise.all(timed);
    await session.close();

    const where = `seed ${SEED}, round ${round}, ${victim} killed`;
    const memories = new Set(box.column('select id from memories'));
    expect(
      [...acknowledged.memories].filter((id) => !memories.has(id)),
      where,
    ).toEqual([]);
    expect(
      [...acknowledged.forgotten].filter((id) => memories.has(id)),
      where,
    ).toEqual([]);
    expect(box.column('select content from memories group by content having count(*) > 1'), where).toEqual([]);
    expect(box.column('pragma integrity_check'), where).toEqual(['ok']);
  }

  await box.stet(['list']);
  const missing = () => [...acknowledged.turns.difference(new Set(box.column('select id from turns')))];
  await expect.poll(missing, PATIENTLY).toEqual([]);
  await box.stet(['import', join(box.root, 'transcripts'), '--wait']);
  expect(box.column('select id from turns').sort()).toEqual(written.sort());
  expect(await box.findings()).toContainEqual({ check: 'store', level: 'ok', message: 'the indexes match the store' });
  await box.stet(['stop']);
  for (const { path } of backupsOf(box.file))
    expect(box.rows('pragma integrity_check', path)).toEqual([{ integrity_check: 'ok' }]);
  expect(acknowledged.memories.size).toBeGreaterThan(ROUNDS);
  if (isLong)
    console.log(
      'killed at work:',
      hit,
      'acknowledged:',
      Object.entries(acknowledged).map(([kind, { size }]) => `${size} ${kind}`),
    );
});

/** Runs `work` on the library, and kills the process just after the first statement that `when` holds for. */
const killedAfter = (box, when, work) =>
  execute(
    process.execPath,
    [
      '--input-type=module',
      '-e',
      `${LIBRARY} import { createRequire } from 'node:module';
       const Sqlite = createRequire(process.execPath)(${JSON.stringify(createRequire(import.meta.url).resolve('better-sqlite3'))});
       const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('select 1'));
       const memory = await openMemory();
       const { run } = statements;
       let writes = 0;
       statements.run = function (...values) {
         const result = run.apply(this, values);
         writes += /^(insert|update|delete)/.test(this.source);
         if (${when}) process.kill(process.pid, 'SIGKILL');
         return result;
       };
       await ${work};`,
    ],
    { cwd: box.folder, env: box.env },
  );

test('a kill between any two writes of a replacement leaves the old memory or the new, never neither or both', async () => {
  const box = keywordBox();
  const { id } = await box.json(['remember', 'Staging listens on port 8443']);
  await box.stet(['stop']);
  const replace = `memory.remember('Staging listens on port 9000', { replaces: ['${id}'] })`;
  const active = () => box.column("select content from memories where status = 'active'");
  let kills = 0;
  while (active()[0].includes('8443')) {
    await killedAfter(box, `writes === ${++kills}`, replace);
    expect(active(), `after write ${kills}`).toHaveLength(1);
    expect(kills).toBeLessThan(40);
  }
  expect(kills).toBeGreaterThan(4);
  expect(box.column('select status from memories order by n')).toEqual(['superseded', 'active']);
});

test('forgetting that is killed before it reaches the backups is finished by the next worker', async () => {
  const box = keywordBox();
  const { id } = await box.json(['remember', 'The landlord is called Quillfeather']);
  await box.stet(['backup']);
  await box.stet(['stop']);
  await killedAfter(box, "this.source === 'commit'", `memory.forget('${id}')`);
  expect(box.column('select id from memories')).toEqual([]);
  expect(filesHolding(box.store, 'Quillfeather')).not.toEqual([]);
  await box.stet(['list']);
  await expect.poll(() => filesHolding(box.store, 'Quillfeather'), PATIENTLY).toEqual([]);
});
