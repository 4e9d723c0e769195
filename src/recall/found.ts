import type { Memory, Turn } from '../records.ts';
import type { Quote } from './quotes.ts';

/** A memory or a past turn that a prompt might be given, with what the ranker sees of it. */
export type Found = (
  | { memory: Memory; turn?: undefined; quote?: undefined }
  /** Its quote is drawn only once it has a chance of being given. */
  | { turn: Turn; quote?: Quote; memory?: undefined }
) & {
  id: string;
  vector: Float32Array | undefined;
  /** How many deviations nearer to the prompt it is than the project's turns usually are. */
  salience?: number;
  values: Record<string, number>;
};

export type Ranked = Found & { score: number };

/** Measures are scaled up so that the ranker's weights are all of one size. */
export const SCALES = { cosine: 5, coverage: 3 } as const;

export const byScore = (a: Ranked, b: Ranked): number => b.score - a.score;
export const isCurrent = ({ memory }: Found): boolean => !memory || memory.status === 'active';
