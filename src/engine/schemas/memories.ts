import { z } from 'zod';
import { STATUSES } from '../../records.ts';
import { content, filters, id, moment, name, tags, text, type } from './fields.ts';

export const MEMORY_SCHEMAS = {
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
} as const;
