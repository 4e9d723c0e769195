import { typedText } from '../../capture/transcript/claude-code.ts';
import type { SessionEvent } from '../../engine/schemas/sessions.ts';
import { parsedOrNull } from '../../system/json.ts';
import { type HookDialect, type Payload, textIn } from '../client.ts';

type Details = Omit<SessionEvent, 'client' | 'transcript'> | undefined;

function failure(payload: Payload): Details {
  if (!['Bash', 'PowerShell'].includes(String(payload.tool_name)) || String(payload.is_interrupt) === 'true')
    return undefined;
  const input = typeof payload.tool_input === 'string' ? parsedOrNull(payload.tool_input) : payload.tool_input;
  return {
    kind: 'failure',
    command: textIn((input ?? {}) as Payload, 'command'),
    output: textIn(payload, 'error'),
    agent: textIn(payload, 'agent_id'),
  };
}

const EVENTS = new Map<unknown, (payload: Payload) => Details>([
  [
    'SessionStart',
    (payload) => ({
      kind: 'start',
      source: textIn(payload, 'source'),
      idleSeconds: Number(payload.seconds_since_last_response) || 0,
    }),
  ],
  // It also fires for prompts that the client makes itself, which are heard as empty.
  ['UserPromptSubmit', (payload) => ({ kind: 'prompt', prompt: typedText(textIn(payload, 'prompt') ?? '') })],
  ['PostToolUseFailure', failure],
  ['SubagentStart', (payload) => ({ kind: 'subagent', agent: textIn(payload, 'agent_id') ?? 'subagent' })],
  ['Stop', (payload) => ({ kind: 'stop', reply: textIn(payload, 'last_assistant_message') })],
  ['StopFailure', () => ({ kind: 'end' })],
  ['PreCompact', () => ({ kind: 'end' })],
  ['SessionEnd', () => ({ kind: 'end' })],
]);

export const claudeCodeHooks: HookDialect = {
  speaks: (payload) => EVENTS.has(payload.hook_event_name),

  hear(payload, env) {
    const session = textIn(payload, 'session_id');
    const details = EVENTS.get(payload.hook_event_name)!(payload);
    // `cwd` follows every `cd`; the variable does not.
    const folder = env.CLAUDE_PROJECT_DIR || textIn(payload, 'cwd');
    return session && details
      ? {
          session,
          folder,
          event: { ...details, client: 'claude-code', transcript: textIn(payload, 'transcript_path') },
        }
      : undefined;
  },

  answer({ hook_event_name }, { context, notice }) {
    if (!context && !notice) return undefined;
    return {
      systemMessage: notice,
      hookSpecificOutput: context ? { hookEventName: hook_event_name, additionalContext: context } : undefined,
    };
  },
};
