// Stet reads no transcript but Claude Code's. Other clients' turns are taken from their events, as they come.
import { hash } from 'node:crypto';
import { appendTurns, turnOf } from '../../capture/append.ts';
import { withoutMachineText } from '../../capture/spans.ts';
import type { Recent } from '../../recall/query.ts';
import type { Session } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import type { Call } from '../call.ts';
import type { SessionEvent } from '../schemas/sessions.ts';
import { readerOrNone } from './session.ts';

/** Stores the prompt, failed command or reply that an event reports. */
export async function keepReported(call: Call, session: Session, input: SessionEvent): Promise<void> {
  const { store, now } = call.runtime;
  const { kind, prompt = '', reply = '', command = '', output = '' } = input;
  if (!input.turn || input.agent || session.mode === 'excluded') return;
  // With its prompt missing, a reply would join the exchange before.
  if (kind !== 'prompt' && ((await store.turns.last(session.id))?.role ?? 'assistant') === 'assistant') return;
  const [role, text] = kind === 'prompt' ? (['user', prompt] as const) : (['assistant', reply] as const);
  const said = await turnOf(
    kind === 'failure'
      ? { kind: 'failed', id: '', command, output }
      : { kind: 'said', id: '', role, text: withoutMachineText(text) },
    now(),
  );
  if (!said) return;
  // The same when an event is handled twice. It is made from the redacted text, so it gives no secret away.
  const id = hash('sha256', JSON.stringify([session.id, input.turn, said.role, said.content])).slice(0, 32);
  const readable = session.mode === 'on' && Boolean(readerOrNone(call));
  await appendTurns(store, session.id, { turns: [{ ...said, id }], readable });
}

/** The last prompt and reply that were stored. */
export async function recentReported(store: Store, { id }: Session): Promise<Recent> {
  const last = await store.turns.last(id);
  const turns = last ? await store.turns.exchanges(id, [last.exchange]) : [];
  return { texts: turns.filter(({ role }) => role !== 'error').map(({ content }) => content), files: [] };
}
