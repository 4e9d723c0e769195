import { z } from 'zod';
import { name, text } from './fields.ts';

/** What the person can tell Stet itself from inside a session. */
export const ORDERS = ['remember', 'recall', 'forget', 'pause', 'resume'] as const;
export type Order = (typeof ORDERS)[number];

export const SessionEvent = z.object({
  kind: z.enum(['start', 'prompt', 'failure', 'subagent', 'stop', 'end', 'order']),
  client: name,
  transcript: name.optional(),
  /** From a client whose transcript is not read: its name for this turn. The event's own text is then stored. */
  turn: name.optional(),
  /** Whether nobody attends the session, where only a prompt's event can tell. */
  headless: z.boolean().optional(),
  /** Why a session starts: `startup`, `resume`, `clear`, `compact` or `fork`. */
  source: z.string().optional(),
  /** For a fork: how long ago the session that it copies last answered. */
  idleSeconds: z.number().optional(),
  agent: z.string().max(200).optional(),
  /** Its words, if it takes any, are in `prompt`. */
  order: z.enum(ORDERS).optional(),
  prompt: text.optional(),
  command: text.optional(),
  output: text.optional(),
  reply: text.optional(),
  /** When the asker stops waiting. */
  deadline: z.number().optional(),
});
export type SessionEvent = z.infer<typeof SessionEvent>;

export interface EventResult {
  /** For the model. */
  context?: string;
  /** For the person. */
  notice?: string;
}

export const SESSION_SCHEMAS = { event: SessionEvent } as const;
