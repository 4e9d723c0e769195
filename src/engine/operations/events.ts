// One prompt's path starts here: a client's hook has become an event, and what is returned reaches the model.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { appendTurns, STAND_IN, turnOf } from '../../capture/append.ts';
import { errorDigest } from '../../capture/error-digest.ts';
import { redact } from '../../capture/redact/redact.ts';
import { labelled, withoutMachineText } from '../../capture/spans.ts';
import { tailOf } from '../../capture/transcript/tail.ts';
import type { Context } from '../../context.ts';
import { brief } from '../../inject/brief.ts';
import { noticeFor } from '../../inject/notice.ts';
import type { Audience, Packet } from '../../inject/packing.ts';
import { forFailure, forPrompt } from '../../inject/prompt.ts';
import type { Place } from '../../projects/resolver.ts';
import type { Recent } from '../../recall/query.ts';
import { type Session, shortId, UNFILED } from '../../records.ts';
import { StetError } from '../../system/errors.ts';
import type { Call } from '../call.ts';
import { storesNothing } from '../caller.ts';
import type { SessionEvent } from '../schemas/sessions.ts';
import { checkAgainstRepository } from '../upkeep.ts';
import { cleanQuery, record } from './recalling.ts';

export interface EventResult {
  /** For the model. */
  context?: string;
  /** For the person. */
  notice?: string;
}

/** What is kept back from the deadline, for keyword recall and for the answer to travel. */
const RESERVE_MS = 120;
/** The client may write a turn's last records after it has reported the turn's end. */
const LATE_WRITE_MS = 2000;
const SAME_MOMENT_MS = 5000;

export async function event(call: Call, input: SessionEvent): Promise<EventResult> {
  const { runtime, background, caller } = call;
  const { store, resolver } = runtime;
  if (!caller.session) throw new StetError('invalid', 'An event needs a session id.');
  const place: Place = caller.folder
    ? await resolver.ofFolder(store, caller.folder, input.kind === 'start' ? 'now' : 'recent')
    : { project: UNFILED, root: null, excluded: false };
  const session = await noteSession(call, caller.session, place, input);
  const isOver = input.kind === 'stop' || input.kind === 'end';
  if (input.kind !== 'failure' && input.kind !== 'subagent')
    background.noteSession(session.id, input.kind === 'prompt', session.mode === 'on' ? readerOrNone(call) : undefined);
  if (isOver) return finishTurn(call, session, place, input);
  if (caller.mode === 'off' || place.excluded) return {};

  const context = input.agent ?? '';
  if (input.source === 'compact' && !input.agent) await store.injections.compact(session.id, runtime.now());
  const audience: Audience = {
    ...place,
    session: session.id,
    given: await store.injections.given({ session: session.id, context }),
  };
  // What the client loads from its own memory files is in its context already.
  const loaded = input.agent ? [] : await store.state.get<string[]>(`loaded by ${input.client} in ${place.project}`);
  for (const id of loaded ?? []) audience.given.add(shortId(id));
  const { packet, prompt } = await packetFor(call, audience, session, input);
  // Past its deadline the asker has answered without this, so the model never saw it.
  if (!packet || Date.now() > (input.deadline ?? Infinity)) return {};
  await record(runtime, packet, { audience, context, prompt, stores: session.mode !== 'excluded' });
  return {
    context: packet.text || undefined,
    notice: input.agent ? undefined : await noticeFor(store, session.id, packet),
  };
}

/** A reader that is wrongly named must not stop recall. */
function readerOrNone({ runtime, caller }: Call): ReturnType<Call['runtime']['readerFor']> {
  try {
    return runtime.readerFor(caller);
  } catch (error) {
    runtime.onFault('reader', error);
    return undefined;
  }
}

/** Notes durably the session's project and mode, and that its transcript may have grown. Exclusion is for good. */
async function noteSession(
  { runtime, caller }: Call,
  id: string,
  place: Place,
  { client, transcript, kind }: SessionEvent,
): Promise<Session> {
  const { store } = runtime;
  const mode = storesNothing(caller) ? 'excluded' : caller.mode === 'headless' ? 'headless' : 'on';
  const session = await store.sessions.ensure({
    id,
    project: place.project,
    client,
    mode,
    folder: caller.folder ?? null,
    started_at: runtime.now(),
  });
  if (session.mode !== mode && session.mode !== 'excluded') {
    await store.sessions.update(id, { mode });
    session.mode = mode;
  }
  if (transcript && kind !== 'failure' && kind !== 'subagent') await store.sessions.setPending(transcript, id, true);
  return session;
}

async function packetFor(
  call: Call,
  audience: Audience,
  session: Session,
  input: SessionEvent,
): Promise<{ packet?: Packet; prompt: string | null }> {
  const { runtime, background } = call;
  if (input.kind === 'prompt') {
    const prompt = await cleanQuery(input.prompt ?? '');
    if (!prompt.trim()) return { prompt };
    const recent = await recentIn(input.transcript, session, audience);
    return { prompt, packet: await inTime(call, input, (context) => forPrompt(context, audience, prompt, recent)) };
  }
  if (input.kind === 'failure') {
    const prompt = await errorDigest(input.command ?? '', input.output ?? '');
    return { prompt, packet: await inTime(call, input, (context) => forFailure(context, audience, prompt)) };
  }
  if (input.kind === 'start') {
    background.wake();
    background.aside('warming', () => warm(call, audience));
    if (input.source === 'fork') await inherit(runtime.plain(), audience, input.idleSeconds ?? 0);
    // A resumed or forked context holds the brief that it began with.
    if (input.source === 'resume' || input.source === 'fork') return { prompt: null };
  }
  const isOwn = input.kind === 'start';
  const options = {
    canRemember: isOwn && session.mode !== 'excluded',
    withThread: isOwn && input.source !== 'compact',
  };
  return { prompt: null, packet: await brief(runtime.plain(), audience, options) };
}

/** A fork holds what its parent was given. The event does not name the parent, only when it last answered. */
async function inherit(
  { store, now }: Context,
  { project, session = '' }: Audience,
  idleSeconds: number,
): Promise<void> {
  const distance = ({ last_at }: Session): number => Math.abs(now - last_at - idleSeconds * 1000);
  const [parent] = (await store.sessions.list({ project, limit: 50 })).sort((a, b) => distance(a) - distance(b));
  if (!parent || distance(parent) > SAME_MOMENT_MS) return;
  const given = await store.injections.given({ session: parent.id, context: '' });
  await store.injections.give({ project, session, context: '' }, [...given], now);
}

/** Loads the model and the project's vectors before the first prompt, and looks at the repository. */
async function warm({ runtime }: Call, audience: Audience): Promise<void> {
  if (runtime.warmed.has(audience.project)) return;
  runtime.warmed.add(audience.project);
  await runtime.withModels('background', (context) =>
    forPrompt(context, audience, 'How is this project built and tested?'),
  );
  if (audience.root) await checkAgainstRepository(runtime.store, audience.project, audience.root, true);
}

/** Hybrid recall if the model answers before the deadline, and else recall by keyword. */
async function inTime(
  { runtime }: Call,
  { deadline }: SessionEvent,
  work: (context: Context) => Promise<Packet>,
): Promise<Packet> {
  const hybrid = runtime.withModels('prompt', work);
  return (await until(hybrid, deadline)) ?? work(runtime.plain());
}

/** The result of `work`, or undefined if it is not there in time. It goes on either way. */
function until<T>(work: Promise<T>, deadline: number | undefined): Promise<T | undefined> {
  if (deadline === undefined) return work;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), Math.max(0, deadline - Date.now() - RESERVE_MS));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** The last prompt and reply from the transcript's tail. What the tail shows as injected counts as given, as in a fork. */
async function recentIn(transcript: string | undefined, session: Session, { given }: Audience): Promise<Recent> {
  const tail = transcript ? tailOf(transcript) : [];
  const current = tail.slice(tail.findLastIndex(({ kind }) => kind === 'compacted') + 1);
  for (const happening of current) if (happening.kind === 'recalled') for (const id of happening.ids) given.add(id);
  const said = tail.filter((happening) => happening.kind === 'said');
  const answered = said.slice(0, said.findLastIndex(({ role }) => role === 'assistant') + 1);
  const last = [answered.findLast(({ role }) => role === 'user'), answered.at(-1)].filter((turn) => turn !== undefined);
  const texts = await Promise.all(last.map(async ({ text, role }) => labelled(await redact(text), role).content));
  return {
    texts: texts.filter(Boolean),
    files: [
      ...session.files.slice(-5),
      ...tail.flatMap((happening) => (happening.kind === 'changed' ? happening.file : [])),
    ],
  };
}

/** Stores and judges the turn that has just ended, so that any session's next prompt can recall it. */
async function finishTurn(
  { runtime, background }: Call,
  session: Session,
  place: Place,
  input: SessionEvent,
): Promise<EventResult> {
  const { store } = runtime;
  async function capture(): Promise<void> {
    if (input.transcript) await background.ingestOne(input.transcript, session.id);
    if (input.reply && session.mode !== 'excluded') await standIn(runtime.plain(), session.id, input.reply);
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

export const SESSION_OPERATIONS = { event };
