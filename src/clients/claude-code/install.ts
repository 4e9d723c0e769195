import { homedir } from 'node:os';
import { join } from 'node:path';
import {
  HOOK_TIMEOUT_SECONDS,
  hookEntry,
  hooksSummary,
  SERVER,
  SERVER_SUMMARY,
  serverEntry,
  serverOf,
} from '../../install/entries.ts';
import type { JsonEntry } from '../../install/json-edit.ts';
import type { Installer, Launch } from '../../install/plan.ts';
import { commandFiles } from './commands.ts';
import { configFolder } from './folders.ts';

/** `forget` is left out, so that the person is asked each time. */
const ALLOWED_TOOLS = ['search', 'conversation', 'remember', 'update'];
const COMMON_FIELDS = ['hook_event_name', 'session_id', 'transcript_path', 'cwd'];

export { configFolder, transcriptsFolder } from './folders.ts';

/** `server` is the name by which Claude Code knows the MCP server. */
export function hookEntries({ command, args }: Launch, server: string = SERVER): JsonEntry[] {
  const on = (event: string, hook: object, matcher?: string): JsonEntry =>
    hookEntry(event, { ...hook, timeout: HOOK_TIMEOUT_SECONDS }, matcher);
  const asProcess = { type: 'command', command, args: [...args, 'hook'] };
  // Through the running MCP server a hook costs 2 ms, not a start of Node. That server is not there at a session's ends.
  const throughMcp = (...fields: string[]): object => ({
    type: 'mcp_tool',
    server,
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
  files(launch, { jsonFile }) {
    const permissions = ALLOWED_TOOLS.map((tool) => `mcp__${SERVER}__${tool}`).map(
      (value): JsonEntry => ({ path: ['permissions', 'allow'], value, isOurs: (element) => element === value }),
    );
    const hooks = hookEntries(launch);
    return [
      jsonFile(join(process.env.CLAUDE_CONFIG_DIR ? configFolder() : homedir(), '.claude.json'), SERVER_SUMMARY, [
        serverEntry({ type: 'stdio', ...serverOf(launch) }),
      ]),
      jsonFile(
        join(configFolder(), 'settings.json'),
        `${hooksSummary(hooks)}, and permission for Stet's tools ${ALLOWED_TOOLS.join(', ')}`,
        [...hooks, ...permissions],
      ),
      ...commandFiles(),
    ];
  },
};
