import type { LlmChoice } from '../models/llm.ts';
import { StetError } from '../system/errors.ts';

export type Mode = 'on' | 'headless' | 'recall-only' | 'off';

/** Who is asking, and from where. It travels with each request, since one worker serves every session. */
export interface Caller {
  /** The folder whose project is meant, unless `project` names one. */
  folder?: string;
  project?: string;
  session?: string;
  /** Unset is `on`, for all but a headless transcript. */
  mode?: Mode;
  /** Overrides the reader's settings. */
  llm?: Partial<LlmChoice>;
  /** True when the model is calling, which then reaches only this project's memories and the global ones. */
  isModel?: boolean;
}

function modeIn(env: NodeJS.ProcessEnv): Mode | undefined {
  const set = env.STET_MODE?.trim().toLowerCase();
  if (env.STET_READING) return 'off';
  if (set === 'on' || set === 'off' || set === 'recall-only') return set;
  if (set) throw new StetError('invalid', `STET_MODE is "${set}". It must be on, recall-only or off.`);
  return env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk') || env.CLAUDE_CODE_SESSION_ATTENDED === '0'
    ? 'headless'
    : undefined;
}

/** What this process's environment says about its caller. */
export function callerFrom(env: NodeJS.ProcessEnv, folder: string): Caller {
  const llm = {
    llm: env.STET_LLM || undefined,
    model: env.STET_LLM_MODEL || undefined,
    apiKey: env.STET_LLM_API_KEY || undefined,
  };
  return { folder, mode: modeIn(env), llm };
}

export const storesNothing = ({ mode }: Caller): boolean => mode === 'off' || mode === 'recall-only';

export function unlessOff(caller: Caller): Caller {
  if (caller.mode === 'off') throw new StetError('invalid', 'Memory is off in this session (STET_MODE).');
  return caller;
}
