// The built package, as a program that depends on it meets it.
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { packageRoot } from '../src/system/paths.ts';
import { claudeSession } from './support/claude-code.ts';
import { execute, sandbox } from './support/sandbox.ts';
import { scratch, write } from './support/scratch.ts';
import { anthropicApi, toolUse } from './support/servers.ts';

const DIST = join(packageRoot, 'dist');
const EXAMPLES = join(packageRoot, 'examples');
const IMPORT = `const { openMemory } = await import(${JSON.stringify(pathToFileURL(join(DIST, 'index.js')).href)});`;

async function node(box, args, env = {}) {
  const options = { cwd: box.folder, env: { ...box.env, ...env }, timeout: 60_000 };
  const { code, stdout, stderr } = await execute(process.execPath, args, options);
  expect({ code, stderr: code ? stderr : '' }).toEqual({ code: 0, stderr: '' });
  expect(stderr).not.toContain('StetWarning');
  return stdout;
}

async function example(box, name, { args = [], replies } = {}) {
  const { url, requests } = await anthropicApi(replies);
  const env = { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'not-a-key' };
  return { printed: await node(box, [join(EXAMPLES, name), ...args], env), seen: JSON.stringify(requests) };
}

function typeErrors(cwd, files, ...flags) {
  const tsc = join(packageRoot, 'node_modules', 'typescript', 'bin', 'tsc');
  const strict = ['--ignoreConfig', '--noEmit', '--strict', '--module', 'nodenext', '--target', 'es2022'];
  return execute(process.execPath, [tsc, ...strict, ...flags, ...files], { cwd });
}

test('a fact said in Claude Code reaches the model in an SDK program, and the other way round', async () => {
  const box = sandbox();
  await box.stet(['setup', '--yes']);
  await claudeSession(box, ['Remember: the staging host is called kestrel']);
  const asked = await example(box, 'anthropic.ts', {
    args: ['What is the staging host called?'],
    replies: ['That one.'],
  });
  expect(asked.seen).toMatch(/\[fact\].* the staging host is called kestrel/);
  expect(asked.printed).toBe('That one.\n');

  await example(box, 'anthropic.ts', { args: ['记住：订单号的前缀是 ORD7'] });
  expect((await claudeSession(box, ['订单号的前缀是什么'])).last).toMatch(/\[事实\] .* 订单号的前缀是 ORD7/);
});

test('the other examples do what they say, and may be run again', async () => {
  const box = sandbox();
  for (const _ of ['once', 'again']) {
    expect((await example(box, 'basics.ts')).printed).toMatch(
      /in cents.*Found: refunds over 200 euros.*in cents.*Left: 0/s,
    );
  }
  expect((await example(box, 'owners.ts')).printed).toBe(
    'customer-1 ["Answer in French"]\ncustomer-2 ["回答请用中文"]\ncustomer-3 []\n',
  );
  const noting = toolUse('memory', { command: 'create', path: '/memories/seat.md', file_text: 'Takes the aisle seat' });
  expect((await example(box, 'memory-tool.ts', { replies: [noting] })).printed).toBe('Found: Takes the aisle seat\n');
  const content = 'The mailer queues in a PostgreSQL table.';
  const read = JSON.stringify({ memories: [{ content, type: 'decision', exchange: 2 }] });
  expect((await example(box, 'custom-models.ts', { replies: [read] })).printed).toContain(`[decision] ${content}`);
  expect(await box.json(['list', '--all'])).toEqual([]);
});

test('importing starts nothing, and a program that never closes ends by itself with its turns judged', async () => {
  const box = sandbox();
  const run = (code) => node(box, ['--input-type=module', '-e', IMPORT + code]);
  await run('');
  expect(existsSync(box.store)).toBe(false);
  await run(`(await openMemory()).observe([{ role: 'user', content: 'Remember: releases are cut on Tuesdays' }]);`);
  expect(existsSync(join(box.store, 'worker.json'))).toBe(false);
  expect(await run('console.log((await (await openMemory()).list())[0].content)')).toBe(
    'releases are cut on Tuesdays\n',
  );
});

test('the types need no other package, and the build never imports the SDK', async () => {
  const project = scratch();
  const installed = join(project, 'node_modules', 'stet-memory');
  mkdirSync(join(installed, 'dist'), { recursive: true });
  for (const file of ['package.json', 'dist/index.d.ts']) copyFileSync(join(packageRoot, file), join(installed, file));
  const program = `import { openMemory } from 'stet-memory';
    const { text }: { text: string } = await (await openMemory()).forOwner('first').recall('prices');
    // @ts-expect-error
    await (await openMemory()).remember(text, { type: 'rumour' });`;
  expect(await typeErrors(project, [write(join(project, 'main.mts'), program)])).toMatchObject({ code: 0, stdout: '' });

  const scripts = readdirSync(DIST).filter((name) => name.endsWith('.js'));
  const usesSdk = /(?:from|import\(|require\()\s*["']@anthropic-ai\/sdk|node_modules\/@anthropic-ai\/sdk/;
  expect(scripts.filter((name) => usesSdk.test(readFileSync(join(DIST, name), 'utf8')))).toEqual([]);
});

test('the examples type-check against the built types and the real SDK', async () => {
  const checked = await typeErrors(EXAMPLES, readdirSync(EXAMPLES), '--skipLibCheck', '--types', 'node');
  expect(checked).toMatchObject({ code: 0, stdout: '' });
});
