import { isAbsolute } from 'node:path';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { handleHook } from '../clients/hook.ts';
import { callerFrom } from '../engine/caller.ts';
import { LIMITS } from '../limits.ts';
import { homeFolder } from '../system/paths.ts';
import { WorkerClient } from '../worker/client.ts';
import { mcpServer } from './server.ts';

const LINGER_MS = 3000;

/** Set-up names each client but Claude Code and Codex in STET_CLIENT. One with no hooks starts the server anywhere. */
function situationIn(env: NodeJS.ProcessEnv): { folder: string | undefined; hookless: boolean } {
  const { STET_CLIENT: client, STET_FOLDER: named = '', CLAUDE_PROJECT_DIR } = env;
  if (!client) return { folder: CLAUDE_PROJECT_DIR || process.cwd(), hookless: false };
  if (client === 'gemini-cli') return { folder: process.cwd(), hookless: false };
  // With no workspace open, Cursor has nothing to put in place of its variable.
  return { folder: isAbsolute(named) ? named : undefined, hookless: true };
}

/** `stet mcp`. It holds no model and no store: each call goes to the worker. */
export function runMcp(): void {
  const { env } = process;
  const home = homeFolder();
  const worker = new WorkerClient(home);
  // The session id in the environment is stale after /clear and wrong under --continue, so the hooks' is used.
  let session: string | undefined;
  const onSession = (id: string): void => {
    session = id;
  };
  const { folder, hookless } = situationIn(env);
  const setting = {
    operations: worker,
    caller: () => ({ ...callerFrom(env, ''), folder, session }),
    hookless,
    hook: (payload: unknown) => handleHook(payload, { home, env, worker, onSession }),
  };
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LIMITS.hookPayloadBytes });
  serveStdio(() => mcpServer(setting), { transport });
  process.stdin.once('close', () => {
    worker.close();
    setTimeout(() => process.exit(0), LINGER_MS).unref();
  });
}
