import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { handleHook } from '../clients/hook.ts';
import { callerFrom } from '../engine/caller.ts';
import { LIMITS } from '../limits.ts';
import { homeFolder } from '../system/paths.ts';
import { WorkerClient } from '../worker/client.ts';
import { mcpServer } from './server.ts';

const LINGER_MS = 3000;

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
  const setting = {
    operations: worker,
    caller: () => ({ ...callerFrom(env, env.CLAUDE_PROJECT_DIR || process.cwd()), session }),
    hook: (payload: unknown) => handleHook(payload, { home, env, worker, onSession }),
  };
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: LIMITS.hookPayloadBytes });
  serveStdio(() => mcpServer(setting), { transport });
  process.stdin.once('close', () => {
    worker.close();
    setTimeout(() => process.exit(0), LINGER_MS).unref();
  });
}
