// What the doors and the library hand out. Times are ISO 8601.
import type { Memory, MemoryType, Status, Turn } from '../records.ts';

export interface MemoryRecord {
  id: string;
  content: string;
  type: MemoryType;
  project: string;
  tags: string[];
  /** 0.9 when manual or confirmed, 0.6 when extracted, 0.3 when hedged or only Claude's claim. */
  confidence: number;
  status: Status;
  superseded_by: string | null;
  pinned: boolean;
  provisional: boolean;
  origin: Memory['origin'];
  cues: string[];
  package: string | null;
  /** The file, script or dependency that it names and that has gone. */
  outdated: string | null;
  created_at: string;
  updated_at: string;
  stated_at: string;
  last_accessed: string | null;
  source_session: string | null;
  source_turn: string | null;
  evidence: string[];
  related_ids: string[];
  embedding_model: string | null;
}

export interface TurnRecord extends Pick<Turn, 'id' | 'role' | 'content' | 'project' | 'session'> {
  at: string;
}

export interface Remembered extends MemoryRecord {
  /** `reinforced` if it was known already. */
  action: 'saved' | 'reinforced';
  replaced: MemoryRecord[];
  /** Memories that it may contradict. They stay until the pair is reviewed. */
  doubts: MemoryRecord[];
}

export type SearchResult = { id: string; content: string; score: number; project: string; at: string } & (
  | ({ kind: 'memory' } & Pick<MemoryRecord, 'type' | 'tags' | 'confidence' | 'status' | 'outdated'>)
  | ({ kind: 'turn'; stale: boolean } & Pick<TurnRecord, 'role' | 'session'>)
);

export interface Recollection {
  /** The block to put in front of the model, or '' if nothing bears. */
  text: string;
  /** The ids of the memories and turns in it. */
  ids: string[];
}

export interface Observed {
  /** The session that the turns joined. Pass it with the conversation's next turns. */
  session: string;
  /** How many of them were new. */
  turns: number;
}
