// The one handler behind every hook, whether it comes as a command or through MCP.
import { withoutPrivate } from '../capture/redact/redact.ts';
import { type Caller, callerFrom, storesNothing } from '../engine/caller.ts';
import type { EventResult } from '../engine/operations/events.ts';
import type { SessionEvent } from '../engine/schemas/sessions.ts';
import { ends } from '../language/size.ts';
import { StetError } from '../system/errors.ts';
import { recordFault } from '../system/faults.ts';
import type { WorkerClient } from '../worker/client.ts';
import { leaveNote } from '../worker/inbox.ts';
import type { Payload } from './client.ts';
import { DIALECTS } from './dialects.ts';

/** How long the worker has, when it is running and when it must first be started. A slash command is worth more. */
const WAIT_MS = { running: 1500, starting: 650, ending: 400, order: 2500 };
/** Whatever happens, a hook has answered by then. */
export const HOOK_DEADLINE_MS = 4000;
const FALLBACK_LOCK_WAIT_MS = 250;
const TEXT_CHARACTERS = 200_000;
/** Two connections of one process would only wait for each other's locks. */
let lastFallback: Promise<unknown> = Promise.resolve();

export interface HookSetting {
  home: string;
  env: NodeJS.ProcessEnv;
  worker: WorkerClient;
  /** Hears which session the hook is for. */
  onSession?(session: string): void;
}

/** Answers a hook's payload with the hook's JSON, or ''. It never throws: what goes wrong is kept for `stet doctor`. */
export async function handleHook(payload: unknown, setting: HookSetting): Promise<string> {
  const { home, env } = setting;
  try {
    if (typeof payload !== 'object' || payload === null) throw new Error('the payload is not a JSON object');
    const dialect = DIALECTS.find((one) => one.speaks(payload as Payload));
    const heard = dialect?.hear(payload as Payload, env);
    if (!dialect || !heard || env.STET_READING) return '';
    setting.onSession?.(heard.session);
    const caller = { ...cautiousCaller(setting), folder: heard.folder, session: heard.session };
    const result = await inTime(dispatch(caller, bounded(heard.event), setting), HOOK_DEADLINE_MS, 'the store').catch(
      (error): EventResult => {
        // A slash command that failed must still say so.
        recordFault(home, 'hook', error);
        return {};
      },
    );
    const output = dialect.answer(payload as Payload, result);
    return output ? JSON.stringify(output) : '';
  } catch (error) {
    recordFault(home, 'hook', error);
    return '';
  }
}

/** Someone who mistypes STET_MODE meant to limit Stet, so it is taken as off. */
function cautiousCaller({ home, env }: HookSetting): Caller {
  try {
    return callerFrom(env, '');
  } catch (error) {
    recordFault(home, 'hook', error);
    return { mode: 'off' };
  }
}

/** A private span is taken out before the cut, which might else remove its opening tag. */
function bounded(event: SessionEvent): SessionEvent {
  const cut = (text: string | undefined): string | undefined => text && ends(withoutPrivate(text), TEXT_CHARACTERS);
  return {
    ...event,
    prompt: cut(event.prompt),
    output: cut(event.output),
    command: cut(event.command),
    reply: cut(event.reply),
  };
}

async function dispatch(caller: Caller, event: SessionEvent, { home, worker }: HookSetting): Promise<EventResult> {
  const swallow = (error: unknown): void => recordFault(home, 'hook', error);
  const running = await worker.isRunning();
  const isOver = event.kind === 'stop' || event.kind === 'end';
  // For the next worker, so that a session's end or its exclusion is not lost, whatever else fails.
  const mustNote = isOver || storesNothing(caller);
  const note = (): void => {
    try {
      leaveNote(home, caller, event);
    } catch (error) {
      swallow(error);
    }
  };
  if (running || (caller.mode !== 'off' && event.kind !== 'start' && event.kind !== 'end')) {
    const waitMs = waitFor(event, running);
    const asked = worker.call('event', caller, { ...event, deadline: Date.now() + waitMs });
    const result = await inTime(asked, waitMs + 30, 'the worker').catch((error) => {
      if (running) swallow(error);
    });
    if (result) return result;
    if (mustNote) note();
    await worker.replaceIfHung().catch(swallow);
  } else {
    if (mustNote) note();
    // A brief needs no model, so it does not wait for the worker to start.
    if (caller.mode !== 'off') await worker.start().catch(swallow);
  }
  // A client that reports its turns leaves no transcript from which a later worker could read the reply.
  const bringsReply = event.kind === 'stop' && Boolean(event.turn);
  if ((isOver && !bringsReply) || caller.mode === 'off') return {};

  const fallback = lastFallback.then(() =>
    withoutWorker(home, caller, event, false).catch((error) => {
      // It may be the only event that knows the session's project.
      if (event.kind === 'start') note();
      // What is written to a copy is lost, so a command that writes must fail.
      const writes = isOver || (event.kind === 'order' && event.order !== 'recall');
      if (writes || !(error instanceof StetError && error.code === 'unavailable')) throw error;
      swallow(error);
      return withoutWorker(home, caller, event, true);
    }),
  );
  lastFallback = fallback.catch(() => {});
  return fallback;
}

function waitFor({ kind }: SessionEvent, running: boolean): number {
  if (kind === 'end') return WAIT_MS.ending;
  if (kind === 'order') return WAIT_MS.order;
  return running ? WAIT_MS.running : WAIT_MS.starting;
}

function inTime<T>(work: Promise<T>, ms: number, who: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${who} did not answer within ${ms} ms`)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** The same operation in this process, by keyword. A store that cannot be written still recalls, from a `snapshot`. */
async function withoutWorker(
  home: string,
  caller: Caller,
  event: SessionEvent,
  snapshot: boolean,
): Promise<EventResult> {
  const { openEngine } = await import('../engine/open.ts');
  const engine = await openEngine({
    home,
    snapshot,
    background: false,
    embedder: () => undefined,
    lockWaitMs: FALLBACK_LOCK_WAIT_MS,
  });
  try {
    return await engine.call('event', caller, event);
  } finally {
    await engine.close();
  }
}
