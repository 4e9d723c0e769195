import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { explainIssues } from '../../src/settings.ts';
import { StetError } from '../../src/system/errors.ts';
import { parsedOrNull } from '../../src/system/json.ts';
import type { Message } from '../setting.ts';

export interface Question {
  query: string;
  /** The ids of the messages that answer it. */
  evidence: string[];
}

/** One history, searched on its own. */
export interface Corpus {
  name: string;
  sessions: Message[][];
  questions: Question[];
}

/** For one query, each method's name with the ids that it found, best first. */
export type Rankings = Record<string, string[]>;

export const DEEPEST = 10;
const RRF_K = 60;

export function readAs<Schema extends z.ZodType>(schema: Schema, path: string): z.output<Schema> {
  const { data, error } = schema.safeParse(parsedOrNull(readFileSync(path, 'utf8')));
  if (!error) return data;
  const first = explainIssues(new z.ZodError(error.issues.slice(0, 1)));
  throw new StetError('invalid', `${path} is not in its set's published layout (${first}).`);
}

/** Some labels name a message that the set lacks. No method could find those, so they are not asked for. */
export function answerable({ name, sessions, questions }: Corpus): Corpus {
  const present = new Set(sessions.flat().map(({ id }) => id));
  return {
    name,
    sessions: sessions.filter(({ length }) => length),
    questions: questions
      .map(({ query, evidence }) => ({ query, evidence: [...present.intersection(new Set(evidence))] }))
      .filter(({ evidence }) => evidence.length),
  };
}

export function recallAt(depth: number, found: string[], evidence: string[]): number {
  return new Set(found.slice(0, depth)).intersection(new Set(evidence)).size / evidence.length;
}

export function bestFirst(scores: Iterable<[id: string, score: number]>): string[] {
  return [...scores].sort((a, b) => b[1] - a[1]).map(([id]) => id);
}

/** Reciprocal rank fusion. */
export function fused(...rankings: string[][]): string[] {
  const scores = new Map<string, number>();
  for (const ranking of rankings)
    for (const [place, id] of ranking.entries()) scores.set(id, (scores.get(id) ?? 0) + 1 / (RRF_K + place + 1));
  return bestFirst(scores);
}
