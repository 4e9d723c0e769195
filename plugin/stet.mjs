// Hands a hook or the MCP server to the installed `stet`. It stands aside if that is missing, or is connected already.
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { createInterface } from 'node:readline';

const MISSING =
  'Stet: the plugin needs the `stet` command, which is not on PATH. In a clone of Stet, run `npm install` and `npm install --global .`, then restart Claude Code.';

const role = process.argv[2] === 'mcp' ? 'mcp' : 'hook';
const isWindows = process.platform === 'win32';

/** Whether `stet setup` has put its own hooks into the settings. */
function isSetUp() {
  const settings = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'settings.json');
  return existsSync(settings) && /stet-runtime[\\/]+(?:Data[\\/]+)?stet\.mjs/.test(readFileSync(settings, 'utf8'));
}

/** Only absolute folders count, so that no file in a repository can pass for Stet. */
function installed() {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, isWindows ? 'stet.cmd' : 'stet'))
    .find((path) => existsSync(path));
}

function handOver(stet) {
  // npm's shim on Windows needs a shell. The person's text is on stdin, never in this line.
  const child = isWindows
    ? spawn(`"${stet}" ${role}`, { stdio: 'inherit', shell: true, windowsHide: true })
    : spawn(stet, [role], { stdio: 'inherit' });
  const leave = (code) => process.exit(role === 'hook' ? 0 : code);
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  child.on('error', () => leave(1)).on('exit', (code) => leave(code ?? 1));
}

/** A server with no tools, which answers each hook with nothing. With no server, every prompt would show an error. */
function serveNothing() {
  createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'stet', version: '0' },
      },
      ping: {},
      'tools/list': { tools: [] },
      'tools/call': { content: [{ type: 'text', text: '' }] },
    }[method];
    const answer = result ? { result } : { error: { code: -32601, message: 'Method not found' } };
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  });
}

function sayMissing() {
  process.stdin.once('data', (payload) => {
    if (/"hook_event_name":\s*"SessionStart"/.test(payload)) console.log(JSON.stringify({ systemMessage: MISSING }));
    process.stdin.destroy();
  });
}

const standsAside = isSetUp();
const stet = standsAside ? undefined : installed();
if (stet) handOver(stet);
else if (role === 'mcp') serveNothing();
else if (!standsAside) sayMissing();
