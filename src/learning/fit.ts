import type { Candidate } from '../capture/candidate.ts';
import { placeKey } from '../capture/exchange.ts';
import { draftOf } from '../capture/judge/draft.ts';
import { lastingFeatures } from '../capture/judge/lasting.ts';
import { scored, statementsOf } from '../capture/judge/sentences.ts';
import type { Context } from '../context.ts';
import type { Embedder } from '../models/embedder.ts';
import { Space } from '../models/space.ts';
import { meanOf } from '../models/vectors.ts';
import { needFeatures } from '../recall/gate.ts';
import { ranked } from '../recall/recall.ts';
import { Settings } from '../settings.ts';
import { sqliteBackend } from '../store/sqlite/backend.ts';
import { Store } from '../store/store.ts';
import { EMBEDDING, PENALTIES } from '../tuning.ts';
import { type Example, fitClassifier, fitRanker } from './fit-linear.ts';
import { type Asked, ask, type PairExamples, rehearsePairs, rehearseTalk, stock, storeTurns } from './rehearsal.ts';
import { type LabelledPair, type TrainingProject, trainingPairs, trainingProjects } from './training-set.ts';
import { type SpaceModelName, Weights } from './weights.ts';

/** One in this many memories is left uncaptured, so that the ranker meets prompts which only a quote answers. */
const UNCAPTURED = 6;
/** Each project is also asked as this many small stores. */
const SMALL_STORES = 5;
/** A prompt whose memory is not in the store should get nothing, but looks like one that should get something. */
const ABSENT_WEIGHT = 0.15;

/** The mean vector of `each` exchanges from every training project. */
export async function centreOf(embedder: Embedder, each: number): Promise<number[]> {
  const texts = trainingProjects().flatMap(({ talk }) =>
    talk.slice(0, each).map(({ exchange }, i) => (i % 2 ? exchange.prompt : exchange.reply)),
  );
  return [...meanOf(await embedder.embed(texts, { maxTokens: EMBEDDING.promptTokens }))].map((value) =>
    Number(value.toFixed(5)),
  );
}

/** Fits the judge, the reconciler, the ranker and the gate for one embedder, or for none, into `weights`. */
export async function fitSpaceModels(
  weights: Weights<SpaceModelName>,
  embedder: Embedder | undefined,
  projects: TrainingProject[],
  pairs: LabelledPair[],
): Promise<void> {
  const store = await Store.open(sqliteBackend(':memory:'));
  const context: Context = {
    store,
    space: embedder && new Space(embedder, weights),
    settings: Settings.parse({}),
    now: 0,
    urgent: false,
  };
  try {
    weights.set('lasting', await fitClassifier(await lastingExamples(context, projects), PENALTIES.lasting));

    const examples: PairExamples = { changes: [], repeats: [] };
    const current: Map<string, Candidate>[] = [];
    for (const project of projects) current.push(await rehearseTalk(context, project, examples));
    await rehearsePairs(context, pairs, examples);
    weights.set('changes', await fitClassifier(examples.changes, PENALTIES.pair));
    weights.set('repeats', await fitClassifier(examples.repeats, PENALTIES.pair));

    const asked = await askAll(context, projects, current);
    weights.set(
      'rank',
      await fitRanker(
        asked.map(({ found }) => found.map(({ values, label }) => ({ features: { values }, label }))),
        PENALTIES.rank,
      ),
    );
    const needs: Example[] = [];
    for (const { query, found, stored, label, weight } of asked) {
      needs.push({
        features: needFeatures(query, await query.vector, ranked(weights.model('rank'), found), stored),
        label,
        weight,
      });
    }
    weights.set('need', await fitClassifier(needs, PENALTIES.need));
  } finally {
    await store.close();
  }
}

async function lastingExamples(context: Context, projects: TrainingProject[]): Promise<Example[]> {
  const examples: Example[] = [];
  for (const { exchange, previous, keep } of projects.flatMap(({ talk }) => talk)) {
    const draft = draftOf(scored(statementsOf(exchange, previous)));
    if (draft)
      examples.push({ features: await lastingFeatures(context, exchange, previous, draft), label: Boolean(keep) });
  }
  return examples;
}

/** Asks each project's prompts of the whole project, of small parts of it, and of all projects in one store. */
async function askAll(
  context: Context,
  projects: TrainingProject[],
  current: Map<string, Candidate>[],
): Promise<Asked[]> {
  const asked: Asked[] = [];
  const everything = await stock(
    context,
    'everything',
    projects.flatMap(({ name }, i) =>
      [...current[i]!].map(([id, candidate]): [string, Candidate] => [`${name} ${id}`, { ...candidate, evidence: [] }]),
    ),
  );
  for (const [i, project] of projects.entries()) {
    const { name, talk, prompts } = project;
    const entries = [...current[i]!];
    const exchangeLabels = new Map(talk.map(({ id, exchange }) => [placeKey(exchange.turns[0]!), id ? [id] : []]));
    await storeTurns(context, project);
    // The stores before this one cited these exchanges, which would keep them from being quoted.
    await context.store.relations.removeEvidence(
      entries.flatMap(([, { evidence }]) => evidence!.map(({ turn }) => turn)),
    );
    const whole = await stock(
      context,
      name,
      entries.filter((_, place) => place % UNCAPTURED > 0),
    );
    const parts = Map.groupBy(entries, (_, place) => (entries.length > 40 ? place % SMALL_STORES : 0));
    const small: Map<string, string[]>[] = [];
    for (const [part, own] of parts)
      small.push(
        await stock(
          context,
          `${name} ${part}`,
          own.map(([id, candidate]) => [id, { ...candidate, evidence: [] }]),
        ),
      );

    for (const [place, prompt] of prompts.entries()) {
      const label = Boolean(prompt.needs?.length);
      asked.push({
        ...(await ask(
          context,
          name,
          prompt,
          ({ id, quote }) => (quote ? exchangeLabels.get(placeKey(quote.turn)) : whole.get(id)) ?? [],
        )),
        label,
        weight: 1,
      });
      const holder = small.findIndex((labels) => [...labels.values()].flat().some((id) => prompt.needs?.includes(id)));
      for (const part of new Set(
        [Math.max(0, holder), ...(label ? [(holder + 1) % small.length] : [])].map((one) =>
          label ? one : place % small.length,
        ),
      )) {
        const one = await ask(context, `${name} ${part}`, prompt, ({ id }) => small[part]!.get(id) ?? []);
        const bears = label && (part === holder || one.found.some((item) => item.label));
        asked.push({ ...one, label: bears, weight: label && !bears ? ABSENT_WEIGHT : 0.5 });
      }
      if (place % 4) continue;
      const needs = prompt.needs?.map((id) => `${name} ${id}`);
      asked.push({
        ...(await ask(context, 'everything', { ...prompt, needs }, ({ id }) => everything.get(id) ?? [])),
        label,
        weight: 1,
      });
    }
  }
  return asked;
}

/** A lighter fit, on a third of the training set, for an embedder that is paid for by the call. */
export async function fitInBackground(
  embedder: Embedder,
  centre: number[],
  signal: AbortSignal,
  stride = 3,
): Promise<Weights<SpaceModelName>> {
  const known = new Map<string, Float32Array>();
  const once: Embedder = {
    model: embedder.model,
    async embed(texts, options) {
      signal.throwIfAborted();
      const fresh = texts.filter((text) => !known.has(text));
      for (const [i, vector] of (fresh.length ? await embedder.embed(fresh, options) : []).entries())
        known.set(fresh[i]!, vector);
      return texts.map((text) => known.get(text)!);
    },
  };
  const weights = new Weights<SpaceModelName>(() => ({ centre, models: {} }));
  await fitSpaceModels(
    weights,
    once,
    trainingProjects(stride),
    trainingPairs().filter((_, i) => i % stride === 0),
  );
  return weights;
}
