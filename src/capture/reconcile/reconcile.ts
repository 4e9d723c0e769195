import { randomUUID } from 'node:crypto';
import type { Context } from '../../context.ts';
import { says } from '../../language/cues.ts';
import { CONFIDENCE, isUnconfirmed, type Memory } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import { RECONCILE } from '../../tuning.ts';
import type { Candidate } from '../candidate.ts';
import { tagsOf } from '../describe.ts';
import { memoryVectors, saveMemoryVectors } from '../embed.ts';
import { change, currentOf, supersede } from './history.ts';
import { mayTouchAny, neighboursOf } from './neighbours.ts';
import { type Verdict, verdictOn } from './verdict.ts';

export interface Outcome {
  action: 'saved' | 'reinforced';
  memory: Memory;
  replaced: Memory[];
  /** Memories that it may contradict, now up for review. */
  doubts: Memory[];
}

/**
 * Settles a candidate against what is known, in one transaction. Callers take turns, as each must see the last.
 * Returns nothing for a tentative candidate that touches no memory, or one that is saved already.
 */
export async function reconcile(context: Context, candidate: Candidate): Promise<Outcome | undefined> {
  const { space, urgent } = context;
  if (candidate.tentative && !(await mayTouchAny(context, candidate))) return undefined;
  const vectors = space && (await memoryVectors(space, { situation: '', cues: [], ...candidate }, urgent));
  const verdict = verdictOn(context, candidate, await neighboursOf(context, candidate, vectors));
  if (candidate.tentative && !verdict.repeats && !verdict.contradicts.length) return undefined;

  return context.store.transaction(async (store) => {
    const within = { ...context, store };
    if (await isSavedAlready(store, candidate)) return undefined;
    const named = await store.memories.byIds(candidate.replaces ?? []);
    const repeated =
      verdict.repeats && !candidate.replaces?.includes(verdict.repeats.id)
        ? await store.memories.get(verdict.repeats.id)
        : undefined;
    const successor = repeated?.status === 'superseded' ? await currentOf(store, repeated) : undefined;
    // The person says again what had been replaced: it is true again, as a new memory with its own dates.
    const returns = successor !== undefined && candidate.byPerson && candidate.at > successor.stated_at;
    if (repeated && !returns) {
      const memory = await reinforce(within, repeated, candidate);
      return { action: 'reinforced', ...(await settle(within, memory, named, candidate, true)), doubts: [] };
    }

    const memory = await saveCandidate(within, candidate, vectors);
    const stated = await settle(within, memory, named, candidate, true);
    const inferred = await settle(
      within,
      stated.memory,
      [...verdict.contradicts, ...(returns ? [successor] : [])],
      candidate,
      false,
    );
    const replaced = [...stated.replaced, ...inferred.replaced];
    const doubts = await relate(within, inferred.memory, verdict, replaced);
    return { action: 'saved', memory: inferred.memory, replaced, doubts };
  });
}

/** The worker and a program that uses the library may judge one exchange at the same moment. */
async function isSavedAlready(store: Store, { session, evidence, content }: Candidate): Promise<boolean> {
  const made =
    session && evidence?.length ? await store.memories.list({ sourceSession: session, containing: content }) : [];
  return made.some(({ source_turn, status }) => source_turn === evidence![0]!.turn && status !== 'withdrawn');
}

/** Stores a candidate as a new memory, whatever else is known. */
export async function saveCandidate(
  { store, space, now }: Context,
  candidate: Candidate,
  vectors: Float32Array[] | undefined,
): Promise<Memory> {
  const { project, content, type, confidence, origin, at, evidence = [], session = null } = candidate;
  const memory = await store.memories.insert({
    id: randomUUID(),
    project,
    content,
    type,
    confidence,
    origin,
    tags: candidate.tags?.length ? candidate.tags : tagsOf(content),
    cues: candidate.cues ?? [],
    situation: candidate.situation ?? '',
    package: candidate.package ?? null,
    pinned: candidate.pinned ?? false,
    provisional: candidate.provisional ?? says(content, 'provisional'),
    status: 'active',
    superseded_by: null,
    anchors: null,
    outdated: null,
    source_session: session,
    source_turn: evidence[0]?.turn ?? null,
    embedding_model: null,
    created_at: at,
    updated_at: at,
    stated_at: at,
    last_accessed: null,
  });
  await store.relations.addEvidence(memory, evidence);
  await store.changes.add({
    project,
    memory: memory.id,
    kind: 'saved',
    before: {},
    session,
    at: now,
    announced: !session,
  });
  return space && vectors ? saveMemoryVectors(store, space.model, memory, vectors) : memory;
}

/** Only the person's word, in an exchange not counted yet, makes a memory surer or fresher. */
async function reinforce(context: Context, memory: Memory, candidate: Candidate): Promise<Memory> {
  const { store } = context;
  const { evidence = [], byPerson, at } = candidate;
  const known = await store.relations.evidenceFor([memory.id]);
  const fresh = evidence.filter(({ turn }) => !known.some((row) => row.turn === turn));
  if (evidence.length && !fresh.length) return memory;
  await store.relations.addEvidence(memory, fresh);
  if (!byPerson) return memory;
  const confirmed = !isUnconfirmed(candidate) && !isUnconfirmed(memory);
  const first = at < memory.created_at && evidence[0];
  return change(context, memory, 'reinforced', {
    confidence: confirmed ? CONFIDENCE.high : Math.max(memory.confidence, candidate.confidence),
    stated_at: Math.max(memory.stated_at, at),
    ...(first && { created_at: at, source_turn: first.turn, source_session: first.session }),
    ...(memory.status === 'archived' && at > memory.stated_at && { status: 'active' }),
    ...(candidate.pinned && { pinned: true }),
  });
}

/** Of a memory and each that contradicts it, the one stated last holds. With `named`, its author has said which. */
async function settle(
  context: Context,
  own: Memory,
  rivals: Memory[],
  { session }: Candidate,
  named: boolean,
): Promise<{ memory: Memory; replaced: Memory[] }> {
  const { store } = context;
  const replaced: Memory[] = [];
  let memory = own;
  for (const { id } of rivals) {
    const rival = await store.memories.get(id);
    const current = rival && (await currentOf(store, rival));
    if (!current || current.id === memory.id || current.status === 'withdrawn' || memory.status !== 'active') continue;
    const isLater = current.stated_at > memory.stated_at;
    if (isLater && !(named && current.id === id && memory.origin !== 'reader'))
      memory = await supersede(context, memory, current);
    else replaced.push(await supersede(context, current, memory, session));
  }
  return { memory, replaced };
}

async function relate(
  { store, now }: Context,
  memory: Memory,
  verdict: Verdict,
  replaced: Memory[],
): Promise<Memory[]> {
  if (memory.status !== 'active') return [];
  const standing = (other: Memory): boolean => !replaced.some(({ id }) => id === other.id);
  const doubts = verdict.doubts.filter(standing);
  for (const other of doubts) {
    const [later, earlier] = other.stated_at > memory.stated_at ? [other, memory] : [memory, other];
    await store.relations.addConflict({ project: memory.project, memory: later.id, other: earlier.id, at: now });
  }
  await store.relations.link(memory, [...doubts, ...verdict.related.filter(standing)].slice(0, RECONCILE.links));
  return doubts;
}
