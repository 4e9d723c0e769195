import type { Context } from '../context.ts';
import type { Memory, Turn } from '../records.ts';
import type { Store } from '../store/store.ts';
import { dropProject, dropSessions } from '../store/upkeep.ts';

export interface Forgotten {
  memories: number;
  turns: number;
}

interface Doomed {
  memories: Memory[];
  turns: Turn[];
}

/** Shorter text turns up by chance in turns that have nothing to do with it. */
const DISTINCTIVE_CHARACTERS = 12;
const unique = <T extends { id: string }>(rows: T[]): T[] => [...new Map(rows.map((row) => [row.id, row])).values()];

/** A memory, the drafts and earlier wordings of it, the exchanges that stated it, and the turns that repeat it. */
export async function tracesOfMemory(store: Store, memory: Memory): Promise<Doomed> {
  const evidence = await store.relations.evidenceFor([memory.id]);
  const stated = evidence.filter(({ echo }) => !echo);
  const alongside = (await store.relations.evidenceIn(stated.map(({ session }) => session))).filter((row) =>
    stated.some(({ turn }) => turn === row.turn),
  );
  const drafts = await store.memories.list({ ids: alongside.map((row) => row.memory), statuses: ['withdrawn'] });
  const turns = await store.turns.byIds(evidence.map(({ turn }) => turn));
  for (const [session, rows] of Map.groupBy(stated, (row) => row.session))
    turns.push(
      ...(await store.turns.exchanges(
        session,
        rows.map(({ exchange }) => exchange),
      )),
    );
  const wordings = [
    memory.content,
    ...(await store.changes.of([memory.id])).flatMap(({ before }) => before.content ?? []),
  ];
  for (const wording of wordings.map((text) => text.replace(/[.。!！]$/, ''))) {
    if (wording.length >= DISTINCTIVE_CHARACTERS) turns.push(...(await store.turns.list({ containing: wording })));
  }
  return { memories: unique([memory, ...drafts]), turns: unique(turns) };
}

/** A turn, and the memories that were made from its exchange. */
export async function tracesOfTurn(store: Store, turn: Turn): Promise<Doomed> {
  const [first] = await store.turns.exchanges(turn.session, [turn.exchange]);
  const made = await store.memories.list({ sourceSession: turn.session });
  return { memories: made.filter(({ source_turn }) => source_turn === first!.id), turns: [turn] };
}

/** A session's turns, and the memories that nothing else stated. */
export async function tracesOfSession(store: Store, session: string): Promise<Doomed> {
  const said = await store.memories.list({ session });
  const evidence = await store.relations.evidenceFor(said.map(({ id }) => id));
  // One that was first said here is in this session's words, whoever repeated it.
  const own = said.filter(
    ({ id, source_session }) =>
      source_session === session || evidence.every((row) => row.memory !== id || row.echo || row.session === session),
  );
  return { memories: own, turns: await store.turns.list({ sessions: [session] }) };
}

export async function tracesOfProject(store: Store, project: string): Promise<Doomed> {
  return {
    memories: await store.memories.list({ projects: [project] }),
    turns: await store.turns.list({ projects: [project] }),
  };
}

/** Erases rows from every table and index and then from the file's bytes, leaving only hashes to refuse them by. */
export async function erase(
  context: Context,
  { memories, turns }: Doomed,
  whole: { session?: string; project?: string } = {},
): Promise<Forgotten> {
  const { now } = context;
  await context.store.transaction(async (store) => {
    const [memoryIds, turnIds] = [memories, turns].map((rows) => rows.map(({ id }) => id)) as [string[], string[]];
    const gone = new Set([...memoryIds, ...turnIds]);
    const sessions = [...new Set(turns.map(({ session }) => session))];
    const citing = (await store.relations.evidenceIn(sessions)).filter(
      (row) => gone.has(row.turn) && !gone.has(row.memory) && !row.echo,
    );

    await store.tombstones.add('memory', memoryIds, now);
    await store.tombstones.add(
      'content',
      memories.map(({ content }) => content),
      now,
    );
    await store.tombstones.add('turn', turnIds, now);
    await store.memories.remove(memories);
    await store.turns.remove(turns);
    await store.relations.removeEvidence(turnIds);
    // A memory that stays carries pieces of its exchange in its situation.
    for (const survivor of await store.memories.byIds(citing.map((row) => row.memory))) {
      const [next] = (await store.relations.evidenceFor([survivor.id])).filter(({ echo }) => !echo);
      await store.memories.update(survivor, { situation: '', source_turn: next?.turn ?? null });
    }
    // What a forgotten memory had replaced is still out of date.
    for (const replaced of await store.memories.list({ supersededBy: memoryIds })) {
      await store.memories.update(replaced, {
        superseded_by: memories.find(({ id }) => id === replaced.superseded_by)!.superseded_by,
      });
    }
    await store.injections.erase(
      gone,
      whole.project ? [] : [...memories, ...turns.filter(({ role }) => role === 'user')].map(({ content }) => content),
    );

    if (whole.session) {
      await store.tombstones.add('session', [whole.session], now);
      await dropSessions(store, [whole.session]);
    }
    if (whole.project) {
      await store.tombstones.add('project', [whole.project], now);
      await dropProject(store, whole.project);
    }
  });
  context.space?.forgetTexts();
  await context.store.access.backend.scrub();
  return { memories: memories.length, turns: turns.length };
}
