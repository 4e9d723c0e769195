import { z } from 'zod';
import { EXPORT_KINDS } from '../../capture/importers/export-format.ts';
import { name } from './fields.ts';

export const TRANSFER_SCHEMAS = {
  import: z.object({
    paths: z.array(name).min(1),
    wait: z.enum(['keywords', 'memories', 'all']).default('keywords'),
    read: z.boolean().optional(),
    dryRun: z.boolean().default(false),
  }),
  export: z.object({
    /** Every project, not just the caller's and the global memories. */
    all: z.boolean().optional(),
    kind: z.enum(EXPORT_KINDS),
    after: z.string().max(8192).optional(),
    /** Only the lines of the project with this id. */
    project: name.optional(),
    /** Only this session's turns, in one page. */
    session: name.optional(),
  }),
  settle: z.object({}),
} as const;
