import { randomUUID } from 'node:crypto';
import type { Rig } from './rig.ts';
import type { Trial } from './timing.ts';

export type Send = (payload: Record<string, unknown>) => Promise<unknown>;

const EARLIER_TURNS = 10;

/** Claude Code's hooks, each as it comes in a session that is under way. */
export function hookTrials(rig: Rig, send: Send) {
  const { generator } = rig;
  const transcript = rig.transcript();
  transcript.add(generator.session(EARLIER_TURNS, Date.now() - 60_000));
  const common = { session_id: transcript.session, transcript_path: transcript.path, cwd: rig.folder };
  const hook =
    (hook_event_name: string, fields: () => object = () => ({})): Trial =>
    () => {
      const payload = { hook_event_name, ...common, ...fields() };
      return () => send(payload);
    };
  return {
    'session start': hook('SessionStart', () => ({ source: 'startup', session_id: randomUUID(), transcript_path: '' })),
    prompt: hook('UserPromptSubmit', () => ({ prompt: generator.prompt() })),
    '/stet:recall': hook('UserPromptSubmit', () => ({ prompt: `/stet:recall ${generator.prompt()}` })),
    '/stet:remember': hook('UserPromptSubmit', () => ({ prompt: `/stet:remember ${generator.statement()}` })),
    'failed command': hook('PostToolUseFailure', () => ({
      tool_name: 'Bash',
      tool_input: { command: 'npm test' },
      error: `Exit code 1\nError: ${generator.statement()}`,
    })),
    'subagent start': hook('SubagentStart', () => ({ agent_id: randomUUID() })),
    'end of a turn': hook('Stop', () => {
      const exchange = generator.session(2, Date.now());
      transcript.add(exchange);
      return { last_assistant_message: exchange[1]!.text };
    }),
    'session end': hook('SessionEnd'),
  } satisfies Record<string, Trial>;
}

/** The path that Claude Code's prompts take. */
export async function throughMcp(rig: Rig): Promise<Send> {
  const session = await rig.session();
  return (payload) => session.call('hook', payload);
}
