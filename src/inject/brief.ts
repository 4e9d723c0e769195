import type { Context } from '../context.ts';
import { says } from '../language/cues.ts';
import { languageOf } from '../language/fold.ts';
import { tokensOf } from '../language/size.ts';
import { recentThreads } from '../recall/threads.ts';
import { CONFIDENCE, GLOBAL, type Memory, UNFILED } from '../records.ts';
import type { MemoryFilter } from '../store/tables/memories.ts';
import { BUDGET } from '../tuning.ts';
import { type Audience, type Packet, Packing } from './packing.ts';
import { threadLine } from './render.ts';

/** Stated as facts: orders in injected text can trip the model's defences against prompt injection. */
export const WHEN_TO_REMEMBER = [
  "Stet's `remember` tool keeps one self-contained sentence for later sessions: a lasting fact, a decision with its reason, a solved pitfall with its fix, or a preference.",
  'It is for the moment one is settled or corrected (`replaces` takes the old #id), not for routine work, guesses, or the notes below.',
];

/** Standing rules are looked for among this many of the surest and latest facts and decisions. */
const SEARCHED_FOR_RULES = 60;
const THREAD_TOKENS = 130;

export interface BriefOptions {
  /** Whether Claude can save memories in this context. */
  canRemember: boolean;
  /** Whether to say where the last session stopped. */
  withThread: boolean;
}

/** What a new context starts with: pinned memories, then preferences and standing rules, and where work stopped. */
export async function brief(
  { store }: Context,
  audience: Audience,
  { canRemember, withThread }: BriefOptions,
): Promise<Packet> {
  const { project, session } = audience;
  const projects = project === UNFILED ? [GLOBAL] : [project, GLOBAL];
  async function surest(filter: MemoryFilter, limit: number): Promise<Memory[]> {
    const found: Memory[] = [];
    for (const one of projects)
      found.push(
        ...(await store.memories.list(
          { projects: [one], statuses: ['active'], ...filter },
          { limit, order: 'standing' },
        )),
      );
    // What was stated for all of a person's work comes first: no project's prompt is likely to call it up.
    return found.sort(
      (a, b) =>
        Number(b.project === GLOBAL) - Number(a.project === GLOBAL) ||
        b.confidence - a.confidence ||
        b.stated_at - a.stated_at,
    );
  }
  const unpinned = { pinned: false, minConfidence: CONFIDENCE.medium };
  const pinned = await surest({ pinned: true }, BUDGET.brief.items);
  const preferences = await surest({ ...unpinned, types: ['preference'] }, 2 * BUDGET.brief.items);
  const others = [
    ...(await surest({ ...unpinned, types: ['decision'] }, SEARCHED_FOR_RULES / 2)),
    ...(await surest({ ...unpinned, types: ['fact'] }, SEARCHED_FOR_RULES / 2)),
  ];
  const rules = others.filter(({ content, provisional }) => !provisional && says(content, 'standing'));
  // The older of a doubtful pair may be stale, and the brief is no place for that.
  const doubted = new Set(
    (await store.relations.conflicts({ others: [...preferences, ...rules].map(({ id }) => id) })).map(
      ({ other }) => other,
    ),
  );

  const [thread] = withThread && project !== UNFILED ? await recentThreads(store, project, session, 1) : [];
  const full = thread && threadLine(thread, 'brief');
  const line = thread && (tokensOf(full!) <= THREAD_TOKENS ? full! : threadLine(thread, 'short'));
  const language = languageOf(
    [...pinned, ...preferences]
      .slice(0, 5)
      .map(({ content }) => content)
      .join('') ||
      (thread?.goal ?? ''),
  );
  const packing = new Packing(audience, BUDGET.brief, language, canRemember ? WHEN_TO_REMEMBER : []);

  for (const memory of pinned) packing.offerMemory(memory, 'pinned');
  if (thread && line) packing.offer({ id: thread.session, kind: 'session', reason: 'last session', line });
  for (const memory of [...preferences, ...rules]) {
    if (!doubted.has(memory.id))
      packing.offerMemory(memory, memory.type === 'preference' ? 'preference' : 'standing rule');
  }
  return packing.packet('brief');
}
