// One contract for every client's adapter, through what set-up writes into its settings.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { hookLine } from '../src/install/entries.ts';
import { connected } from './support/mcp.ts';
import { execute, sandbox } from './support/sandbox.ts';
import { filesHolding, write } from './support/scratch.ts';
import { chatApi } from './support/servers.ts';

const read = (path) => readFileSync(path, 'utf8');
const isWindows = process.platform === 'win32';
const shell = (line, options) =>
  isWindows ? execute('powershell', ['-NoProfile', '-Command', line], options) : execute('sh', ['-c', line], options);
const DESKTOP = { win32: 'AppData/Roaming', darwin: 'Library/Application Support' }[process.platform] ?? '.config';
const MINE = '{\r\n\t"mcpServers": {"mine": {"command": "x"}},\r\n\t"hooks": { }\r\n}';

/** `files` has the person's own settings, the server's file first. Payloads are as the pinned clients send them. */
const CLIENTS = [
  {
    name: 'Claude Desktop',
    files: { [`${DESKTOP}/Claude/claude_desktop_config.json`]: MINE },
    naming: { project: 'shop' },
  },
  { name: 'Cursor', files: { '.cursor/mcp.json': MINE }, startsElsewhere: true },
  {
    name: 'Gemini CLI',
    files: { '.gemini/settings.json': '// Mine\n{\n  "hooks": { /* none */ },\n  "ui": {} // last\n}\n' },
    hooks: '.gemini/settings.json',
    events: { start: 'SessionStart', prompt: 'BeforeAgent', stop: 'AfterAgent' },
    fields: ({ reply }) => ({ timestamp: new Date().toISOString(), transcript_path: '', prompt_response: reply }),
  },
  {
    name: 'Codex CLI',
    files: {
      '.codex/config.toml': '# Mine\r\n[mcp_servers.mine]\r\ncommand = "x"',
      '.codex/hooks.json': '{"hooks":{}}',
    },
    hooks: '.codex/hooks.json',
    events: { start: 'SessionStart', prompt: 'UserPromptSubmit', stop: 'Stop' },
    fields: ({ reply, turn, root }) => ({
      turn_id: turn,
      transcript_path: join(root, 'rollout-1.jsonl'),
      last_assistant_message: reply,
    }),
  },
];

describe.each(CLIENTS)('$name', (client) => {
  const [first] = Object.keys(client.files);

  async function setUp() {
    const box = sandbox();
    for (const [path, text] of Object.entries(client.files)) write(join(box.home, path), text);
    await box.stet(['setup', '--yes']);
    return box;
  }

  test('is set up once, checked by doctor, and undone to the byte', async () => {
    const box = await setUp();
    expect((await box.json(['setup', '--yes'])).changed).toEqual([]);
    const { ok, findings } = await box.json(['doctor']);
    expect(ok).toBe(true);
    expect(findings.map(({ message }) => message)).toContain(`${join(box.home, first)} is set up`);
    await box.stet(['uninstall', '--yes']);
    for (const [path, text] of Object.entries(client.files)) expect(read(join(box.home, path))).toBe(text);
  });

  test('is left alone if it is absent or its settings are broken, and loses the files made for it', async () => {
    const box = sandbox();
    const folder = dirname(join(box.home, first));
    await box.stet(['setup', '--yes']);
    expect(existsSync(folder)).toBe(false);
    mkdirSync(folder, { recursive: true });
    expect((await box.json(['setup', '--yes'])).changed).toContain(join(box.home, first));
    await box.stet(['uninstall', '--yes']);
    expect(readdirSync(folder)).toEqual([]);

    const broken = write(join(box.home, first), '{ "a": ');
    expect(await box.run(['setup', '--yes'])).toMatchObject({ code: 1, stderr: expect.stringContaining(broken) });
    expect(read(broken)).toBe('{ "a": ');
  });

  test('shares the project with the terminal through its MCP server', async () => {
    const box = await setUp();
    await box.stet(['remember', 'The staging host is called kestrel']);
    const text = read(join(box.home, first));
    const server = first.endsWith('.toml') ? parseToml(text).mcp_servers.stet : parseJson(text).mcpServers.stet;
    const env = { ...server.env, STET_FOLDER: server.env?.STET_FOLDER?.replace(/^\$\{workspaceFolder\}$/, box.folder) };
    const { call } = await connected(box, { ...server, env, cwd: client.startsElsewhere ? box.root : box.folder });
    expect((await call('search', { query: 'staging host', ...client.naming })).text).toContain('kestrel');
    await call('remember', { content: 'Prices are stored in cents', ...client.naming });
    expect(await box.json(['list'])).toHaveLength(2);
  });

  if (!client.hooks) return;

  /** A session that runs the installed hooks as the client does. Each call gives the context for the model. */
  function session(box, { env = {}, cwd = box.folder } = {}) {
    const { hooks } = parseJson(read(join(box.home, client.hooks)));
    const session_id = randomUUID();
    async function send(kind, { turn, reply, ...own } = {}) {
      const hook_event_name = client.events[kind];
      const input = JSON.stringify({
        session_id,
        cwd,
        hook_event_name,
        ...client.fields({ turn, reply, ...box }),
        ...own,
      });
      const { code, stdout } = await shell(hooks[hook_event_name][0].hooks[0].command, {
        input,
        env: { ...box.env, ...env },
      });
      expect(code).toBe(0);
      return JSON.parse(stdout || '{}').hookSpecificOutput?.additionalContext ?? '';
    }
    async function ask(prompt, reply = 'OK') {
      const turn = randomUUID();
      const context = await send('prompt', { turn, prompt });
      await send('stop', { turn, reply });
      return context;
    }
    return { send, ask };
  }

  test('captures less secrets, and recalls once, in that project alone', async () => {
    const box = await setUp();
    await session(box).ask('记住：订单号的前缀是 ORD7 <private>zanzibar</private>', 'Refunds settle in eleven days.');
    expect(filesHolding(box.store, 'zanzibar')).toEqual([]);
    const [memory] = await box.json(['list']);
    expect((await box.json(['show', memory.id])).turns.map(({ role }) => role)).toEqual(['user', 'assistant']);

    const next = session(box);
    expect(await next.send('start', { source: 'startup' })).toContain('`remember` tool');
    expect(await next.ask('写个生成订单号的函数')).toMatch(/\[事实\].*ORD7/);
    expect(await next.ask('订单号的前缀是什么')).not.toContain('[事实]');
    expect(await session(box, { cwd: box.project('globex/shop') }).ask('订单号的前缀是什么')).toBe('');
  });

  test('stores an event that comes twice once, and no reply without its prompt', async () => {
    const box = await setUp();
    const { send } = session(box);
    const same = { turn: 't', timestamp: client.name === 'Gemini CLI' ? '2027-01-01T00:00:00Z' : undefined };
    await send('stop', { ...same, reply: 'An orphan.' });
    for (const kind of ['prompt', 'prompt', 'stop', 'stop'])
      await send(kind, { ...same, prompt: 'hello', reply: 'Hi.' });
    expect((await box.json(['status'])).store.turns).toBe(2);
  });

  test('honours STET_MODE, and shows the reader only the sessions that agreed to it', async () => {
    const box = await setUp();
    await box.stet(['remember', 'The staging host is called kestrel']);
    const asking = ['What is the staging host called?', 'Remember: the code word is zanzibar'];
    for (const [STET_MODE, recalls] of [
      ['recall-only', true],
      ['off', false],
    ]) {
      const { ask } = session(box, { env: { STET_MODE } });
      expect((await ask(asking[0])).includes('kestrel')).toBe(recalls);
      await ask(asking[1], 'It is zanzibar.');
    }
    expect(filesHolding(box.store, 'zanzibar')).toEqual([]);

    await session(box).ask('The warehouse shuts early in winter');
    await session(box, { env: { STET_LLM: (await chatApi()).url } }).ask('The courier comes at noon');
    expect((await box.json(['status'])).reader.waiting).toBe(2);
  });
});

test.skipIf(isWindows)('a hook line passes any path as it is, and exits 0 when Stet has gone', async () => {
  const paths = await fc.sample(fc.string({ unit: fc.constantFrom(...'\'"$`\\ ;&*张a') }), 20);
  expect(await shell(hookLine({ command: 'printf', args: ['%s\\n', ...paths] }))).toMatchObject({
    stdout: `${[...paths, 'hook'].join('\n')}\n`,
  });
  expect((await shell(hookLine({ command: '/gone/node', args: [] }))).code).toBe(0);
  expect(hookLine({ command: "C:\\O'Neil $x\\node.exe", args: [] }, 'win32')).toBe(
    "& 'C:\\O''Neil $x\\node.exe' hook; exit 0",
  );
});
