import { z } from 'zod';
import { name } from './fields.ts';

export const TRANSFER_SCHEMAS = {
  import: z.object({
    paths: z.array(name).min(1),
    wait: z.enum(['keywords', 'memories', 'all']).default('keywords'),
    read: z.boolean().optional(),
  }),
  settle: z.object({}),
} as const;
