import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { BIN } from './sandbox.ts';

/** The official MCP client, connected to `stet mcp` in a sandbox, or to the server that a client's settings name. */
export async function connected(
  box,
  { command = process.execPath, args = [BIN, 'mcp'], cwd = box.folder, env = {} } = {},
) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, cwd, env: { ...box.env, ...env } }));
  onTestFinished(() => client.close());
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    return { ...result, text: result.content[0].text };
  };
  return { client, call };
}
