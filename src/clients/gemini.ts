// Gemini CLI: recall and capture through its hooks, and the tools through MCP.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { withoutMachineText } from '../capture/spans.ts';
import {
  HOOK_TIMEOUT_SECONDS,
  hookEntry,
  hookLine,
  hooksSummary,
  SERVER_SUMMARY,
  serverEntry,
  serverOf,
} from '../install/entries.ts';
import type { Installer } from '../install/plan.ts';
import { type Details, type HookDialect, heardIn, hookOutput, type Payload, textIn } from './client.ts';

const SHELL_TOOL = 'run_shell_command';
/** Only `gemini -p` puts the session's first context into the prompt. Its own `<` is escaped there. */
const LEADING_CONTEXT = /^<hook_context>[^<]*<\/hook_context>/;
/** What `@file` and `@server:resource` have added follows this. */
const REFERENCED = '--- Content from referenced files ---';
const NO_REPLY = '[no response text]';

function prompt(payload: Payload): Details {
  const text = textIn(payload, 'prompt') ?? '';
  const typed = text.replace(LEADING_CONTEXT, '').split(REFERENCED, 1)[0]!;
  return { kind: 'prompt', prompt: withoutMachineText(typed).trim(), headless: LEADING_CONTEXT.test(text) };
}

function failure(payload: Payload): Details {
  const result = textIn((payload.tool_response ?? {}) as Payload, 'llmContent') ?? '';
  const code = result.match(/^Exit Code: \d+$/gm)?.at(-1);
  if (payload.tool_name !== SHELL_TOOL || !code || code.endsWith(' 0')) return undefined;
  return {
    kind: 'failure',
    command: textIn((payload.tool_input ?? {}) as Payload, 'command'),
    output: result.slice(0, result.lastIndexOf(code)).replace(/^(?:<untrusted_context>\n)?Output: /, ''),
  };
}

const EVENTS = new Map<unknown, (payload: Payload) => Details>([
  // A resumed session has lost what hooks gave it, as if it had been compacted.
  ['SessionStart', (payload) => ({ kind: 'start', source: payload.source === 'resume' ? 'compact' : 'startup' })],
  ['BeforeAgent', prompt],
  ['AfterTool', failure],
  ['AfterAgent', (payload) => ({ kind: 'stop', reply: textIn(payload, 'prompt_response')?.replace(NO_REPLY, '') })],
  ['SessionEnd', () => ({ kind: 'end' })],
]);

export const geminiHooks: HookDialect = {
  // Two of its events have Claude Code's names, but Claude Code sends no time.
  speaks: (payload) => typeof payload.timestamp === 'string' && EVENTS.has(payload.hook_event_name),
  hear: (payload) =>
    heardIn(payload, EVENTS.get(payload.hook_event_name)!(payload), {
      client: 'gemini-cli',
      turn: textIn(payload, 'timestamp'),
    }),
  answer: hookOutput,
};

const folder = (): string => resolve(process.env.GEMINI_CLI_HOME || homedir(), '.gemini');

export const geminiInstaller: Installer = {
  name: 'Gemini CLI',
  isPresent: () => existsSync(folder()),
  files(launch, { jsonFile }) {
    const hook = { name: 'stet', type: 'command', command: hookLine(launch), timeout: HOOK_TIMEOUT_SECONDS * 1000 };
    const hooks = [...EVENTS.keys()].map((event) =>
      hookEntry(String(event), hook, event === 'AfterTool' ? SHELL_TOOL : undefined),
    );
    const server = serverEntry({ ...serverOf(launch), env: { STET_CLIENT: 'gemini-cli' } });
    return [
      jsonFile(
        resolve(folder(), 'settings.json'),
        `${hooksSummary(hooks)}, and ${SERVER_SUMMARY}`,
        [...hooks, server].map((entry) => ({ ...entry, amidComments: true })),
      ),
    ];
  },
};
