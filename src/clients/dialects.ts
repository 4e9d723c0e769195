import { claudeCodeHooks } from './claude-code/hooks.ts';
import type { HookDialect } from './client.ts';
import { codexHooks } from './codex.ts';
import { geminiHooks } from './gemini.ts';

/** The first that speaks a payload answers it. Claude Code is last, since the others borrow its events' names. */
export const DIALECTS: HookDialect[] = [geminiHooks, codexHooks, claudeCodeHooks];
