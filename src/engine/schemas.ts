// What each operation takes. Every door checks its input against these, and the MCP tools are cut from them.
import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { MEMORY_TYPES, STATUSES } from '../records.ts';

const id = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .transform((text) => text.replace(/^#/, ''));
const name = z.string().trim().min(1).max(4096);
const content = z
  .string()
  .trim()
  .min(1, 'there is nothing to remember')
  .max(LIMITS.memoryCharacters, `a memory may have ${LIMITS.memoryCharacters} characters at most`);
const type = z.enum(MEMORY_TYPES);
const tags = z.array(z.string().trim().min(1).max(LIMITS.tagCharacters)).max(LIMITS.tags);
const text = z.string().max(LIMITS.requestBytes);

/** A day is taken in local time, from its start or, for the end of a range, to its end. */
function moment(edge: 'start' | 'end') {
  return z
    .string()
    .refine(
      (value) =>
        z.iso.date().safeParse(value).success || z.iso.datetime({ offset: true, local: true }).safeParse(value).success,
      'write a date as 2027-01-31',
    )
    .transform((value) => Date.parse(value.length > 10 ? value : `${value}T${edge === 'start' ? '00:00' : '24:00'}`));
}

const filters = {
  type: type.optional(),
  tag: name.optional(),
  session: id.optional(),
  since: moment('start').optional(),
  until: moment('end').optional(),
  /** Every project, not just the caller's. */
  all: z.boolean().optional(),
};

export const SessionEvent = z.object({
  kind: z.enum(['start', 'prompt', 'failure', 'subagent', 'stop', 'end']),
  client: name,
  transcript: name.optional(),
  /** Why a session starts: `startup`, `resume`, `clear`, `compact` or `fork`. */
  source: z.string().optional(),
  agent: z.string().max(200).optional(),
  prompt: text.optional(),
  command: text.optional(),
  output: text.optional(),
  reply: text.optional(),
  /** When the asker stops waiting. */
  deadline: z.number().optional(),
});
export type SessionEvent = z.infer<typeof SessionEvent>;

export const SCHEMAS = {
  event: SessionEvent,
  remember: z.object({
    content,
    type: type.optional(),
    tags: tags.optional(),
    global: z.boolean().optional(),
    pinned: z.boolean().optional(),
    replaces: z.array(id).max(10).optional(),
    unconfirmed: z.boolean().optional(),
  }),
  update: z.object({
    id,
    content: content.optional(),
    type: type.optional(),
    tags: tags.optional(),
    pinned: z.boolean().optional(),
    status: z.enum(['active', 'archived', 'withdrawn']).optional(),
  }),
  restore: z.object({ id, keepBoth: z.boolean().optional() }),
  forget: z
    .object({ id: id.optional(), session: id.optional(), project: name.optional(), dryRun: z.boolean().optional() })
    .refine(
      (input) => [input.id, input.session, input.project].filter(Boolean).length === 1,
      'name one memory, session or project',
    ),
  search: z.object({
    query: text.trim().min(1, 'there is nothing to search for'),
    limit: z.int().min(1).max(100).default(10),
    source: z.enum(['all', 'memories', 'history']).default('all'),
    file: name.optional(),
    as_of: moment('end').optional(),
    ...filters,
  }),
  conversation: z.object({ id, around: z.int().min(0).max(20).default(3) }),
  list: z.object({
    ...filters,
    status: z.enum(STATUSES).optional(),
    limit: z.int().min(1).optional(),
    offset: z.int().min(0).optional(),
  }),
  show: z.object({ id }),
  recall: z.object({ prompt: text, recent: z.array(text).max(20).optional() }),
  brief: z.object({}),
  why: z.object({ text: text.optional() }),
  import: z.object({
    paths: z.array(name).min(1),
    wait: z.enum(['keywords', 'memories', 'all']).default('keywords'),
    read: z.boolean().optional(),
  }),
  settle: z.object({}),
  status: z.object({}),
  estimate: z.object({}),
  health: z.object({ fix: z.boolean().optional() }),
} as const;

export type OperationName = keyof typeof SCHEMAS;
export type Input<Name extends OperationName> = z.input<(typeof SCHEMAS)[Name]>;
export type Checked<Name extends OperationName> = z.output<(typeof SCHEMAS)[Name]>;
