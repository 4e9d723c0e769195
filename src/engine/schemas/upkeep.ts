import { z } from 'zod';
import { name } from './fields.ts';

export const UPKEEP_SCHEMAS = {
  status: z.object({}),
  estimate: z.object({}),
  health: z.object({ fix: z.boolean().optional() }),
  backup: z.object({ path: name.optional() }),
} as const;
