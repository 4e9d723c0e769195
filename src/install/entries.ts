// What Stet puts into the settings of every client: a server to start, and hooks to run.
import type { JsonEntry } from './json-edit.ts';
import type { Launch } from './plan.ts';

export const SERVER = 'stet';
export const SERVER_SUMMARY: string = `the MCP server "${SERVER}"`;
export const HOOK_TIMEOUT_SECONDS = 8;

interface Hook {
  server?: string;
  command?: unknown;
  args?: unknown[];
  hooks?: Hook[];
}

/** The launcher's script, on any system. */
const isOwnScript = (argument: unknown): boolean =>
  typeof argument === 'string' && /stet-runtime[\\/](?:Data[\\/])?stet\.mjs/.test(argument);

function isOurs(element: unknown): boolean {
  const { server, command, args, hooks } = (element ?? {}) as Hook;
  return (
    server === SERVER ||
    isOwnScript(command) ||
    (Array.isArray(args) && args.some(isOwnScript)) ||
    (Array.isArray(hooks) && hooks.length > 0 && hooks.every(isOurs))
  );
}

export const hookEntry = (event: string, hook: object, matcher?: string): JsonEntry => ({
  path: ['hooks', event],
  isOurs,
  value: { ...(matcher && { matcher }), hooks: [hook] },
});

export const hooksSummary = (hooks: JsonEntry[]): string => `hooks for ${hooks.map(({ path }) => path[1]).join(', ')}`;

export const serverOf = ({ command, args }: Launch): Launch => ({ command, args: [...args, 'mcp'] });

export const serverEntry = (value: object): JsonEntry => ({ path: ['mcpServers', SERVER], value });

/**
 * The hook as a line for a client that takes no other form: sh, or PowerShell on Windows. Only Stet's own paths are
 * in it. It ends in `exit 0`, since these clients take a shell's "not found" for a refusal of the prompt.
 */
export function hookLine({ command, args }: Launch, platform: NodeJS.Platform = process.platform): string {
  const isWindows = platform === 'win32';
  const quoted = (word: string): string =>
    `'${isWindows ? word.replace(/['‘’‚‛]/g, '$&$&') : word.replaceAll("'", "'\\''")}'`;
  return `${isWindows ? '& ' : ''}${[command, ...args].map(quoted).join(' ')} hook; exit 0`;
}
