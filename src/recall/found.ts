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
  values: Record<string, number>;
};

export type Ranked = Found & { score: number };

export const byScore = (a: Ranked, b: Ranked): number => b.score - a.score;
export const isCurrent = ({ memory }: Found): boolean => !memory || memory.status === 'active';
