import { draftOf } from '../capture/judge/draft.ts';
import { lastingFeatures } from '../capture/judge/lasting.ts';
import { scored, statementsOf } from '../capture/judge/sentences.ts';
import type { Context } from '../context.ts';
import type { Embedder } from '../models/embedder.ts';
import { Space } from '../models/space.ts';
import { meanOf } from '../models/vectors.ts';
import { Settings } from '../settings.ts';
import { sqliteBackend } from '../store/sqlite/backend.ts';
import { Store } from '../store/store.ts';
import { EMBEDDING, PENALTIES } from '../tuning.ts';
import { type Example, fitClassifier, fitJoint } from './fit-linear.ts';
import { fitRecall } from './fit-recall.ts';
import { type PairExamples, rehearsePairs, rehearseTalk } from './rehearsal.ts';
import { type TrainingSet, trainingProjects, trainingSet } from './training-set.ts';
import { type SpaceModelName, Weights } from './weights.ts';

type Stage = (context: Context, weights: Weights<SpaceModelName>, set: TrainingSet) => Promise<void>;

const fitJudge: Stage = async (context, weights, { projects }) => {
  const examples: Example[] = [];
  for (const { exchange, previous, keep } of projects.flatMap(({ talk }) => talk)) {
    const draft = draftOf(scored(statementsOf(exchange, previous)));
    if (draft)
      examples.push({ features: await lastingFeatures(context, exchange, previous, draft), label: Boolean(keep) });
  }
  weights.set('lasting', await fitClassifier(examples, PENALTIES.lasting));
};

const fitReconciler: Stage = async (context, weights, { projects, pairs }) => {
  const examples: PairExamples = { changes: [], repeats: [] };
  for (const project of projects) await rehearseTalk(context, project, examples);
  await rehearsePairs(context, pairs, examples);
  weights.set('changes', await fitJoint(examples.changes, PENALTIES.pair));
  weights.set('repeats', await fitJoint(examples.repeats, PENALTIES.pair));
};

export const STAGES = { judge: fitJudge, reconciler: fitReconciler, recall: fitRecall } satisfies Record<string, Stage>;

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
  set: TrainingSet,
  stages: Stage[] = Object.values(STAGES),
): Promise<void> {
  for (const stage of stages) {
    const store = await Store.open(sqliteBackend(':memory:'));
    const context: Context = {
      store,
      space: embedder && new Space(embedder, weights),
      settings: Settings.parse({}),
      now: 0,
      urgent: false,
    };
    await stage(context, weights, set).finally(() => store.close());
  }
}

/** A lighter fit, on a part of the training set, for an embedder that may be paid for by the call. */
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
  await fitSpaceModels(weights, once, trainingSet(stride));
  return weights;
}
