import { claudeCodeHooks } from './claude-code/hooks.ts';
import type { HookDialect } from './client.ts';

/** The first that speaks a payload answers it. */
export const DIALECTS: HookDialect[] = [claudeCodeHooks];
