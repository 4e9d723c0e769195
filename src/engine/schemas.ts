// What each operation takes. Every door checks its input against these, and the MCP tools are cut from them.
import type { z } from 'zod';
import { CURATING_SCHEMAS } from './schemas/curating.ts';
import { MEMORY_SCHEMAS } from './schemas/memories.ts';
import { OBSERVING_SCHEMAS } from './schemas/observing.ts';
import { SESSION_SCHEMAS } from './schemas/sessions.ts';
import { TRANSFER_SCHEMAS } from './schemas/transfer.ts';
import { UPKEEP_SCHEMAS } from './schemas/upkeep.ts';

export const SCHEMAS = {
  ...SESSION_SCHEMAS,
  ...MEMORY_SCHEMAS,
  ...TRANSFER_SCHEMAS,
  ...UPKEEP_SCHEMAS,
  ...CURATING_SCHEMAS,
  ...OBSERVING_SCHEMAS,
} as const;

export type OperationName = keyof typeof SCHEMAS;
export type Input<Name extends OperationName> = z.input<(typeof SCHEMAS)[Name]>;
export type Checked<Name extends OperationName> = z.output<(typeof SCHEMAS)[Name]>;
