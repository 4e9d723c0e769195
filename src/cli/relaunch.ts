import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { messageOf } from '../system/errors.ts';
import { fetchedNode, fetchedNodePath } from '../system/own-node.ts';

/** Runs the same command on a current Node, which is fetched the first time. A hook does not wait for that. */
export async function relaunch(isHook: boolean, needed: string): Promise<void> {
  const fail = (error: unknown): never => {
    if (!isHook) console.error(`stet: ${messageOf(error)} Or install Node ${needed} or later.`);
    process.exit(isHook ? 0 : 1);
  };
  if (isHook && !existsSync(fetchedNodePath())) return;
  const node = await fetchedNode((line) =>
    console.error(`Stet needs Node ${needed} or later, and this is ${process.versions.node}. ${line}`),
  ).catch(fail);
  const child = spawn(node, process.argv.slice(1), { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  child.on('error', fail).on('exit', (code) => process.exit(isHook ? 0 : (code ?? 1)));
}
