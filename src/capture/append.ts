import { LIMITS } from '../limits.ts';
import type { NewTurn, Turn } from '../records.ts';
import type { Store } from '../store/store.ts';
import { errorDigest } from './error-digest.ts';
import { redact } from './redact/redact.ts';
import { labelled } from './spans.ts';
import type { Happening } from './transcript/claude-code.ts';

/** Marks a reply that a hook reported before the transcript had it. It takes the record's id when that arrives. */
export const STAND_IN = 'pending-';

export interface Additions {
  turns: NewTurn[];
  /** Files that Claude changed. */
  files?: string[];
  /** The person has agreed that the reader sees these turns. */
  readable?: boolean;
}

/** The redacted, labelled turn for something said or a command that failed, unless nothing is left of it. */
export async function turnOf(happening: Extract<Happening, { id: string }>, at: number): Promise<NewTurn | undefined> {
  const [role, text] =
    happening.kind === 'said'
      ? [happening.role, await redact(happening.text)]
      : (['error', await errorDigest(happening.command, happening.output)] as const);
  const { content, spans } = labelled(text, role);
  return content.trim() ? { id: happening.id, role, content, spans, at } : undefined;
}

/** Adds to a stored session the turns that are neither there already nor forgotten. Returns how many that was. */
export function appendTurns(
  outer: Store,
  sessionId: string,
  { turns, files = [], readable }: Additions,
): Promise<number> {
  return outer.transaction(async (store) => {
    const session = (await store.sessions.get(sessionId))!;
    const ids = turns.map(({ id }) => id);
    const seen = new Set((await store.turns.byIds(ids)).map(({ id }) => id));
    const forgottenAt = Math.max(
      (await store.tombstones.when('session', sessionId)) ?? 0,
      (await store.tombstones.when('project', session.project)) ?? 0,
    );
    if (session.mode === 'excluded' || (await store.projects.get(session.project))?.excluded) {
      // A fork copies these records into another session, so it is their ids that must be refused.
      await store.tombstones.add(
        'turn',
        ids.filter((id) => !seen.has(id)),
        session.last_at,
      );
      return 0;
    }
    for (const id of (await store.tombstones.find('turn', ids)).keys()) seen.add(id);

    const last = session.turn_count ? await store.turns.last(sessionId) : undefined;
    let standIn = last?.id.startsWith(STAND_IN) ? last : undefined;
    let exchange = last?.exchange ?? session.turn_count;
    const rows: Omit<Turn, 'n'>[] = [];
    for (const turn of turns) {
      if (seen.has(turn.id) || turn.at < forgottenAt) continue;
      seen.add(turn.id);
      if (turn.role === 'assistant' && standIn?.content.endsWith(turn.content)) {
        await store.turns.rename(standIn, turn.id);
        standIn = undefined;
        continue;
      }
      const seq = session.turn_count + rows.length;
      if (turn.role === 'user') exchange = seq;
      rows.push({
        ...turn,
        project: session.project,
        session: sessionId,
        seq,
        exchange,
        quotable: session.mode === 'on',
      });
    }

    await store.turns.insert(rows);
    const times = rows.map(({ at }) => at);
    await store.projects.markActive(session.project, times);
    const turn_count = session.turn_count + rows.length;
    // Turns stored while the reader was off stay unread until the person asks for them.
    const skipping = session.readable < session.turn_count && { read: session.turn_count, read_in_part: true };
    const progress = readable && rows.length ? { readable: turn_count, ...skipping } : {};
    await store.sessions.update(sessionId, {
      turn_count,
      started_at: Math.min(session.started_at, ...times),
      last_at: Math.max(session.turn_count ? session.last_at : 0, ...times) || session.last_at,
      files:
        forgottenAt && !rows.length
          ? session.files
          : [...new Set([...session.files, ...files].reverse())].slice(0, LIMITS.filesPerSession).reverse(),
      ...progress,
    });
    return rows.length;
  });
}
