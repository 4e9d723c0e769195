import type { OperationName } from '../engine/schemas.ts';

/** All that the viewer may ask for. Nothing here reads or writes a file that the request names. */
export const VIEWER_OPERATIONS = [
  'browse',
  'search',
  'show',
  'trace',
  'conversation',
  'remember',
  'update',
  'mark',
  'move',
  'forgetMany',
  'review',
  'decide',
  'undo',
  'projects',
  'renameProject',
  'mergeProject',
  'excludeProject',
  'assign',
  'sessions',
  'timeline',
  'why',
  'overview',
  'status',
] as const satisfies OperationName[];

export type ViewerOperation = (typeof VIEWER_OPERATIONS)[number];
