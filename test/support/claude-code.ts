import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { spawn } from 'cross-spawn';
import { packageRoot } from '../../src/system/paths.ts';
import { anthropicApi } from './servers.ts';

export const CLAUDE = join(packageRoot, 'node_modules', '.bin', 'claude');

/** What makes the real client talk to a scripted API with a made-up key, and to nothing else. */
export function offline(box, url) {
  const quiet = [
    'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
    'CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL',
    'DISABLE_AUTOUPDATER',
    'DISABLE_TELEMETRY',
    'DISABLE_ERROR_REPORTING',
  ];
  const temporary = { CLAUDE_CODE_TMPDIR: box.env.TMPDIR, XDG_RUNTIME_DIR: box.env.TMPDIR };
  return {
    ...Object.fromEntries(quiet.map((name) => [name, '1'])),
    ...temporary,
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: 'sk-ant-not-a-key',
  };
}

const strings = (value) => (typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(strings));

/**
 * One session of the real Claude Code in a sandbox. `seen` has the text of each request's messages, and `last` that
 * of the final one. It throws if the client or one of its hooks fails.
 */
export async function claudeSession(box, prompts, { replies = [], cwd = box.folder, env = {}, args = [] } = {}) {
  const api = await anthropicApi(replies);
  const streaming = [
    '--input-format',
    'stream-json',
    '--output-format',
    'stream-json',
    '--verbose',
    '--include-hook-events',
  ];
  const client = spawn(
    CLAUDE,
    ['-p', ...streaming, '--permission-mode', 'dontAsk', '--allowedTools', 'Bash,Write,Agent', ...args],
    {
      cwd,
      env: { ...box.env, ...offline(box, api.url), STET_MODE: 'on', ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
      timeout: 90_000,
    },
  );
  const exited = new Promise((done) => client.on('close', done));
  const waiting = [...prompts];
  const sendNext = () =>
    waiting.length
      ? client.stdin.write(`${JSON.stringify({ type: 'user', message: { role: 'user', content: waiting.shift() } })}\n`)
      : client.stdin.end();
  const events = [];
  sendNext();
  for await (const line of createInterface({ input: client.stdout })) {
    events.push(JSON.parse(line));
    if (events.at(-1).type === 'result') sendNext();
  }
  const code = await exited;
  const failed = events.find(({ subtype, outcome }) => subtype === 'hook_response' && outcome !== 'success');
  if (code !== 0 || failed) throw new Error(`Claude Code exited ${code}: ${JSON.stringify(failed)}`);
  const seen = api.requests.map(({ messages }) => strings(messages).join('\n'));
  return {
    seen,
    last: seen.at(-1),
    requests: api.requests,
    events,
    session: events.findLast((event) => event.session_id).session_id,
  };
}
