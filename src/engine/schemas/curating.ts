import { z } from 'zod';
import { STATUSES } from '../../records.ts';
import { filters, id, name } from './fields.ts';

const MOST_AT_ONCE = 500;
const { session: _session, all, ...narrowing } = filters;
const ids = z.array(id).min(1).max(MOST_AT_ONCE, `take ${MOST_AT_ONCE} at a time at most`);
const page = { limit: z.int().min(1).max(MOST_AT_ONCE).default(50), offset: z.int().min(0).default(0) };
const label = z.string().trim().min(1).max(200);

export const CURATING_SCHEMAS = {
  browse: z.object({
    ...narrowing,
    ...page,
    all,
    query: z.string().max(500).default(''),
    status: z.enum(STATUSES).optional(),
    pinned: z.boolean().optional(),
  }),
  trace: z.object({ id }),
  mark: z.object({ ids, as: z.enum(['pinned', 'unpinned', 'archived', 'active']) }),
  move: z.object({ ids, to: name }),
  forgetMany: z.object({ ids, dryRun: z.boolean().optional() }),
  review: z.object({ all, limit: page.limit }),
  decide: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('conflict'), id, other: id, verdict: z.enum(['newer', 'older', 'both']) }),
    z.object({ kind: z.enum(['doubtful', 'outdated']), id, verdict: z.enum(['keep', 'drop']) }),
  ]),
  undo: z.object({ step: id.optional() }),
  projects: z.object({}),
  renameProject: z.object({ project: name, name: label }),
  mergeProject: z.object({ project: name, into: name }),
  excludeProject: z.object({ project: name, excluded: z.boolean() }),
  linkFolder: z.object({ folder: name, project: label }),
  unlinkFolder: z.object({ folder: name }),
  assign: z.object({ to: label, sessions: ids.optional() }),
  sessions: z.object({ ...page, all }),
  timeline: z.object({ ...page, session: id }),
  overview: z.object({ all, days: z.int().min(1).max(366).default(30) }),
} as const;
