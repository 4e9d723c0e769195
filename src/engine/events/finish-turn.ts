import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { appendTurns, STAND_IN, turnOf } from '../../capture/append.ts';
import { withoutMachineText } from '../../capture/spans.ts';
import type { Context } from '../../context.ts';
import { noticeFor } from '../../inject/notice.ts';
import type { Place } from '../../projects/resolver.ts';
import type { Session } from '../../records.ts';
import type { Call } from '../call.ts';
import type { EventResult, SessionEvent } from '../schemas/sessions.ts';
import { checkAgainstRepository } from '../upkeep.ts';
import { until } from './deadline.ts';
import { keepReported } from './reported.ts';

/** The client may write a turn's last records after it has reported the turn's end. */
const LATE_WRITE_MS = 2000;

/** Stores and judges the turn that has just ended, so that any session's next prompt can recall it. */
export async function finishTurn(
  call: Call,
  session: Session,
  place: Place,
  input: SessionEvent,
): Promise<EventResult> {
  const { runtime, background } = call;
  const { store } = runtime;
  async function capture(): Promise<void> {
    if (input.transcript) await background.ingestOne(input.transcript, session.id);
    if (input.turn) await keepReported(call, session, input);
    else if (input.reply && session.mode !== 'excluded') await standIn(runtime.plain(), session.id, input.reply);
    while (await background.judge(session.id));
    while (await background.embed(session.id));
  }
  const captured = capture();
  background.aside(`after ${session.id} ${randomUUID()}`, async () => {
    await captured;
    if (place.root) await checkAgainstRepository(store, place.project, place.root, false);
    void sleep(LATE_WRITE_MS, undefined, { ref: false }).then(() => background.wake());
  });
  await until(captured, input.deadline);
  return input.kind === 'stop' ? { notice: await noticeFor(store, session.id) } : {};
}

/** The transcript often lacks the last reply when the turn ends. The event has it, so it is stored from there. */
async function standIn({ store, now }: Context, id: string, reply: string): Promise<void> {
  const turn = await turnOf(
    { kind: 'said', id: STAND_IN + randomUUID(), role: 'assistant', text: withoutMachineText(reply) },
    now,
  );
  const [session, last] = [await store.sessions.get(id), await store.turns.last(id)];
  if (!turn || !session || !last) return;
  // If the last reply was judged long ago, the prompt is missing too, and this reply would join the wrong one.
  const isThere =
    last.role === 'assistant' && (turn.content.endsWith(last.content) || session.judged >= session.turn_count);
  if (!isThere) await appendTurns(store, id, { turns: [turn], readable: session.readable === session.turn_count });
}
