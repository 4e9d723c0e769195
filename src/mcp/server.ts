import { type CallToolResult, ProtocolError, ProtocolErrorCode, Server } from '@modelcontextprotocol/server';
import { type Caller, unlessOff } from '../engine/caller.ts';
import type { Operations } from '../engine/engine.ts';
import { build } from '../system/build.ts';
import { messageOf } from '../system/errors.ts';
import { serveBrief } from './brief.ts';
import { HOOKLESS_TOOLS, INSTRUCTIONS } from './hookless.ts';
import { inputSchemaOf, TOOLS } from './tools.ts';

export interface McpSetting {
  operations: Operations;
  caller(): Caller;
  /** Answers the unlisted `hook` tool, through which Claude Code sends hooks without starting a process. */
  hook?(payload: unknown): Promise<string>;
  /** The client runs no hooks. It is given instructions and the brief, which would cost the others tokens for nothing. */
  hookless?: boolean;
}

const said = (text: string): CallToolResult => ({ content: [{ type: 'text', text }] });

export function mcpServer({ operations, caller, hook, hookless }: McpSetting): Server {
  const server = new Server(
    { name: 'stet', version: build.version },
    hookless
      ? { instructions: INSTRUCTIONS, capabilities: { tools: {}, resources: {}, prompts: {}, completions: {} } }
      : { capabilities: { tools: {} } },
  );
  const tools = hookless ? HOOKLESS_TOOLS : TOOLS;
  if (hookless) serveBrief(server, operations, caller);

  server.setRequestHandler('tools/list', () => ({
    tools: Object.entries(tools).map(([name, tool]) => ({
      name,
      description: tool.description,
      inputSchema: inputSchemaOf(tool),
      annotations: tool.annotations,
      ...(tool.alwaysLoad && { _meta: { 'anthropic/alwaysLoad': true } }),
    })),
  }));

  server.setRequestHandler('tools/call', async ({ params: { name, arguments: given = {} } }) => {
    if (name === 'hook' && hook) return said(await hook(given));
    const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${name}".`);
    try {
      const who = { ...unlessOff(caller()), isModel: true };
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
