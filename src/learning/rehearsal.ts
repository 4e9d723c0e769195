// Plays the training set through a scratch store, so that each model is fitted on just what it will see in use.
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { appendTurns } from '../capture/append.ts';
import type { Candidate } from '../capture/candidate.ts';
import { situationOf, typeOf } from '../capture/describe.ts';
import { embedTurnsStep, memoryVectors } from '../capture/embed.ts';
import { evidenceOf } from '../capture/exchange.ts';
import { draftOf } from '../capture/judge/draft.ts';
import { scored, statementsOf } from '../capture/judge/sentences.ts';
import { neighboursOf } from '../capture/reconcile/neighbours.ts';
import { saveCandidate } from '../capture/reconcile/reconcile.ts';
import type { Context } from '../context.ts';
import type { Found } from '../recall/found.ts';
import { gather } from '../recall/gather.ts';
import { promptQuery, type Query } from '../recall/query.ts';
import { CONFIDENCE, type Memory } from '../records.ts';
import type { JointExample } from './fit-linear.ts';
import { isMarked } from './fit-words.ts';
import type { Labelled, LabelledPair, LabelledPrompt, TrainingProject } from './training-set.ts';

export interface PairExamples {
  changes: JointExample[];
  repeats: JointExample[];
}

export interface Asked {
  query: Query;
  found: (Found & { label: boolean })[];
  stored: number;
  /** Whether something in the store bears on it, and how much the case counts. */
  label: boolean;
  weight: number;
}

/** The memory that the judge would draft from a lasting exchange, were it to pick a marked sentence. */
function candidateOf(project: string, { exchange, previous, marked }: Labelled): Candidate | undefined {
  const statements = scored(statementsOf(exchange, previous));
  const draft = draftOf(
    statements.map((one) => ({
      ...one,
      belief: isMarked(one.text, one.byPerson ? marked.person : marked.claude) ? Math.max(0.5, one.belief) : one.belief,
    })),
  );
  if (!draft) return undefined;
  const { content, byPerson } = draft;
  const first = exchange.turns[0]!;
  return {
    project,
    content,
    byPerson,
    type: typeOf(content, byPerson),
    situation: situationOf(exchange, content),
    origin: 'local',
    confidence: CONFIDENCE.medium,
    at: first.at,
    session: first.session,
    evidence: [evidenceOf(first)],
  };
}

async function vectorsOf({ space }: Context, candidate: Candidate): Promise<Float32Array[] | undefined> {
  await setImmediate();
  return space && memoryVectors(space, { situation: '', cues: [], ...candidate }, false);
}

async function save(context: Context, candidate: Candidate): Promise<Memory> {
  return saveCandidate(context, candidate, await vectorsOf(context, candidate));
}

async function compare(
  context: Context,
  candidate: Candidate,
  truth: { changes?: string; repeats?: string },
  examples: PairExamples,
): Promise<void> {
  for (const { memory, factors } of await neighboursOf(context, candidate, await vectorsOf(context, candidate))) {
    if (memory.status !== 'active') continue;
    examples.changes.push({ factors, label: memory.id === truth.changes });
    examples.repeats.push({ factors, label: memory.id === truth.repeats });
  }
}

/** Stores a project's memories in order, comparing each with those before it. */
export async function rehearseTalk(
  context: Context,
  { name, talk }: TrainingProject,
  examples: PairExamples,
): Promise<void> {
  const memories = new Map<string, Memory>();
  for (const labelled of talk) {
    const candidate = labelled.keep && candidateOf(name, labelled);
    if (!candidate) continue;
    const [replaced, repeated] = [memories.get(labelled.replaces ?? ''), memories.get(labelled.repeats ?? '')];
    await compare(context, candidate, { changes: replaced?.id, repeats: repeated?.id }, examples);
    memories.set(labelled.id!, repeated ?? (await save(context, candidate)));
    if (replaced) await context.store.memories.update(replaced, { status: 'superseded' });
  }
}

/** What holds at the end of a project, by its labels' ids. */
export function currentIn({ name, talk }: TrainingProject): [label: string, Candidate][] {
  const current = new Map<string, Candidate>();
  for (const labelled of talk) {
    const candidate = labelled.keep && (current.get(labelled.repeats ?? '') ?? candidateOf(name, labelled));
    if (candidate) current.set(labelled.id!, candidate);
    current.delete(labelled.replaces ?? '');
  }
  return [...current];
}

/** A statement as a person would dictate it. */
export function dictated(project: string, content: string, at = 1): Candidate {
  return { project, content, at, type: typeOf(content), origin: 'manual', confidence: CONFIDENCE.high, byPerson: true };
}

/** Cuts a list into the stores of new users: many of one or two memories, a few of forty. */
export function inSmallStores<T>(items: T[]): T[][] {
  const sizes = [1, 1, 1, 2, 2, 3, 5, 10, 30];
  const stores: T[][] = [];
  for (let from = 0; from < items.length; from += stores.at(-1)!.length)
    stores.push(items.slice(from, from + sizes[stores.length % sizes.length]!));
  return stores;
}

export async function rehearsePairs(context: Context, pairs: LabelledPair[], examples: PairExamples): Promise<void> {
  for (const group of inSmallStores(pairs)) {
    const project = randomUUID();
    const earlier: Memory[] = [];
    for (const pair of group) earlier.push(await save(context, dictated(project, pair.earlier)));
    for (const [i, { later, relation }] of group.entries())
      await compare(context, dictated(project, later, 2), { [relation]: earlier[i]!.id }, examples);
  }
}

export async function storeTurns(context: Context, { name, talk }: TrainingProject): Promise<void> {
  const { store, space } = context;
  for (const [id, turns] of Map.groupBy(
    talk.flatMap(({ exchange }) => exchange.turns),
    (turn) => turn.session,
  )) {
    await store.sessions.ensure({ id, project: name, client: 'training', mode: 'on', folder: null, started_at: 0 });
    await appendTurns(store, id, { turns: turns.map(({ n: _, ...turn }) => turn) });
    for (
      let session = await store.sessions.get(id);
      space && session!.embedded < turns.length;
      session = await store.sessions.get(id)
    ) {
      await embedTurnsStep(context, space, session!);
    }
  }
}

/** Fills a project with some memories, and returns the label ids that each memory's id stands for. */
export async function stock(
  context: Context,
  project: string,
  candidates: [label: string, Candidate][],
): Promise<Map<string, string[]>> {
  const labels = new Map<string, string[]>();
  for (const [candidate, entries] of Map.groupBy(candidates, ([, one]) => one)) {
    labels.set(
      (await save(context, { ...candidate, project })).id,
      entries.map(([label]) => label),
    );
  }
  return labels;
}

/** Asks a prompt of a stocked project. `labelsOf` says which labelled exchanges a found item stands for. */
export async function ask(
  context: Context,
  project: string,
  { prompt, before, needs = [] }: LabelledPrompt,
  labelsOf: (item: Found) => string[],
): Promise<Omit<Asked, 'label' | 'weight'>> {
  await setImmediate();
  const query = promptQuery(context, prompt, { texts: before ? [before.user, before.reply] : [], files: [] });
  const { found, stored } = await gather(context, project, query);
  return {
    query,
    stored,
    found: found.map((item) => ({ ...item, label: labelsOf(item).some((label) => needs.includes(label)) })),
  };
}
