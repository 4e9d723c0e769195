// Codex CLI: recall and capture through its hooks, and the tools through MCP.

import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { withoutMachineText } from '../capture/spans.ts';
import { linesOf } from '../capture/transcript/lines.ts';
import {
  HOOK_TIMEOUT_SECONDS,
  hookEntry,
  hookLine,
  hooksSummary,
  SERVER,
  SERVER_SUMMARY,
  serverOf,
} from '../install/entries.ts';
import type { Installer } from '../install/plan.ts';
import { parsedOrNull } from '../system/json.ts';
import { type Details, type HookDialect, heardIn, hookOutput, type Payload, textIn } from './client.ts';

/** Codex allows no more for the end of a session. */
const ENDING_SECONDS = 3;
/** Codex gives a server only the variables that are named for it. */
const PASSED_ON = ['STET_MODE', 'STET_HOME', 'STET_CACHE', 'XDG_DATA_HOME', 'XDG_CACHE_HOME'];

/** `codex exec` says so in its transcript's first record. With `--ephemeral` it keeps no transcript. */
function isHeadless(transcript: string | undefined): boolean {
  if (!transcript) return true;
  const [first] = statSync(transcript, { throwIfNoEntry: false })?.isFile() ? linesOf(transcript, 0) : [];
  const record = parsedOrNull(first?.text ?? '') as { payload?: { source?: unknown } } | null;
  return record?.payload?.source === 'exec';
}

function prompt(payload: Payload): Details {
  // A subagent's prompt is the model's, not the person's.
  if (payload.agent_id) return undefined;
  return {
    kind: 'prompt',
    prompt: withoutMachineText(textIn(payload, 'prompt') ?? '').trim(),
    headless: isHeadless(textIn(payload, 'transcript_path')),
  };
}

// PostToolUse is left out: it does not say whether the command failed.
const EVENTS = new Map<unknown, (payload: Payload) => Details>([
  ['SessionStart', (payload) => ({ kind: 'start', source: textIn(payload, 'source') })],
  ['UserPromptSubmit', prompt],
  ['SubagentStart', (payload) => ({ kind: 'subagent', agent: textIn(payload, 'agent_id') ?? 'subagent' })],
  ['Stop', (payload) => ({ kind: 'stop', reply: textIn(payload, 'last_assistant_message') })],
  ['SessionEnd', () => ({ kind: 'end' })],
]);

export const codexHooks: HookDialect = {
  // Its events have Claude Code's names and fields. Its transcript has another name, or is null.
  speaks: ({ transcript_path: path, permission_mode, reason }) =>
    path === null ? Boolean(permission_mode ?? reason) : typeof path === 'string' && /[\\/]rollout-[^\\/]*$/.test(path),
  hear: (payload) =>
    heardIn(payload, EVENTS.get(payload.hook_event_name)?.(payload), {
      client: 'codex',
      turn: textIn(payload, 'turn_id'),
    }),
  answer: hookOutput,
};

const folder = (): string => resolve(process.env.CODEX_HOME || join(homedir(), '.codex'));

export const codexInstaller: Installer = {
  name: 'Codex CLI',
  lastStep: "In Codex CLI, run /hooks once and trust Stet's hooks. Until then they do not run.",
  isPresent: () => existsSync(folder()),
  files(launch, { jsonFile, tomlFile }) {
    const hooks = [...EVENTS.keys()].map((event) =>
      hookEntry(String(event), {
        type: 'command',
        command: hookLine(launch),
        timeout: event === 'SessionEnd' ? ENDING_SECONDS : HOOK_TIMEOUT_SECONDS,
      }),
    );
    return [
      jsonFile(join(folder(), 'hooks.json'), `${hooksSummary(hooks)}, which run once you trust them in /hooks`, hooks),
      tomlFile(join(folder(), 'config.toml'), SERVER_SUMMARY, ['mcp_servers', SERVER], {
        ...serverOf(launch),
        env_vars: PASSED_ON,
      }),
    ];
  },
};
