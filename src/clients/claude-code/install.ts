import { homedir } from 'node:os';
import { join } from 'node:path';
import { type JsonEntry, jsonFile } from '../../install/json-edit.ts';
import { isOwnScript } from '../../install/launcher.ts';
import type { Installer, Launch } from '../../install/plan.ts';
import { commandFiles } from './commands.ts';
import { configFolder } from './folders.ts';

const SERVER = 'stet';
const TIMEOUT_SECONDS = 8;
/** `forget` is left out, so that the person is asked each time. */
const ALLOWED_TOOLS = ['search', 'conversation', 'remember', 'update'];
const COMMON_FIELDS = ['hook_event_name', 'session_id', 'transcript_path', 'cwd'];

export { configFolder, transcriptsFolder } from './folders.ts';

interface Hook {
  server?: string;
  args?: unknown[];
  hooks?: Hook[];
}

function isOurs(element: unknown): boolean {
  const { server, args, hooks } = (element ?? {}) as Hook;
  return (
    server === SERVER ||
    (Array.isArray(args) && args.some(isOwnScript)) ||
    (Array.isArray(hooks) && hooks.length > 0 && hooks.every(isOurs))
  );
}

function hookEntries({ command, args }: Launch): JsonEntry[] {
  const on = (event: string, hook: object, matcher?: string): JsonEntry => ({
    path: ['hooks', event],
    isOurs,
    value: { ...(matcher && { matcher }), hooks: [{ ...hook, timeout: TIMEOUT_SECONDS }] },
  });
  const asProcess = { type: 'command', command, args: [...args, 'hook'] };
  // Through the running MCP server a hook costs 2 ms, not a start of Node. That server is not there at a session's ends.
  const throughMcp = (...fields: string[]): object => ({
    type: 'mcp_tool',
    server: SERVER,
    tool: 'hook',
    input: Object.fromEntries([...COMMON_FIELDS, ...fields].map((field) => [field, `\${${field}}`])),
  });
  return [
    on('SessionStart', asProcess),
    on('UserPromptSubmit', throughMcp('prompt')),
    on(
      'PostToolUseFailure',
      throughMcp('tool_name', 'tool_input', 'error', 'is_interrupt', 'agent_id'),
      'Bash|PowerShell',
    ),
    on('SubagentStart', throughMcp('agent_id')),
    on('Stop', asProcess),
    on('SessionEnd', asProcess),
  ];
}

export const claudeCodeInstaller: Installer = {
  name: 'Claude Code',
  // Set-up may come before its first run.
  isPresent: () => true,
  files(launch) {
    const permissions = ALLOWED_TOOLS.map((tool) => `mcp__${SERVER}__${tool}`).map(
      (value): JsonEntry => ({ path: ['permissions', 'allow'], value, isOurs: (element) => element === value }),
    );
    const hooks = hookEntries(launch);
    const server = { type: 'stdio', command: launch.command, args: [...launch.args, 'mcp'] };
    return [
      jsonFile(
        join(process.env.CLAUDE_CONFIG_DIR ? configFolder() : homedir(), '.claude.json'),
        `the MCP server "${SERVER}"`,
        [{ path: ['mcpServers', SERVER], value: server }],
      ),
      jsonFile(
        join(configFolder(), 'settings.json'),
        `hooks for ${hooks.map(({ path }) => path[1]).join(', ')}, and permission for Stet's tools ${ALLOWED_TOOLS.join(', ')}`,
        [...hooks, ...permissions],
      ),
      ...commandFiles(),
    ];
  },
};
