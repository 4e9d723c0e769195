import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { cacheFolder, packageRoot } from '../../src/system/paths.ts';
import { repository, scratch } from './scratch.ts';

export const BIN = join(packageRoot, 'dist', 'stet.js');

/** Runs a program to its end. It never throws for an exit code. */
export async function execute(command, args, { input = '', ...options } = {}) {
  const child = spawn(command, args, options);
  child.stdin.on('error', () => {});
  if (input !== null) child.stdin.end(input);
  const code = new Promise((done, fail) => child.on('close', done).on('error', fail));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  return { code: await code, stdout, stderr };
}

/** A scratch home in which the built `stet` runs, with nothing of this machine's Claude settings in reach. */
export function sandbox(extra = {}) {
  const root = scratch();
  const home = join(root, '张 三');
  const temporary = join(root, 'tmp');
  for (const folder of [join(home, '.claude'), temporary]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(ANTHROPIC|CLAUDE|OPENAI|GEMINI|CODEX|XDG_|STET_|NODE_OPTIONS|path$)/i.test(name),
  );
  const env = {
    npm_config_userconfig: join(homedir(), '.npmrc'),
    ...Object.fromEntries(inherited),
    PATH: [dirname(process.execPath), join(packageRoot, 'node_modules', '.bin'), process.env.PATH].join(delimiter),
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: join(home, 'AppData', 'Local'),
    TMPDIR: temporary,
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    STET_HOME: join(root, 'store'),
    STET_CACHE: cacheFolder(),
    ...extra,
  };
  const project = (name) => repository(join(home, 'code', name), `https://git.example.com/${name}.git`);
  const folder = project('acme/shop');
  const run = (args, options = {}) =>
    execute(process.execPath, [BIN, ...args], { cwd: folder, ...options, env: { ...env, ...options.env } });
  onTestFinished(() => run(['stop']));

  /** Runs a command that must succeed, and returns its output. */
  async function stet(args, options = {}) {
    const { code, stdout, stderr } = await run(args, options);
    if (code !== 0) throw new Error(`stet ${args.join(' ')} exited ${code}: ${stderr}`);
    return stdout;
  }

  /** Sends Claude Code's payload for an event, and returns the hook's JSON, or {}. */
  async function hook(event, fields = {}, more = {}) {
    const input = JSON.stringify({ hook_event_name: event, session_id: randomUUID(), cwd: folder, ...fields });
    return JSON.parse((await stet(['hook'], { input, env: more })) || '{}');
  }

  return {
    root,
    home,
    store: env.STET_HOME,
    env,
    folder,
    project,
    run,
    stet,
    hook,
    json: async (args, options) => JSON.parse(await stet([...args, '--json'], options)),
  };
}
