import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { stringify } from 'smol-toml';
import { installPackage } from '../../src/system/npm.ts';
import { cacheFolder } from '../../src/system/paths.ts';
import { execute } from './sandbox.ts';
import { write } from './scratch.ts';
import { json, server } from './servers.ts';

const PINNED = {
  gemini: ['@google/gemini-cli', '0.72.0', 'bundle/gemini.js'],
  codex: ['@openai/codex', '0.177.4', 'bin/codex.js'],
  conformance: ['@modelcontextprotocol/conformance', '0.1.16', 'dist/index.js'],
};

/** The script of a pinned program, which is installed into the cache the first time. */
export async function fetched(program) {
  const [name, version, script] = PINNED[program];
  const folder = join(cacheFolder(), 'test-clients', `${program}-${version}`);
  await installPackage(`${name}@${version}`, folder);
  return join(folder, 'node_modules', name, script);
}

const strings = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings));

function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
}

/** A client in a sandbox, before a scripted API. The API is its proxy too, so that nothing else can be reached. */
async function scripted(box, program, answer) {
  const script = await fetched(program);
  const turn = { requests: [], replies: [] };
  const url = await server((body, response, request) => {
    if (!/^\/(?:v1\/responses|v1beta\/.*:streamGenerateContent)/.test(request.url)) return json(response, {}, 404);
    const number = turn.requests.push(body);
    stream(response, answer(turn.replies[number - 1] ?? 'OK', number));
  });
  const proxies = Object.entries({ HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: '127.0.0.1' });
  const env = {
    ...box.env,
    ...Object.fromEntries([...proxies, ...proxies.map(([name, value]) => [name.toLowerCase(), value])]),
    STET_MODE: 'on',
  };
  async function run(args, { replies = [], cwd = box.folder, env: more = {} }) {
    Object.assign(turn, { requests: [], replies });
    const options = { cwd, env: { ...env, ...more }, timeout: 90_000 };
    const { code, stderr } = await execute(process.execPath, [script, ...args], options);
    if (code !== 0) throw new Error(`${program} exited ${code}: ${stderr}`);
    const seen = turn.requests.map(({ contents, input }) => strings(contents ?? input).join('\n'));
    return { seen, last: seen.at(-1), requests: turn.requests, stderr };
  }
  return { script, url, env, run };
}

/** The real Gemini CLI. A reply is text or a `toolUse`. Call it before set-up, which looks for its folder. */
export async function geminiCli(box) {
  const { url, env, run } = await scripted(box, 'gemini', (reply) => {
    const part =
      typeof reply === 'string' ? { text: reply } : { functionCall: { name: reply.name, args: reply.input } };
    return [{ candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }] }];
  });
  Object.assign(env, { GEMINI_API_KEY: 'not-a-key', GOOGLE_GEMINI_BASE_URL: url });
  const settings = {
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    tools: { useRipgrep: false },
    model: { name: 'gemini-2.5-flash' },
  };
  write(join(box.home, '.gemini', 'settings.json'), `// Mine\n${JSON.stringify(settings, null, 2)}\n`);
  write(join(box.home, '.gemini', 'trustedFolders.json'), JSON.stringify({ [box.home]: 'TRUST_FOLDER' }));
  return { ask: (prompt, { args = [], ...options } = {}) => run([...args, '-p', prompt], options) };
}

/** The real Codex CLI. A reply is text or an output item. Call it before set-up, which looks for its folder. */
export async function codexCli(box) {
  const { script, url, env, run } = await scripted(box, 'codex', (reply, number) => {
    const message = { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: reply }] };
    const response = { id: `resp_${number}` };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', item: typeof reply === 'string' ? message : reply },
      { type: 'response.completed', response },
    ];
  });
  env.SCRIPTED_KEY = 'not-a-key';
  const online = ['apps', 'plugins', 'remote_plugin', 'daemon_auto_start', 'daemon_updates', 'shell_snapshot'];
  const config = write(
    join(box.home, '.codex', 'config.toml'),
    stringify({
      model: 'scripted',
      model_provider: 'scripted',
      check_for_update_on_startup: false,
      model_providers: { scripted: { name: 'scripted', base_url: `${url}/v1`, env_key: 'SCRIPTED_KEY' } },
      analytics: { enabled: false },
      feedback: { enabled: false },
      otel: { exporter: 'none', metrics_exporter: 'none' },
      features: Object.fromEntries(online.map((feature) => [feature, false])),
    }),
  );

  /** What the person does in /hooks: Codex lists the new hooks, and each is recorded as trusted. */
  async function approveHooks() {
    const codex = spawn(process.execPath, [script, 'app-server'], { env, stdio: ['pipe', 'pipe', 'ignore'] });
    const closed = new Promise((done) => codex.on('close', done));
    const send = (id, method, params) => codex.stdin.write(`${JSON.stringify({ id, method, params })}\n`);
    send(1, 'initialize', { clientInfo: { name: 'test', version: '1' } });
    let hooks = [];
    for await (const line of createInterface({ input: codex.stdout })) {
      const { id, result } = JSON.parse(line);
      if (id === 1) send(2, 'hooks/list', { cwds: [box.folder] });
      if (id !== 2) continue;
      hooks = result.data[0].hooks;
      codex.stdin.end();
    }
    await closed;
    const state = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    appendFileSync(config, `\n${stringify({ hooks: { state } })}`);
    return hooks;
  }

  return { approveHooks, ask: (prompt, { args = [], ...options } = {}) => run(['exec', ...args, prompt], options) };
}
