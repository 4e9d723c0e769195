import { SEARCH } from '../../src/tuning.ts';
import { bestFirst, fused, type Rankings } from './corpus.ts';

export interface Candidate {
  id: string;
  values: Record<string, number | undefined>;
}

/** The values that make up one stage. A weight that is in none of them is a stage of its own. */
const STAGES: Record<string, string[]> = {
  "a turn's own keywords": ['keyword', 'coverage'],
  "a turn's own vector": ['vector', 'vectorAlone'],
  'neighbouring turns': ['previous', 'next', 'secondPrevious', 'passageCoverage'],
  'the session and the days round it': ['sessionCoverage', 'episode'],
  'dates in the query': ['inPeriod', 'nearPeriod'],
  'length and kind of turn': ['size', 'long', 'tellsOfEvent'],
  'who or what a turn opens with': ['opening'],
  'likeness to the first results': ['likeFirstResults', 'wordsOfFirstResults'],
  'questions and answers': ['isQuestion', 'answersQuestion'],
};

function stagesOf(names: string[]): [stage: string, names: string[]][] {
  const stageOf = (name: string): string => Object.keys(STAGES).find((stage) => STAGES[stage]!.includes(name)) ?? name;
  return [...Map.groupBy(names, stageOf)];
}

/** Ranks the same candidates again: by the simple methods, by all the weights, and with each stage's set to 0. */
export function ablations(candidates: Candidate[], weights: Record<string, number> = SEARCH): Rankings {
  const names = Object.keys(weights);
  const scores = (used: string[]): [string, number][] =>
    candidates.map(({ id, values }) => [id, used.reduce((sum, name) => sum + weights[name]! * (values[name] ?? 0), 0)]);
  const keyword = bestFirst(scores(['keyword']).filter(([, score]) => score > 0));
  const vector = bestFirst(scores(['vector']));
  return {
    'keywords alone': keyword,
    'vectors alone': vector,
    'RRF of the two': fused(keyword, vector),
    'weighted sum of the two': bestFirst(scores(['keyword', 'vector'])),
    'all stages': bestFirst(scores(names)),
    ...Object.fromEntries(
      stagesOf(names).map(([stage, own]) => [
        `without ${stage}`,
        bestFirst(scores(names.filter((name) => !own.includes(name)))),
      ]),
    ),
  };
}
