import { copyFileSync, cpSync, existsSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { modelPaths } from '../src/models/local/granite.ts';
import { cacheFolder, packageRoot } from '../src/system/paths.ts';
import { claudeMem } from './support/claude-mem.ts';
import { execute, sandbox } from './support/sandbox.ts';
import { write } from './support/scratch.ts';
import { json, server } from './support/servers.ts';
import { Transcript } from './support/transcript.ts';

const settingsIn = (box) => join(box.home, '.claude', 'settings.json');
const read = (path) => readFileSync(path, 'utf8');

test('says what it will change, imports history, shows what it learned, and is undone to the byte', async () => {
  const box = sandbox();
  const original = '\ufeff{\r\n    "model":"opus",\r\n    "hooks": { },\r\n    "permissions": {"allow": ["Read"]}\r\n}';
  write(settingsIn(box), original);
  new Transcript(join(box.home, '.claude', 'projects', 'shop'), box.folder).talk([
    'Remember: the warehouse closes at 16:30',
  ]);

  const { stdout, stderr } = await box.run(['setup', '--yes']);
  expect(stderr).toContain(`add to ${settingsIn(box)}: hooks for SessionStart`);
  expect(stderr).toMatch(/history of 1 exchange would take about 1 call[\s\S]*It is off/);
  expect(stdout).toMatch(/has learned 1 thing[\s\S]*the warehouse closes at 16:30/);
  if (process.platform !== 'win32') expect(statSync(box.store).mode & 0o777).toBe(0o700);
  expect((await box.json(['setup', '--yes'])).changed).toEqual([]);
  expect(await box.json(['doctor'])).toMatchObject({ ok: true });

  await box.stet(['uninstall', '--yes']);
  expect(read(settingsIn(box))).toBe(original);
  expect(existsSync(join(box.home, '.claude', '.claude.json'))).toBe(false);
  expect(await box.json(['list'])).toHaveLength(1);
  expect((await box.run(['doctor'])).code).toBe(1);
});

test("imports auto memory, and claude-mem's database after showing where it goes", async () => {
  const box = sandbox({ CLAUDE_MEM_DATA_DIR: '' });
  const memory = join(box.home, '.claude', 'projects', box.folder.replace(/[^a-z\d]/gi, '-'), 'memory');
  write(join(memory, 'MEMORY.md'), '- Always answer in French\n');
  claudeMem(join(box.home, '.claude-mem', 'claude-mem.db')).session('a', 'shop', {
    observations: [
      { type: 'decision', title: 'Totals are integer cents' },
      { type: 'change', title: 'Edited the cart' },
    ],
  });

  const { stderr } = await box.run(['setup', '--yes']);
  expect(stderr).toMatch(/import claude-mem's database[\s\S]*shop → acme\/shop {2}\(1 session, by its name alone\)/);
  expect((await box.json(['list'])).map(({ content }) => content)).toEqual([
    'Always answer in French',
    expect.stringContaining('Totals are integer cents'),
  ]);
  expect(JSON.stringify(await box.hook('SessionStart', { source: 'startup' }))).not.toContain('French');
  expect((await box.run(['setup', '--yes'])).stderr).not.toContain('→');
});

test('a damaged claude-mem database is named, and set-up goes on', async () => {
  const box = sandbox({ CLAUDE_MEM_DATA_DIR: '' });
  write(join(box.home, '.claude-mem', 'claude-mem.db'), 'SQLite format 3\0 and no more');
  expect(await box.run(['setup', '--yes'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('cannot be read as a claude-mem database'),
  });
});

test('changes nothing if a settings file is broken, or if nobody has agreed', async () => {
  const box = sandbox();
  expect(await box.run(['setup'])).toMatchObject({ code: 1, stderr: expect.stringContaining('add --yes') });
  write(settingsIn(box), '{\n "model": "opus",\n}');
  expect(await box.run(['setup', '--yes'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/settings\.json is not valid JSON .* line 3/),
  });
  expect(read(settingsIn(box))).toBe('{\n "model": "opus",\n}');
  expect(existsSync(join(box.home, '.claude', '.claude.json'))).toBe(false);
});

test('its hooks need no shell, and outlive the Node and the package that set them up', async () => {
  const box = sandbox();
  const old = join(box.root, 'node-v1');
  for (const part of ['package.json', 'dist', 'weights', 'training'])
    cpSync(join(packageRoot, part), join(old, part), { recursive: true });
  symlinkSync(join(packageRoot, 'node_modules'), join(old, 'node_modules'), 'junction');
  const node = join(old, basename(process.execPath));
  copyFileSync(process.execPath, node);
  expect((await execute(node, [join(old, 'dist', 'stet.js'), 'setup', '--yes'], { env: box.env })).code).toBe(0);
  await box.stet(['remember', 'Always answer in French', '--pin']);
  await box.stet(['stop']);
  rmSync(old, { recursive: true });

  const { command, args } = JSON.parse(read(settingsIn(box))).hooks.SessionStart[0].hooks[0];
  const input = JSON.stringify({
    hook_event_name: 'SessionStart',
    session_id: 's',
    cwd: box.folder,
    source: 'startup',
  });
  const { STET_HOME: _home, STET_CACHE: _cache, ...env } = box.env;
  expect((await execute(command, args, { input, env })).stdout).toContain('Always answer in French');
  expect(
    JSON.parse((await execute(command, [args[0], 'search', '法语', '--json'], { env, cwd: box.folder })).stdout)
      .results,
  ).toHaveLength(1);
});

test('with no model in reach it names the mirror setting, works by keyword, and embeds once it has one', async () => {
  const mirror = await server((_, response) => json(response, {}, 403));
  const box = sandbox({ HF_ENDPOINT: mirror });
  box.env.STET_CACHE = join(box.root, 'cache');
  const { code, stdout, stderr } = await box.run(['setup', '--yes']);
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining('by keyword alone') });
  expect(stderr).toMatch(/HTTP 403\. Set HF_ENDPOINT to a mirror/);
  await box.stet(['remember', 'Backups are uploaded every night to the glacier bucket']);
  expect(await box.json(['search', 'glacier'])).toMatchObject({ keywordOnly: true, results: [{ kind: 'memory' }] });
  expect(
    (await box.hook('UserPromptSubmit', { prompt: 'which bucket are the backups uploaded to?' })).hookSpecificOutput
      .additionalContext,
  ).toContain('glacier');

  const wrong = join(box.root, 'wrong');
  write(join(wrong, 'model.safetensors'), 'half a download');
  expect(await box.run(['setup', '--yes', '--model-dir', wrong])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('wrong checksum'),
  });
  cpSync(cacheFolder(), box.env.STET_CACHE, {
    recursive: true,
    filter: (path) => path === cacheFolder() || path.includes('onnxruntime-'),
  });
  await box.stet(['setup', '--yes', '--model-dir', modelPaths(cacheFolder()).folder]);
  await expect
    .poll(async () => (await box.json(['list']))[0].embedding_model, { timeout: 30_000 })
    .toContain('granite');
  expect((await box.json(['search', '备份存在哪里'])).results).toHaveLength(1);
});

test('an endpoint that returns the wrong dimension is refused, and not saved', async () => {
  const url = await server((_, response) => json(response, { data: [{ index: 0, embedding: [1, 0, 0] }] }));
  const box = sandbox();
  const { code, stderr } = await box.run([
    'setup',
    '--yes',
    '--embed-url',
    url,
    '--embed-model',
    'tiny',
    '--embed-dimensions',
    '768',
  ]);
  expect({ code, stderr }).toEqual({
    code: 1,
    stderr: expect.stringContaining('returned 3 dimensions for tiny, not 768'),
  });
  expect(existsSync(join(box.store, 'config.json'))).toBe(false);
});

test('connects only the clients named, passes over claude-mem if told to, and the doctor accepts that', async () => {
  const box = sandbox({ CLAUDE_MEM_DATA_DIR: '' });
  write(join(box.home, '.codex', 'config.toml'), '');
  claudeMem(join(box.home, '.claude-mem', 'claude-mem.db')).session('a', 'shop', {
    observations: [{ type: 'decision', title: 'Totals are integer cents' }],
  });
  expect((await box.run(['setup', '--yes', '--clients', 'vim'])).stderr).toContain('There is no client "vim"');
  expect((await box.run(['setup', '--yes', '--clients', 'cursor'])).stderr).toContain('Cursor was not found');

  expect(await box.stet(['setup', '--yes', '--no-claude-mem', '--clients', 'codex'])).toMatch(
    /learned 0 things[\s\S]*run \/hooks once/,
  );
  expect(existsSync(settingsIn(box))).toBe(false);
  expect(await box.stet(['doctor'])).toContain('Claude Code is not connected');
  rmSync(join(box.home, '.codex', 'hooks.json'));
  expect(await box.run(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('hooks.json lacks') });
});

test('the doctor accepts the plugin alone', async () => {
  const box = sandbox();
  write(settingsIn(box), JSON.stringify({ enabledPlugins: { 'stet@stet': true } }));
  expect(await box.stet(['doctor'])).toContain('Claude Code is connected by the plugin');
});
