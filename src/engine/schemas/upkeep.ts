import { z } from 'zod';

export const UPKEEP_SCHEMAS = {
  status: z.object({}),
  estimate: z.object({}),
  health: z.object({ fix: z.boolean().optional() }),
} as const;
