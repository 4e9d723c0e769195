// One prompt's path starts here: a client's hook has become an event, and what is returned reaches the model.
import { errorDigest } from '../../capture/error-digest.ts';
import { redact } from '../../capture/redact/redact.ts';
import { labelled } from '../../capture/spans.ts';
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
import { refreshAutoMemory } from '../events/auto-memory.ts';
import { until } from '../events/deadline.ts';
import { finishTurn } from '../events/finish-turn.ts';
import { carryOut } from '../events/orders.ts';
import { isPaused } from '../events/pause.ts';
import { keepReported, recentReported } from '../events/reported.ts';
import { noteSession, readerOrNone } from '../events/session.ts';
import type { EventResult, SessionEvent } from '../schemas/sessions.ts';
import { checkAgainstRepository } from '../upkeep.ts';
import { cleanQuery, record } from './recalling.ts';

export type { EventResult };

const SAME_MOMENT_MS = 5000;

export async function event(call: Call, input: SessionEvent): Promise<EventResult> {
  const { runtime, background, caller } = call;
  const { store, resolver } = runtime;
  if (!caller.session) throw new StetError('invalid', 'An event needs a session id.');
  const place: Place = caller.folder
    ? await resolver.ofFolder(store, caller.folder, input.kind === 'start' ? 'now' : 'recent')
    : { project: UNFILED, root: null, excluded: false };
  const session = await noteSession(call, caller.session, place, input);
  if (input.kind === 'order') return carryOut(call, session, input);
  const isOver = input.kind === 'stop' || input.kind === 'end';
  if (input.kind !== 'failure' && input.kind !== 'subagent')
    background.noteSession(session.id, input.kind === 'prompt', session.mode === 'on' ? readerOrNone(call) : undefined);
  if (isOver) return finishTurn(call, session, place, input);
  if (caller.mode === 'off' || place.excluded) return {};

  const context = input.agent ?? '';
  if (input.source === 'compact' && !input.agent) await store.injections.compact(session.id, runtime.now());
  if (session.mode === 'excluded' && (await isPaused(store, session.id)))
    return input.kind === 'start' ? { notice: 'Stet is paused in this session. /stet:resume ends that.' } : {};
  const audience: Audience = {
    ...place,
    session: session.id,
    given: await store.injections.given({ session: session.id, context }),
  };
  // What the client loads from its own memory files is in its context already.
  const loaded = input.agent ? [] : await store.state.get<string[]>(`loaded by ${input.client} in ${place.project}`);
  for (const id of loaded ?? []) audience.given.add(shortId(id));
  const { packet, prompt } = await packetFor(call, audience, session, input);
  // After recall, which must not take the prompt for its own context.
  if (input.turn && input.kind !== 'start') await keepReported(call, session, input);
  // Past its deadline the asker has answered without this, so the model never saw it.
  const isGiven = packet && Date.now() <= (input.deadline ?? Infinity);
  if (isGiven) await record(runtime, packet, { audience, context, prompt, stores: session.mode !== 'excluded' });
  refreshAutoMemory(call, session, input);
  if (!isGiven) return {};
  return {
    context: packet.text || undefined,
    notice: input.agent ? undefined : await noticeFor(store, session.id, packet),
  };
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
    const recent = await (input.turn ? recentReported(runtime.store, session) : recentIn(input.transcript, session));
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

/** The last prompt and reply from the transcript's tail. */
async function recentIn(transcript: string | undefined, session: Session): Promise<Recent> {
  const tail = transcript ? tailOf(transcript) : [];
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

export const SESSION_OPERATIONS = { event };
