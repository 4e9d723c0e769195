import type { Context } from '../../context.ts';
import { says } from '../../language/cues.ts';
import type { Memory, Session } from '../../records.ts';
import { type Exchange, evidenceOf, exchangesOf } from '../exchange.ts';
import { reconcile } from '../reconcile/reconcile.ts';
import { echoes, type Given, givenTo } from './echo.ts';
import { applyHindsight } from './hindsight.ts';
import { extracted, requested, type Sitting } from './local-judge.ts';

/** Few enough that whoever waits for the reconciler does not wait long. */
const TURNS_A_STEP = 30;

/** Takes the local judge one step further through a session. An exchange that has grown is judged again. */
export async function judgeStep(context: Context, sessionId: string): Promise<boolean> {
  const { store } = context;
  const session = await store.sessions.get(sessionId);
  if (!session || session.judged >= session.turn_count) return false;
  const until = Math.min(session.turn_count, session.judged + TURNS_A_STEP);
  const fresh = await store.turns.range(sessionId, session.judged, until);
  let judged = until;
  if (fresh.length) {
    const [before] = await store.turns.range(sessionId, fresh[0]!.exchange - 1, fresh[0]!.exchange);
    const wanted = new Set([...(before ? [before] : []), ...fresh].map(({ exchange }) => exchange));
    const exchanges = exchangesOf(await store.turns.exchanges(sessionId, [...wanted]));
    const given = await givenTo(store, sessionId);
    for (const [i, exchange] of exchanges.entries()) {
      if (i > 0 || !before) await judgeExchange(context, { session, exchange, previous: exchanges[i - 1] }, given);
    }
    judged = Math.max(until, exchanges.at(-1)!.turns.at(-1)!.seq + 1);
  }
  await store.sessions.update(sessionId, { judged });
  return true;
}

async function judgeExchange(context: Context, sitting: Sitting, given: Given[]): Promise<void> {
  const { store } = context;
  const { session, exchange, previous } = sitting;
  const saved = await store.memories.list({ sourceSession: session.id });
  const first = exchange.turns[0]!;
  if (previous && first.seq >= session.judged) {
    await applyHindsight(
      context,
      saved.filter(({ source_turn }) => source_turn === previous.turns[0]!.id),
      previous,
      exchange,
    );
  }
  if (says(exchange.prompt, 'undo')) return;

  const held = given.filter(({ at }) => at <= exchange.turns.at(-1)!.at).map(({ memory }) => memory);
  await noteEchoes(context, exchange, held);
  const savedByClaude = await adopt(context, session, exchange, saved);
  const asked = requested(sitting);
  for (const candidate of asked) {
    // Told to remember something, Claude often saves it too. That is one memory, which the person has now confirmed.
    const twin =
      asked.length === 1 ? savedByClaude[0] : savedByClaude.find((memory) => echoes(candidate.content, memory));
    if (twin) await store.memories.update(twin, { confidence: candidate.confidence });
    else await reconcile(context, candidate);
  }
  if (savedByClaude.length || session.mode !== 'on' || saved.some(({ source_turn }) => source_turn === first.id))
    return;

  for (const candidate of await extracted(context, sitting, asked.map(({ content }) => content).join('\n'))) {
    if (candidate.byPerson || !held.some((memory) => echoes(candidate.content, memory)))
      await reconcile(context, candidate);
  }
}

async function noteEchoes({ store }: Context, { turns }: Exchange, held: Memory[]): Promise<void> {
  for (const memory of held) {
    const repeating = turns.filter((turn) => turn.role === 'assistant' && echoes(turn.content, memory));
    await store.relations.addEvidence(
      memory,
      repeating.map((turn) => evidenceOf(turn, true)),
    );
  }
}

/** Claude saves a memory before the transcript shows the exchange, so its evidence is added here. */
async function adopt({ store }: Context, session: Session, { turns }: Exchange, saved: Memory[]): Promise<Memory[]> {
  const first = turns[0]!;
  const orphans = saved.filter(({ source_turn, created_at }) => !source_turn && created_at >= first.at);
  if (!orphans.length) return [];
  const after = turns.at(-1)!.seq + 1;
  const [next] = await store.turns.range(session.id, after, after + 1);
  const adopted: Memory[] = [];
  for (const memory of orphans.filter(({ created_at }) => !next || created_at < next.at)) {
    await store.relations.addEvidence(memory, [evidenceOf(first)]);
    adopted.push(await store.memories.update(memory, { source_turn: first.id }));
  }
  return adopted;
}
