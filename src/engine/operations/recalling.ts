import { change } from '../../capture/reconcile/history.ts';
import { redact } from '../../capture/redact/redact.ts';
import { proseOf, withoutMachineText } from '../../capture/spans.ts';
import { brief as buildBrief } from '../../inject/brief.ts';
import type { Audience, Packet } from '../../inject/packing.ts';
import { forPrompt } from '../../inject/prompt.ts';
import { clip } from '../../language/size.ts';
import { LIMITS } from '../../limits.ts';
import type { InjectedItem, Injection } from '../../records.ts';
import { StetError } from '../../system/errors.ts';
import { type Call, placeOf } from '../call.ts';
import { iso } from '../present.ts';
import type { Runtime } from '../runtime.ts';
import type { Checked } from '../schemas.ts';
import type { Recollection } from '../views.ts';

export interface Delivery {
  audience: Audience;
  /** '' for a session's own context, or a subagent's id. */
  context: string;
  /** Null if the session stores nothing. */
  prompt: string | null;
  stores: boolean;
}

export const cleanQuery = (text: string): Promise<string> => redact(withoutMachineText(text), LIMITS.queryCharacters);

export const givenIn = ({ items }: Packet): InjectedItem[] => items.filter(({ given }) => given);

/** Records that a packet was given: what the context now holds, why, and that its memories were of use. */
export async function record(
  runtime: Runtime,
  packet: Packet,
  { audience, context, prompt, stores }: Delivery,
): Promise<void> {
  const { project, session = '' } = audience;
  const { moment, need, items, tokens } = packet;
  const at = runtime.now();
  const ids = givenIn(packet).map(({ id }) => id);
  await runtime.store.transaction(async (store) => {
    if (session) await store.injections.give({ project, session, context }, ids, at);
    if (!stores) return;
    if (items.length || moment === 'prompt')
      await store.injections.log({
        project,
        session,
        moment,
        need,
        items,
        tokens,
        at,
        prompt: prompt && clip(prompt, 200),
      });
    await store.memories.touch(ids, at);
    // A matching error revives an archived pitfall.
    for (const memory of moment === 'failure' ? await store.memories.list({ ids, statuses: ['archived'] }) : []) {
      await change({ store, now: at }, memory, 'restored', { status: 'active' });
    }
  });
}

async function audienceOf(call: Call): Promise<Audience | undefined> {
  const { project, root, excluded } = await placeOf(call, true);
  const { session, mode } = call.caller;
  if (excluded || mode === 'off') return undefined;
  return {
    project,
    root,
    session,
    given: session ? await call.runtime.store.injections.given({ session, context: '' }) : new Set(),
  };
}

export async function recall(call: Call, input: Checked<'recall'>): Promise<Recollection> {
  const { runtime, caller } = call;
  const audience = await audienceOf(call);
  if (!audience) return { text: '', ids: [] };
  const prompt = await cleanQuery(input.prompt);
  const texts = await Promise.all((input.recent ?? []).slice(-2).map(cleanQuery));
  const packet = await runtime.withModels('urgent', (context) =>
    forPrompt(context, audience, prompt, { texts: texts.filter(Boolean), files: [] }),
  );
  await record(runtime, packet, { audience, context: '', prompt, stores: caller.mode !== 'recall-only' });
  return { text: packet.text, ids: givenIn(packet).map(({ id }) => id) };
}

export async function brief(call: Call): Promise<Recollection> {
  const audience = await audienceOf(call);
  const packet =
    audience &&
    (await buildBrief(
      call.runtime.plain(),
      { ...audience, given: new Set() },
      { canRemember: false, withThread: true },
    ));
  return { text: packet?.text ?? '', ids: packet ? givenIn(packet).map(({ id }) => id) : [] };
}

export interface Explanation extends Pick<Injection, 'moment' | 'prompt' | 'need' | 'tokens'> {
  at: string;
  items: (InjectedItem & { content: string /** The words that it came from. */; quote: string | null })[];
}

/** What the last prompt in this project was given and why, or what `text` would be. It records nothing. */
export async function why(call: Call, { text }: Checked<'why'>): Promise<Explanation> {
  const { runtime } = call;
  const { store } = runtime;
  const { project, root } = await placeOf(call);
  const prompt = text ? await cleanQuery(text) : undefined;
  const audience = { project, root, session: undefined, given: new Set<string>() };
  const entry = prompt
    ? {
        ...(await runtime.withModels('urgent', (context) => forPrompt(context, audience, prompt))),
        prompt,
        at: runtime.now(),
      }
    : (
        await store.injections.list({ project, session: call.caller.session, moments: ['prompt', 'resume'], limit: 1 })
      )[0];
  if (!entry)
    throw new StetError('not-found', 'No prompt has been logged in this project. Try one with `stet why "TEXT"`.');

  const items: Explanation['items'] = [];
  for (const item of entry.items) {
    const memory = item.kind === 'memory' ? await store.memories.get(item.id) : undefined;
    const [turn] = await store.turns.byIds([memory?.source_turn ?? item.id]);
    const said = turn && (await store.turns.exchanges(turn.session, [turn.exchange])).map(proseOf).filter(Boolean);
    const quote = said
      ? [
          clip(said[0] ?? '', 60),
          ...said
            .slice(1)
            .slice(-1)
            .map((reply) => clip(reply, 60)),
        ].join(' → ')
      : null;
    items.push({ ...item, content: memory?.content ?? (turn ? clip(turn.content, 60) : item.id), quote });
  }
  return {
    moment: entry.moment,
    prompt: entry.prompt,
    need: entry.need,
    tokens: entry.tokens,
    at: iso(entry.at),
    items,
  };
}
