import type { Context } from '../../context.ts';
import { says } from '../../language/cues.ts';
import { coverage, termsOf } from '../../language/terms.ts';
import { CONFIDENCE, GLOBAL, type MemoryType, type Session } from '../../records.ts';
import { EMBEDDING, JUDGE } from '../../tuning.ts';
import type { Candidate } from '../candidate.ts';
import { isStatedForAllWork, situationOf, typeOf } from '../describe.ts';
import { type Exchange, evidenceOf } from '../exchange.ts';
import { packageOf } from '../package.ts';
import { type Draft, draftOf } from './draft.ts';
import { lastingBelief, lastingFeatures } from './lasting.ts';
import { requestIn } from './manual.ts';
import { scored, statementsOf } from './sentences.ts';

export interface Sitting {
  session: Session;
  exchange: Exchange;
  previous: Exchange | undefined;
}

/** What the person asked to have remembered in an exchange. */
export function requested(sitting: Sitting): Candidate[] {
  const { exchange, previous } = sitting;
  const request = requestIn(exchange.prompt);
  const manual = { origin: 'manual', confidence: CONFIDENCE.high, byPerson: true } as const;
  if (request !== 'conclusion') {
    return (request?.statements ?? []).map((content) => {
      const confidence = says(content, 'hedge') ? CONFIDENCE.low : CONFIDENCE.high;
      return { ...candidateOf(sitting, content, true), ...manual, confidence };
    });
  }
  const draft = previous && draftOf(scored(statementsOf(previous, undefined)));
  if (!previous || !draft) return [];
  const concluded = candidateOf({ ...sitting, exchange: previous }, draft.content, draft.byPerson);
  const asked = exchange.turns[0]!;
  return [{ ...concluded, ...manual, at: asked.at, evidence: [...concluded.evidence!, evidenceOf(asked)] }];
}

/**
 * What lasts in an exchange that nobody asked to have remembered: a funnel of rules, words and an embedding.
 * `taken` is the text of what was asked for.
 */
export async function extracted(context: Context, sitting: Sitting, taken: string): Promise<Candidate[]> {
  const { exchange, previous } = sitting;
  if (says(exchange.prompt, 'pleasantry') && !exchange.failed && exchange.reply.length < 200) return [];
  const statements = scored(statementsOf(exchange, previous));
  const draft = taken ? undefined : draftOf(statements);
  const first = draft && (await judged(context, sitting, draft));
  if (!taken && (!first || first.tentative)) return first ? [first] : [];

  // People slip a second, unrelated thing into the same message.
  const said = new Set(termsOf(taken || first!.content));
  const rest = statements.filter(
    ({ text, byPerson }) =>
      byPerson && !says(text, 'remember') && !says(text, 'rememberThat') && coverage(termsOf(text), said) < 0.3,
  );
  const other = draftOf(rest);
  const second = other && other.belief >= JUDGE.secondSentence ? await judged(context, sitting, other) : undefined;
  return [first, second].filter((candidate) => candidate !== undefined);
}

async function judged(context: Context, sitting: Sitting, draft: Draft): Promise<Candidate | undefined> {
  if (draft.belief < JUDGE.sentenceFloor && !(sitting.exchange.failed && says(draft.content, 'diagnosis')))
    return undefined;
  const { exchange, previous } = sitting;
  const beliefBy = async (means: Pick<Context, 'space' | 'urgent'>): Promise<number> =>
    lastingBelief(means, exchange, await lastingFeatures(means, exchange, previous, draft), draft);
  // Embedding is most of the judge's time, and many drafts are hopeless by their words alone.
  const byWords = await beliefBy({ ...context, space: undefined });
  if (byWords < JUDGE.wordsFloor) return undefined;
  const belief = context.space ? await beliefBy(context) : byWords;
  if (belief < JUDGE.tentative) return undefined;
  const sure = belief >= JUDGE.keep || (draft.byPerson && (await wasSaidBefore(context, sitting, draft)));
  const confirmed = draft.byPerson && !says(draft.content, 'hedge');
  return {
    ...candidateOf(sitting, draft.content, draft.byPerson),
    origin: 'local',
    confidence: confirmed ? CONFIDENCE.medium : CONFIDENCE.low,
    byPerson: draft.byPerson,
    tentative: !sure,
  };
}

function candidateOf(
  { session, exchange }: Sitting,
  content: string,
  byPerson: boolean,
): Omit<Candidate, 'origin' | 'confidence' | 'byPerson'> {
  const first = exchange.turns[0]!;
  const isGlobal = byPerson && isStatedForAllWork(content);
  const type: MemoryType = isGlobal ? 'preference' : typeOf(content, byPerson);
  return {
    project: isGlobal ? GLOBAL : session.project,
    content,
    type,
    // A global memory is searched from every project, so it takes nothing of this one with it.
    situation: isGlobal ? '' : situationOf(exchange, content),
    package: isGlobal ? null : packageOf(session, content),
    session: session.id,
    evidence: [evidenceOf(first)],
    at: first.at,
  };
}

/** People repeat themselves when something lasts and was forgotten. Orders repeat too, so it must be a rule. */
async function wasSaidBefore(
  { store, space, urgent }: Context,
  { session, exchange }: Sitting,
  draft: Draft,
): Promise<boolean> {
  if (
    !space ||
    !(says(draft.content, 'negation') || says(draft.content, 'standing')) ||
    says(draft.content, 'complaint')
  )
    return false;
  const [vector] = await space.embed([draft.content], { maxTokens: EMBEDDING.memoryTokens, urgent });
  const shelves = await store.index.open({ kind: 'turn', projects: [session.project] });
  const near = (await shelves.nearest(space.model, vector!, 5)).filter(
    ({ similarity }) => similarity >= JUDGE.saidAgain,
  );
  const turns = await store.turns.byKeys(
    near.map(({ n }) => n),
    [session.project],
  );
  return turns.some((turn) => turn.role === 'user' && turn.session !== session.id && turn.at < exchange.turns[0]!.at);
}
