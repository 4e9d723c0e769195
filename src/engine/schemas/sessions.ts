import { z } from 'zod';
import { name, text } from './fields.ts';

export const SessionEvent = z.object({
  kind: z.enum(['start', 'prompt', 'failure', 'subagent', 'stop', 'end']),
  client: name,
  transcript: name.optional(),
  /** Why a session starts: `startup`, `resume`, `clear`, `compact` or `fork`. */
  source: z.string().optional(),
  /** For a fork: how long ago the session that it copies last answered. */
  idleSeconds: z.number().optional(),
  agent: z.string().max(200).optional(),
  prompt: text.optional(),
  command: text.optional(),
  output: text.optional(),
  reply: text.optional(),
  /** When the asker stops waiting. */
  deadline: z.number().optional(),
});
export type SessionEvent = z.infer<typeof SessionEvent>;

export const SESSION_SCHEMAS = { event: SessionEvent } as const;
