import type { EventResult, SessionEvent } from '../engine/schemas/sessions.ts';

export type Payload = Record<string, unknown>;

/** A hook's payload in Stet's own terms. */
export interface Heard {
  session: string;
  /** The folder of the session's project. */
  folder: string | undefined;
  event: SessionEvent;
}

/** What is particular to one event. Undefined for an event that Stet has no use for. */
export type Details = Omit<SessionEvent, 'client'> | undefined;

/** How one client's hooks speak. */
export interface HookDialect {
  /** Whether the payload is this client's. */
  speaks(payload: Payload): boolean;
  /** Undefined for an event that Stet has no use for. */
  hear(payload: Payload, env: NodeJS.ProcessEnv): Heard | undefined;
  /** The hook's output, if it has any. */
  answer(payload: Payload, result: EventResult): object | undefined;
}

/** A field that is text. Through MCP, a missing one arrives as ''. */
export const textIn = (payload: Payload, field: string): string | undefined =>
  (typeof payload[field] === 'string' && payload[field]) || undefined;

/** An event of the session that a payload names. */
export function heardIn(
  payload: Payload,
  details: Details,
  common: Pick<SessionEvent, 'client' | 'transcript' | 'turn'>,
  folder: string | undefined = textIn(payload, 'cwd'),
): Heard | undefined {
  const session = textIn(payload, 'session_id');
  return session && details ? { session, folder, event: { ...details, ...common } } : undefined;
}

/** The output that Claude Code defined, and that Gemini CLI and Codex read too. */
export function hookOutput({ hook_event_name }: Payload, { context, notice }: EventResult): object | undefined {
  if (!context && !notice) return undefined;
  return {
    systemMessage: notice,
    hookSpecificOutput: context ? { hookEventName: hook_event_name, additionalContext: context } : undefined,
  };
}
