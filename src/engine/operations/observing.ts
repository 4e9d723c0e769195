// For conversations that a program holds itself, with no hooks and no transcript.
import { hash, randomUUID } from 'node:crypto';
import { appendTurns, turnOf } from '../../capture/append.ts';
import { withoutMachineText } from '../../capture/spans.ts';
import { brief } from '../../inject/brief.ts';
import type { Audience, Packet } from '../../inject/packing.ts';
import { forPrompt } from '../../inject/prompt.ts';
import { type NewTurn, shortId } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import { StetError } from '../../system/errors.ts';
import { type Call, placeOf } from '../call.ts';
import { storesNothing } from '../caller.ts';
import { notes } from '../notes/commands.ts';
import type { Checked } from '../schemas.ts';
import { spokenIn } from '../spoken.ts';
import type { Observed, Recollection } from '../views.ts';
import { cleanQuery, givenIn, record } from './recalling.ts';

const CLIENT = 'library';

/** A turn's id says what stood at which place, so that a turn sent again is known even once it is forgotten. */
const idAt = (session: string, seq: number, { role, content }: NewTurn): string =>
  hash('sha256', JSON.stringify([session, seq, role, content])).slice(0, 32);

/** How many turns at the head of the list were stored before, if the first of them stood at `seq`. */
async function knownFrom(store: Store, session: string, seq: number, turns: NewTurn[]): Promise<number> {
  const ids = turns.map((turn, i) => idAt(session, seq + i, turn));
  const stored = new Set((await store.turns.byIds(ids)).map(({ id }) => id));
  const forgotten = await store.tombstones.find('turn', ids);
  const firstNew = ids.findIndex((id) => !stored.has(id) && !forgotten.has(id));
  return firstNew < 0 ? ids.length : firstNew;
}

/** A program may send the whole conversation each time, its last few turns, or only the new ones. */
async function unseen(store: Store, session: string, count: number, turns: NewTurn[]): Promise<NewTurn[]> {
  // One turn like the session's first may be chance, such as "go on". Two are the same conversation.
  const opening = await knownFrom(store, session, 0, turns);
  const rest = opening > 1 ? turns.slice(opening) : turns;
  for (let overlap = Math.min(count, rest.length); overlap > 0; overlap--) {
    const fits = async (length: number): Promise<boolean> =>
      (await knownFrom(store, session, count - overlap, rest.slice(0, length))) === length;
    if ((await fits(1)) && (await fits(overlap))) return rest.slice(overlap);
  }
  return rest;
}

/** Returns once the turns are stored and can be found by keyword. They are judged and embedded afterwards. */
async function observe(call: Call, { turns: sent, session: id = randomUUID() }: Checked<'observe'>): Promise<Observed> {
  const { runtime, background, caller } = call;
  const { project, excluded } = await placeOf(call, true);
  if (excluded || storesNothing(caller)) return { session: id, turns: 0 };
  const now = runtime.now();
  const turns: NewTurn[] = [];
  for (const { role, content, at = now } of sent) {
    if (role === 'system') continue;
    const turn = await turnOf({ kind: 'said', id: '', role, text: withoutMachineText(spokenIn(content)) }, at);
    if (turn) turns.push(turn);
  }
  if (!turns.length) return { session: id, turns: 0 };

  const added = await runtime.store.transaction(async (store) => {
    const opened = { id, project, client: CLIENT, folder: caller.folder ?? null, started_at: turns[0]!.at };
    const session = await store.sessions.ensure({ ...opened, mode: 'on' });
    if (session.project !== project)
      throw new StetError('invalid', `Nothing was stored: session "${id}" is in another project. Give it a new id.`);
    const fresh = await unseen(store, id, session.turn_count, turns);
    return appendTurns(store, id, {
      turns: fresh.map((turn, i) => ({ ...turn, id: idAt(id, session.turn_count + i, turn) })),
      readable: Boolean(runtime.readerFor(caller)),
    });
  });
  background.wake();
  return { session: id, turns: added };
}

/** What goes to the model with a prompt. The caller says what the model holds, since it may have cut the history. */
async function accompany(call: Call, input: Checked<'accompany'>): Promise<Recollection> {
  const { runtime, caller } = call;
  const { project, root, excluded } = await placeOf(call, true);
  if (excluded || caller.mode === 'off') return { text: '', ids: [] };
  const audience: Audience = { project, root, session: caller.session, given: new Set(input.held.map(shortId)) };
  const texts: string[] = [];
  const ids: string[] = [];
  async function give(packet: Packet, prompt: string | null): Promise<void> {
    await record(runtime, packet, { audience, context: '', prompt, stores: !storesNothing(caller) });
    if (packet.text) texts.push(packet.text);
    for (const { id } of givenIn(packet)) {
      ids.push(id);
      audience.given.add(shortId(id));
    }
  }

  if (input.withBrief)
    await give(await brief(runtime.plain(), audience, { canRemember: false, withThread: false }), null);
  const prompt = await cleanQuery(input.prompt);
  const recent = { texts: (await Promise.all(input.recent.map(cleanQuery))).filter(Boolean), files: [] };
  if (prompt.trim())
    await give(await runtime.withModels('urgent', (context) => forPrompt(context, audience, prompt, recent)), prompt);
  return { text: texts.join('\n'), ids };
}

/** Those of some injected items that have not been forgotten since. */
async function surviving({ runtime: { store } }: Call, { ids }: Checked<'surviving'>): Promise<string[]> {
  // A thread is given under its session's id, with a plus for its long form.
  const sessionOf = (id: string): string => id.replace(/^\+/, '');
  const gone = new Set<string>();
  for (const kind of ['memory', 'turn', 'session'] as const)
    for (const id of (await store.tombstones.find(kind, ids.map(sessionOf))).keys()) gone.add(id);
  return ids.filter((id) => !gone.has(sessionOf(id)));
}

export const OBSERVING_OPERATIONS = { observe, accompany, surviving, notes };
