import type { Context } from '../context.ts';
import { sentencesOf } from '../language/sentences.ts';
import { tokensOf } from '../language/size.ts';
import type { Space } from '../models/space.ts';
import type { Memory, Session } from '../records.ts';
import type { Store } from '../store/store.ts';
import { EMBEDDING } from '../tuning.ts';

const TURNS_A_STEP = 24;

/** A memory's vectors: its content, then its content in its situation, then its cues. */
export async function memoryVectors(
  space: Space,
  memory: Pick<Memory, 'content' | 'situation' | 'cues'>,
  urgent: boolean,
): Promise<Float32Array[]> {
  const { content, situation, cues } = memory;
  const around = [situation && `${content}\n${situation}`, cues.join('; ')].filter(Boolean);
  const [own, others] = await Promise.all([
    space.embed([content], { maxTokens: EMBEDDING.memoryTokens, urgent }),
    space.embed(around, { maxTokens: EMBEDDING.situationTokens, urgent }),
  ]);
  return [...own, ...others];
}

/** Call it in a transaction. */
export async function saveMemoryVectors(
  store: Store,
  model: string,
  memory: Memory,
  vectors: Float32Array[],
): Promise<Memory> {
  await store.index.putVectors('memory', memory.project, model, [{ n: memory.n, vectors }]);
  return store.memories.update(memory, { embedding_model: model });
}

export async function embedMemories({ store, space, urgent }: Context, memories: Memory[]): Promise<void> {
  if (!space) return;
  for (const memory of memories) {
    const vectors = await memoryVectors(space, memory, urgent);
    await store.transaction(async (tx) => {
      // It may have been edited or forgotten while the model ran.
      const current = await tx.memories.get(memory.id);
      if (current?.content === memory.content && current.situation === memory.situation)
        await saveMemoryVectors(tx, space.model, current, vectors);
    });
  }
}

/** A turn in pieces of whole sentences. Of a very long one, the first pieces and the last. */
export function piecesOf(content: string): string[] {
  if (tokensOf(content) <= EMBEDDING.pieceTokens * 1.3) return [content];
  const pieces: string[] = [];
  let start = 0;
  for (const { end } of sentencesOf(content)) {
    if (tokensOf(content.slice(start, end)) < EMBEDDING.pieceTokens * 0.8) continue;
    pieces.push(content.slice(start, end).trim());
    start = end;
  }
  if (tokensOf(content.slice(start)) > EMBEDDING.pieceTokens / 5 || !pieces.length)
    pieces.push(content.slice(start).trim());
  return pieces.length > EMBEDDING.piecesATurn
    ? [...pieces.slice(0, EMBEDDING.piecesATurn - 1), pieces.at(-1)!]
    : pieces;
}

export const pieceOptions = (urgent: boolean): { maxTokens: number; urgent: boolean } => ({
  maxTokens: Math.round(EMBEDDING.pieceTokens * 1.3),
  urgent,
});

/** Embeds a session's next few turns. After a change of model it starts again, replacing vectors as it goes. */
export async function embedTurnsStep({ store, urgent }: Context, space: Space, session: Session): Promise<void> {
  const from = session.embedded_by === space.model ? session.embedded : 0;
  const until = Math.min(session.turn_count, from + TURNS_A_STEP);
  const turns = await store.turns.range(session.id, from, until);
  const pieces = turns.map(({ content }) => piecesOf(content));
  const vectors = await space.embed(pieces.flat(), pieceOptions(urgent));
  const documents = turns.map(({ n }, i) => ({ n, vectors: vectors.splice(0, pieces[i]!.length) }));
  await store.transaction(async (tx) => {
    const current = await tx.sessions.get(session.id);
    if (current?.project !== session.project) return;
    const kept = new Set((await tx.turns.range(session.id, from, until)).map(({ n }) => n));
    await tx.index.putVectors(
      'turn',
      session.project,
      space.model,
      documents.filter(({ n }) => kept.has(n)),
    );
    await tx.sessions.update(session.id, { embedded: until, embedded_by: space.model });
  });
}
