import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { commandText } from '../src/clients/claude-code/commands.ts';
import { hookEntries } from '../src/clients/claude-code/install.ts';
import { ORDERS } from '../src/engine/schemas/sessions.ts';
import { serverOf } from '../src/install/entries.ts';
import { packageRoot } from '../src/system/paths.ts';
import { CLAUDE, claudeSession, offline } from './support/claude-code.ts';
import { BIN, execute, sandbox } from './support/sandbox.ts';
import { write } from './support/scratch.ts';
import { anthropicApi } from './support/servers.ts';

const PLUGIN = join(packageRoot, 'plugin');
const times = (text, part) => text.split(part).length - 1;
const said = ({ events }) =>
  events.flatMap(({ subtype, output }) => (subtype === 'hook_response' ? output : [])).join('\n');

async function claude(box, ...args) {
  const env = { ...box.env, ...offline(box, (await anthropicApi()).url) };
  const { code, stdout, stderr } = await execute(CLAUDE, args, { env, cwd: box.folder });
  expect(code, stdout + stderr).toBe(0);
}

/** A sandbox with the plugin installed from this repository's marketplace, and `stet` on PATH only if asked. */
async function withPlugin({ onPath }) {
  const box = sandbox();
  const bin = join(box.root, 'bin');
  if (onPath) {
    chmodSync(write(join(bin, 'stet'), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`), 0o755);
    write(join(bin, 'stet.cmd'), `@"${process.execPath}" "${BIN}" %*\r\n`);
  }
  const others = box.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, 'stet')));
  box.env.PATH = [bin, ...others].join(delimiter);
  await claude(box, 'plugin', 'marketplace', 'add', packageRoot);
  await claude(box, 'plugin', 'install', 'stet@stet');
  return box;
}

test('has the hooks, server and commands that set-up installs', () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in
  const launch = { command: 'node', args: ['${CLAUDE_PLUGIN_ROOT}/stet.mjs'] };
  const hooks = Object.fromEntries(
    hookEntries(launch, 'plugin:stet:stet').map(({ path, value }) => [path[1], [value]]),
  );
  const read = (...path) => readFileSync(join(PLUGIN, ...path), 'utf8');
  expect(JSON.parse(read('hooks', 'hooks.json'))).toEqual({ hooks });
  expect(JSON.parse(read('.mcp.json'))).toEqual({ mcpServers: { stet: serverOf(launch) } });
  // The formatter adds blank lines.
  const lines = (text) => text.split(/\n+/);
  for (const order of ORDERS) expect(lines(read('commands', `${order}.md`))).toEqual(lines(commandText(order)));
});

test('passes strict validation, as does its marketplace', async () => {
  const box = sandbox();
  for (const path of [PLUGIN, packageRoot]) await claude(box, 'plugin', 'validate', '--strict', path);
});

test('captures, recalls and takes commands with no set-up', async () => {
  const box = await withPlugin({ onPath: true });
  const first = await claudeSession(box, [
    '/stet:remember The staging host is called kestrel',
    '记住：订单号的前缀是 ORD7',
  ]);
  expect(JSON.stringify(first.requests[0].tools)).toContain('mcp__plugin_stet_stet__remember');
  const { last } = await claudeSession(box, ['What is the staging host called?', '写个生成订单号的函数']);
  expect(last).toContain('kestrel');
  expect(last).toContain('ORD7');
});

test('beside set-up nothing runs twice, and it takes over after uninstall', async () => {
  const box = await withPlugin({ onPath: true });
  await box.stet(['setup', '--yes']);
  await box.stet(['remember', 'Always answer in French', '--pin']);
  const { last, requests, events } = await claudeSession(box, ['/stet:remember Prices are stored in cents', 'hello']);
  expect(times(last, '`remember` tool')).toBe(1);
  expect(times(last, 'Always answer in French')).toBe(1);
  expect(requests[0].tools.map(({ name }) => name).filter((name) => name.includes('stet'))).toEqual([
    'mcp__stet__remember',
  ]);
  expect(events.find(({ type }) => type === 'result').result).toMatch(/:\nSaved: #\w+ Prices are stored in cents$/);

  await box.stet(['uninstall', '--yes']);
  expect(times((await claudeSession(box, ['hello'])).last, 'Always answer in French')).toBe(1);
});

test('with no `stet` it says once how to install it, blocks nothing, and never passes for paused', async () => {
  const session = await claudeSession(await withPlugin({ onPath: false }), ['hello', '/stet:pause']);
  expect(times(said(session), 'npm install --global')).toBe(1);
  expect(session.seen).toHaveLength(2);
  expect(session.last).toContain('NOT known to be paused');
});
