import type { Context } from '../../context.ts';
import { says } from '../../language/cues.ts';
import { LIMITS } from '../../limits.ts';
import { CONFIDENCE, GLOBAL, type Memory, type Turn } from '../../records.ts';
import type { Candidate } from '../candidate.ts';
import { situationOf, tagsOf } from '../describe.ts';
import { evidenceOf } from '../exchange.ts';
import { packageOf } from '../package.ts';
import { supersede, withdraw } from '../reconcile/history.ts';
import { reconcile } from '../reconcile/reconcile.ts';
import { redact } from '../redact/redact.ts';
import type { Batch } from './batch.ts';
import type { Answer, Written } from './request.ts';

const CUES = 4;
const MOST_CITED = 4;

/**
 * Carries out the reader's answer. The batch counts as read only at the end, and each step can be taken twice,
 * so that a process killed on the way loses nothing.
 */
export async function applyAnswer(context: Context, batch: Batch, answer: Answer): Promise<void> {
  const { store } = context;
  const shown = (id: string | null | undefined): Memory[] =>
    batch.known.filter((memory) => id && id.length > 5 && memory.id.startsWith(id.replace(/^#/, '')));
  /** The person may have pinned, edited or forgotten it while the model was reading. */
  async function untouched(memory: Memory): Promise<Memory | undefined> {
    const current = await store.memories.get(memory.id);
    return current && !current.pinned && current.content === memory.content && current.status !== 'withdrawn'
      ? current
      : undefined;
  }

  const rewritten = new Set(answer.memories.flatMap((written) => citedBy(batch, written).map(({ id }) => id)));
  for (const draft of batch.drafts) {
    const current = await untouched(draft);
    if (current) await withdraw(context, current, rewritten.has(draft.source_turn!) ? null : draft.source_session);
  }
  const stands = batch.known.map(({ id }) => id);
  for (const written of answer.memories.toSorted((a, b) => a.exchange - b.exchange)) {
    const candidate = await candidateOf(context, batch, written);
    const [repeated] = shown(written.repeats);
    if (!candidate) continue;
    const replaces = (written.replaces ?? [])
      .flatMap(shown)
      .filter(({ pinned, project }) => !pinned && project === candidate.project)
      .map(({ id }) => id);
    // Its drafts have been withdrawn, and it has ruled on the memories that it was shown or has just written.
    const outcome = await reconcile(context, {
      ...candidate,
      ...(repeated && { content: repeated.content }),
      replaces,
      stands,
    });
    if (outcome) stands.push(outcome.memory.id);
  }
  for (const memory of answer.withdraw.flatMap(({ id }) => shown(id))) {
    const current = await untouched(memory);
    if (current?.status === 'active' && current.origin !== 'manual')
      await withdraw(context, current, [...batch.sessions.keys()].at(-1));
  }
  for (const { pair, verdict } of answer.pairs) {
    const [later, earlier] = await Promise.all((batch.pairs[pair - 1] ?? []).map(untouched));
    if (later?.status !== 'active' || earlier?.status !== 'active') continue;
    if (verdict === 'later') await supersede(context, earlier, later);
    await store.relations.removeConflict(later.id, earlier.id);
  }
  await markRead(context, batch);
}

export async function markRead({ store }: Context, { sessions }: Batch): Promise<void> {
  for (const [id, { until }] of sessions) await store.sessions.update(id, { read: until });
}

/** The first turn of each real exchange that a memory cites, its source first. */
function citedBy({ exchanges }: Batch, { exchange, also }: Written): Turn[] {
  return [...new Set([exchange, ...(also ?? [])])]
    .flatMap((n) => exchanges[n - 1]?.turns[0] ?? [])
    .slice(0, MOST_CITED);
}

async function candidateOf({ store }: Context, batch: Batch, written: Written): Promise<Candidate | undefined> {
  const exchange = batch.exchanges[written.exchange - 1]!;
  const first = exchange.turns[0]!;
  const { session } = batch.sessions.get(first.session)!;
  const cited = citedBy(batch, written);
  if ((await store.turns.byIds(cited.map(({ id }) => id))).length < cited.length) return undefined;
  // What the person asked to have kept, saved through Claude, or took back, is settled.
  const settled = await store.memories.list({ sourceSession: session.id });
  if (
    settled.some(({ source_turn, origin }) => source_turn === first.id && (origin === 'manual' || origin === 'claude'))
  )
    return undefined;
  const following = batch.exchanges[written.exchange];
  if (following?.turns[0]?.session === session.id && says(following.prompt, 'undo')) return undefined;

  const content = await redact(written.content, LIMITS.memoryCharacters);
  const short = (texts: string[] | null | undefined, most: number, characters: number): Promise<string[]> =>
    Promise.all((texts ?? []).slice(0, most).map(async (text) => (await redact(text)).slice(0, characters)));
  const isGlobal = Boolean(written.global) && written.type === 'preference';
  return {
    project: isGlobal ? GLOBAL : session.project,
    content,
    type: written.type,
    origin: 'reader',
    confidence: written.sure === false ? CONFIDENCE.low : CONFIDENCE.medium,
    provisional: Boolean(written.provisional),
    byPerson: written.type !== 'pitfall' && written.sure !== false,
    tags: [...new Set([...(await short(written.tags, 4, LIMITS.tagCharacters)), ...tagsOf(content)])],
    cues: await short(written.applies_when, CUES, 160),
    situation: isGlobal ? '' : situationOf(exchange, content),
    package: isGlobal ? null : packageOf(session, content),
    session: session.id,
    evidence: cited.map((turn) => evidenceOf(turn)),
    at: first.at,
  };
}
