import { tagsOf, typeOf } from '../../capture/describe.ts';
import { embedMemories } from '../../capture/embed.ts';
import {
  erase,
  type Forgotten,
  tracesOfMemory,
  tracesOfProject,
  tracesOfSession,
  tracesOfTurn,
} from '../../capture/forget.ts';
import { givenTo, isOnlyEcho } from '../../capture/judge/echo.ts';
import { packageOf } from '../../capture/package.ts';
import { change, restore as restoreMemory, withdraw } from '../../capture/reconcile/history.ts';
import { reconcile } from '../../capture/reconcile/reconcile.ts';
import { redact } from '../../capture/redact/redact.ts';
import { LIMITS } from '../../limits.ts';
import { CONFIDENCE, GLOBAL, type Memory } from '../../records.ts';
import { StetError } from '../../system/errors.ts';
import { assertMayWrite, type Call, findItem, findMemory, findSession, isInReach, placeOf } from '../call.ts';
import { presentMemories, presentMemory } from '../present.ts';
import type { Checked } from '../schemas.ts';
import { checkAgainstRepository } from '../upkeep.ts';
import type { MemoryRecord, Remembered } from '../views.ts';

async function cleaned(text: string): Promise<string> {
  const content = (await redact(text, 2 * LIMITS.memoryCharacters)).trim();
  if (/[\p{L}\p{N}]/u.test(content.replaceAll('[redacted]', ''))) return content;
  throw new StetError('invalid', 'Nothing is left to remember once secrets and private spans are taken out.');
}

const cleanedTags = (tags: string[] | undefined): Promise<string[]> | undefined =>
  tags && Promise.all(tags.map((tag) => redact(tag)));

export async function remember(call: Call, input: Checked<'remember'>): Promise<Remembered> {
  const { runtime, caller } = call;
  await assertMayWrite(call);
  const place = await placeOf(call, true);
  if (place.excluded && !input.global)
    throw new StetError('invalid', 'Nothing was saved: this project is excluded from memory.');
  const content = await cleaned(input.content);
  const tags = await cleanedTags(input.tags);
  const replaces = await Promise.all((input.replaces ?? []).map(async (id) => (await findMemory(call, id)).id));
  const byPerson = !caller.isModel;
  const type = input.type ?? (input.global ? 'preference' : typeOf(content));
  if (input.global && !byPerson && type !== 'preference')
    throw new StetError('invalid', 'Only a preference can be global. Save this one for the project.');

  const { action, memory, replaced, doubts } = (await runtime.inTurn(() =>
    runtime.withModels('urgent', async (context) => {
      const given = byPerson || replaces.length || !caller.session ? [] : await givenTo(context.store, caller.session);
      const repeated = given.find(({ memory }) => memory.status === 'active' && isOnlyEcho(content, memory))?.memory;
      if (repeated) return { action: 'reinforced' as const, memory: repeated, replaced: [], doubts: [] };
      return reconcile(context, {
        project: input.global ? GLOBAL : place.project,
        content,
        type,
        tags,
        replaces,
        byPerson,
        pinned: input.pinned,
        origin: byPerson ? 'manual' : 'claude',
        confidence: input.unconfirmed ? CONFIDENCE.low : byPerson ? CONFIDENCE.high : CONFIDENCE.medium,
        package: input.global ? null : packageOf({ folder: caller.folder ?? null, files: [] }, content),
        session: caller.session,
        at: context.now,
      });
    }),
  ))!;
  const { store } = runtime;
  if (place.root) await checkAgainstRepository(store, place.project, place.root, false);
  return {
    ...(await presentMemory(store, memory)),
    action,
    replaced: await presentMemories(store, replaced),
    doubts: await presentMemories(store, doubts),
  };
}

export async function update(
  call: Call,
  { id, content, tags, status, ...rest }: Checked<'update'>,
): Promise<MemoryRecord> {
  const { runtime, caller } = call;
  await assertMayWrite(call);
  const found = await findMemory(call, id);
  const fields: Partial<Memory> = {
    ...rest,
    tags: await cleanedTags(tags),
    content: content && (await cleaned(content)),
  };
  const updated = await runtime.inTurn(() =>
    runtime.store.transaction(async (store) => {
      const context = { ...runtime.plain(), store };
      let memory = (await store.memories.get(found.id))!;
      if (fields.content && fields.content !== memory.content) {
        await store.injections.release(memory.id, context.now);
        // New words are a new statement: the old exchange, cues and anchors no longer describe it.
        const confidence = caller.isModel ? Math.max(memory.confidence, CONFIDENCE.medium) : CONFIDENCE.high;
        const ownTags = memory.tags.filter((tag) => !tagsOf(memory.content).includes(tag));
        Object.assign(fields, {
          confidence,
          stated_at: context.now,
          anchors: null,
          outdated: null,
          situation: '',
          tags: fields.tags ?? [...ownTags, ...tagsOf(fields.content)],
        });
      }
      const changed = Object.entries(fields).filter(
        ([name, value]) =>
          value !== undefined && JSON.stringify(value) !== JSON.stringify(memory[name as keyof Memory]),
      );
      if (changed.length) memory = await change(context, memory, 'edited', Object.fromEntries(changed), caller.session);
      if (!status || status === memory.status) return memory;
      if (status === 'archived') return change(context, memory, 'archived', { status, superseded_by: null });
      return status === 'active' ? restoreMemory(context, memory) : withdraw(context, memory, caller.session);
    }),
  );
  if (!updated.embedding_model) await runtime.withModels('urgent', (context) => embedMemories(context, [updated]));
  return presentMemory(runtime.store, (await runtime.store.memories.get(updated.id)) ?? updated);
}

export async function restore(call: Call, { id, keepBoth }: Checked<'restore'>): Promise<MemoryRecord> {
  const { runtime } = call;
  await assertMayWrite(call);
  const memory = await findMemory(call, id);
  if (memory.status === 'active')
    throw new StetError('invalid', `Memory ${id} is active, so there is nothing to restore.`);
  return presentMemory(runtime.store, await runtime.inTurn(() => restoreMemory(runtime.plain(), memory, keepBoth)));
}

export interface Forgetting extends Forgotten {
  /** The memory's text, or the session's or the project's id. */
  subject: string;
}

export async function forget(call: Call, { id, session, project, dryRun }: Checked<'forget'>): Promise<Forgetting> {
  const { runtime, background } = call;
  const { store, resolver } = runtime;
  // What is still waiting in a transcript must be stored now, or it would be stored after the forgetting.
  while (await background.ingest());
  const whole = {
    session: session && (await findSession(call, session)),
    project: project && (await resolver.named(store, project)).project,
  };
  const { memory, turn } = id ? await findItem(call, id) : {};
  const item = memory ?? turn;
  if (id && !(item && (await isInReach(call, item))))
    throw new StetError('not-found', `There is no memory or turn "${id}".`);

  return runtime.inTurn(() =>
    runtime.withModels('prompt', async (context) => {
      const doomed = memory
        ? await tracesOfMemory(store, memory)
        : turn
          ? await tracesOfTurn(store, turn)
          : whole.session
            ? await tracesOfSession(store, whole.session)
            : await tracesOfProject(store, whole.project!);
      const counts = dryRun
        ? { memories: doomed.memories.length, turns: doomed.turns.length }
        : await erase(context, doomed, whole);
      background.wake();
      return { ...counts, subject: item?.content ?? whole.session ?? whole.project! };
    }),
  );
}
