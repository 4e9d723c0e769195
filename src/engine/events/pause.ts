// A paused session is an excluded one, so all that refuses an excluded session's turns refuses these.
import type { Session } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import type { Call } from '../call.ts';

/** Holds the mode to go back to, while the session is paused. */
const keyOf = (session: string): string => `paused ${session}`;

export const isPaused = async (store: Store, session: string): Promise<boolean> =>
  Boolean(await store.state.get(keyOf(session)));

export async function pause({ runtime, background }: Call, id: string, transcript: string | undefined): Promise<void> {
  // What came before is kept, but a transcript that cannot be read must not stop the pause.
  if (transcript) await background.ingestOne(transcript, id).catch((error) => runtime.onFault('transcript', error));
  await runtime.store.transaction(async (store) => {
    const { mode } = (await store.sessions.get(id))!;
    if (mode === 'excluded') return;
    await store.state.set(keyOf(id), mode);
    await store.sessions.update(id, { mode: 'excluded' });
  });
}

export async function resume({ runtime, background }: Call, id: string, transcript: string | undefined): Promise<void> {
  // Read while the session is still excluded, the paused records are refused for good, even in a fork.
  if (transcript) await background.ingestOne(transcript, id);
  await runtime.store.transaction(async (store) => {
    const mode = await store.state.get<Session['mode'] | null>(keyOf(id));
    if (!mode) return;
    // Any that the client writes late are refused by their time.
    await store.tombstones.add('session', [id], runtime.now());
    await store.state.set(keyOf(id), null);
    await store.sessions.update(id, { mode });
  });
}
