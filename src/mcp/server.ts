import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import type { Caller } from '../engine/caller.ts';
import type { Operations } from '../engine/engine.ts';
import { build } from '../system/build.ts';
import { messageOf } from '../system/errors.ts';
import { inputSchemaOf, TOOLS } from './tools.ts';

export interface McpSetting {
  operations: Operations;
  caller(): Caller;
  /** Answers the unlisted `hook` tool, through which Claude Code sends hooks without starting a process. */
  hook?(payload: unknown): Promise<string>;
}

const said = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });

export function mcpServer({ operations, caller, hook }: McpSetting): Server {
  const server = new Server({ name: 'stet', version: build.version }, { capabilities: { tools: {} } });

  server.setRequestHandler('tools/list', () => ({
    tools: Object.entries(TOOLS).map(([name, tool]) => ({
      name,
      description: tool.description,
      inputSchema: inputSchemaOf(tool),
      annotations: tool.annotations,
      ...(tool.alwaysLoad && { _meta: { 'anthropic/alwaysLoad': true } }),
    })),
  }));

  server.setRequestHandler('tools/call', async ({ params: { name, arguments: given = {} } }) => {
    if (name === 'hook' && hook) return said(await hook(given));
    const tool = Object.hasOwn(TOOLS, name) ? TOOLS[name] : undefined;
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${name}".`);
    try {
      const who = { ...caller(), isModel: true };
      if (who.mode === 'off') throw new Error('Memory is off in this session (STET_MODE).');
      // Only the tool's own fields: the operation has more, such as forgetting a whole project.
      const input = Object.fromEntries(
        Object.entries(given).filter(([field, value]) => Object.hasOwn(tool.input.shape, field) && value !== null),
      );
      const { text, structured } = await tool.run(operations, who, input as never);
      return { ...said(text), structuredContent: structured };
    } catch (error) {
      return { ...said(messageOf(error)), isError: true };
    }
  });
  return server;
}
