import { typedText } from '../../capture/transcript/claude-code.ts';
import { parsedOrNull } from '../../system/json.ts';
import { type Details, type HookDialect, heardIn, hookOutput, type Payload, textIn } from '../client.ts';
import { orderIn, unanswered } from './commands.ts';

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

function prompt(payload: Payload): Details {
  const text = textIn(payload, 'prompt') ?? '';
  const command = orderIn(text);
  // It also fires for prompts that the client makes itself, which are heard as empty.
  return command
    ? { kind: 'order', order: command.order, prompt: typedText(command.words) }
    : { kind: 'prompt', prompt: typedText(text) };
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
  ['UserPromptSubmit', prompt],
  ['PostToolUseFailure', failure],
  ['SubagentStart', (payload) => ({ kind: 'subagent', agent: textIn(payload, 'agent_id') ?? 'subagent' })],
  ['Stop', (payload) => ({ kind: 'stop', reply: textIn(payload, 'last_assistant_message') })],
  ['StopFailure', () => ({ kind: 'end' })],
  ['PreCompact', () => ({ kind: 'end' })],
  ['SessionEnd', () => ({ kind: 'end' })],
]);

export const claudeCodeHooks: HookDialect = {
  speaks: (payload) => EVENTS.has(payload.hook_event_name),

  hear: (payload, env) =>
    heardIn(
      payload,
      EVENTS.get(payload.hook_event_name)!(payload),
      { client: 'claude-code', transcript: textIn(payload, 'transcript_path') },
      // `cwd` follows every `cd`; the variable does not.
      env.CLAUDE_PROJECT_DIR || undefined,
    ),

  answer(payload, result) {
    const command = orderIn(textIn(payload, 'prompt') ?? '');
    if (!command || result.context) return hookOutput(payload, result);
    // The command was meant for Stet, so it ends here and costs no call to the model.
    return {
      decision: 'block',
      reason: result.notice ?? unanswered(command.order),
      hookSpecificOutput: { hookEventName: payload.hook_event_name, suppressOriginalPrompt: Boolean(result.notice) },
    };
  },
};
