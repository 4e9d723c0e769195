import type { Evidence, Memory } from '../records.ts';

/** A statement on its way to the reconciler, from any of the judges or from the person. Its text is redacted. */
export interface Candidate extends Pick<Memory, 'project' | 'content' | 'type' | 'confidence' | 'origin'> {
  at: number;
  /** False if it is Claude's claim alone, which neither confirms nor overrules what the person said. */
  byPerson: boolean;
  session?: string;
  evidence?: Evidence[];
  tags?: string[];
  cues?: string[];
  situation?: string;
  package?: string | null;
  pinned?: boolean;
  /** Unset, it is told from the words. */
  provisional?: boolean;
  /** The ids of memories that its author says it replaces. */
  replaces?: string[];
  /** The ids of memories that its author saw and left standing. They are not retired on a guess. */
  stands?: string[];
  /** Too doubtful to stand alone: it is kept only if it changes or repeats a memory. */
  tentative?: boolean;
}
