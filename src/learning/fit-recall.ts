import { randomUUID } from 'node:crypto';
import type { Candidate } from '../capture/candidate.ts';
import { placeKey } from '../capture/exchange.ts';
import type { Context } from '../context.ts';
import { needFeatures } from '../recall/gate.ts';
import { ranked } from '../recall/recall.ts';
import { PENALTIES } from '../tuning.ts';
import { type Example, fitClassifier, fitRanker } from './fit-linear.ts';
import { type Asked, ask, currentIn, dictated, inSmallStores, stock, storeTurns } from './rehearsal.ts';
import type { LabelledNote, TrainingProject, TrainingSet } from './training-set.ts';
import type { SpaceModelName, Weights } from './weights.ts';

type Entry = [label: string, Candidate];

/** One in this many memories is left uncaptured, so that the ranker meets prompts which only a quote answers. */
const UNCAPTURED = 6;
const SMALL_STORE = 18;
/** One in this many prompts is also asked of the store that holds every project. */
const ASKED_OF_ALL = 4;
/** A prompt whose memory is not in the store should get nothing, but looks like one that should get something. */
const ABSENT_WEIGHT = 0.15;

const withoutEvidence = (entries: Entry[], prefix = ''): Entry[] =>
  entries.map(([label, candidate]) => [prefix + label, { ...candidate, evidence: [] }]);

/** Fits the ranker, then the gate on its scores, over stores of one memory to a few thousand. */
export async function fitRecall(
  context: Context,
  weights: Weights<SpaceModelName>,
  { projects, notes }: TrainingSet,
): Promise<void> {
  const asked = [...(await askOfAll(context, projects)), ...(await askOfNotes(context, notes))];
  for (const project of projects)
    asked.push(...(await askOfWhole(context, project)), ...(await askOfParts(context, project)));

  const groups = asked.map(({ found }) => found.map(({ values, label }) => ({ features: { values }, label })));
  weights.set('rank', await fitRanker(groups, PENALTIES.rank));
  const needs: Example[] = [];
  for (const { query, found, stored, label, weight } of asked) {
    needs.push({
      features: needFeatures(query, await query.vector, ranked(weights.model('rank'), found), stored),
      label,
      weight,
    });
  }
  weights.set('need', await fitClassifier(needs, PENALTIES.need));
}

async function askOfWhole(context: Context, project: TrainingProject): Promise<Asked[]> {
  const { name, talk, prompts } = project;
  const exchanges = new Map(talk.map(({ id, exchange }) => [placeKey(exchange.turns[0]!), id ? [id] : []]));
  await storeTurns(context, project);
  const labels = await stock(
    context,
    name,
    currentIn(project).filter((_, place) => place % UNCAPTURED > 0),
  );
  const asked: Asked[] = [];
  for (const prompt of prompts) {
    const one = await ask(
      context,
      name,
      prompt,
      ({ id, turn }) => (turn ? exchanges.get(placeKey(turn)) : labels.get(id)) ?? [],
    );
    asked.push({ ...one, label: Boolean(prompt.needs?.length), weight: 1 });
  }
  return asked;
}

async function askOfParts(context: Context, project: TrainingProject): Promise<Asked[]> {
  const entries = withoutEvidence(currentIn(project));
  const count = Math.max(2, Math.round(entries.length / SMALL_STORE));
  const asked: Asked[] = [];
  for (let part = 0; part < count; part++) {
    const name = randomUUID();
    const holds = (offset: number, needs: string[]): boolean =>
      entries.some(([label], place) => (place + offset) % count === part && needs.includes(label));
    const labels = await stock(
      context,
      name,
      entries.filter((_, place) => place % count === part),
    );
    for (const [place, prompt] of project.prompts.entries()) {
      const { needs = [] } = prompt;
      const label = holds(0, needs);
      if (!label && !(needs.length ? holds(1, needs) : place % count === part)) continue;
      asked.push({
        ...(await ask(context, name, prompt, ({ id }) => labels.get(id) ?? [])),
        label,
        weight: needs.length && !label ? ABSENT_WEIGHT : 0.5,
      });
    }
  }
  return asked;
}

async function askOfAll(context: Context, projects: TrainingProject[]): Promise<Asked[]> {
  const labels = await stock(
    context,
    'all',
    projects.flatMap((project) => withoutEvidence(currentIn(project), project.name)),
  );
  const asked: Asked[] = [];
  for (const { name, prompts } of projects) {
    for (const prompt of prompts.filter((_, place) => place % ASKED_OF_ALL === 0)) {
      const needs = prompt.needs?.map((id) => name + id);
      asked.push({
        ...(await ask(context, 'all', { ...prompt, needs }, ({ id }) => labels.get(id) ?? [])),
        label: Boolean(needs?.length),
        weight: 1,
      });
    }
  }
  return asked;
}

/** A new user's store: a few dictated notes, asked about directly, and asked about what some other store holds. */
async function askOfNotes(context: Context, notes: LabelledNote[]): Promise<Asked[]> {
  const asked: Asked[] = [];
  for (const group of inSmallStores(notes)) {
    const name = randomUUID();
    const labels = await stock(
      context,
      name,
      group.map(({ note }) => [note, dictated(name, note)]),
    );
    for (const one of group) {
      const elsewhere = notes[(notes.indexOf(one) + (notes.length >> 1)) % notes.length]!.needs;
      for (const [prompt, label, weight] of [
        [one.needs, true, 1.5],
        [one.unrelated, false, 1],
        [elsewhere, false, 0.5],
      ] as const) {
        asked.push({
          ...(await ask(context, name, { prompt, needs: label ? [one.note] : [] }, ({ id }) => labels.get(id) ?? [])),
          label,
          weight,
        });
      }
    }
  }
  return asked;
}
