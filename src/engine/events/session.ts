import type { Place } from '../../projects/resolver.ts';
import type { Session } from '../../records.ts';
import type { Call } from '../call.ts';
import { storesNothing } from '../caller.ts';
import type { SessionEvent } from '../schemas/sessions.ts';

/** A reader that is wrongly named must not stop recall. */
export function readerOrNone({ runtime, caller }: Call): ReturnType<Call['runtime']['readerFor']> {
  try {
    return runtime.readerFor(caller);
  } catch (error) {
    runtime.onFault('reader', error);
    return undefined;
  }
}

/** Notes durably the session's project and mode, and that its transcript may have grown. No event lifts an exclusion. */
export async function noteSession(
  { runtime, caller }: Call,
  id: string,
  place: Place,
  { client, transcript, kind, headless }: SessionEvent,
): Promise<Session> {
  const { store } = runtime;
  const isHeadless = caller.mode ? caller.mode === 'headless' : headless;
  const mode = storesNothing(caller) ? 'excluded' : isHeadless ? 'headless' : 'on';
  const session = await store.sessions.ensure({
    id,
    project: place.project,
    client,
    mode,
    folder: caller.folder ?? null,
    started_at: runtime.now(),
  });
  // Claude Code's environment always says. Of other clients' events most do not, and those change nothing.
  const isKnown = isHeadless !== undefined || client === 'claude-code';
  if (isKnown && session.mode !== mode && session.mode !== 'excluded') {
    await store.sessions.update(id, { mode });
    session.mode = mode;
  }
  if (transcript && kind !== 'failure' && kind !== 'subagent') await store.sessions.setPending(transcript, id, true);
  return session;
}
