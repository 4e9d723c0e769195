import { exchangeOf, placeKey } from '../capture/exchange.ts';
import { draftOf } from '../capture/judge/draft.ts';
import { scored, statementsOf } from '../capture/judge/sentences.ts';
import { clip } from '../language/size.ts';
import type { Turn } from '../records.ts';
import type { Store } from '../store/store.ts';
import { BUDGET } from '../tuning.ts';
import type { KeywordScorer } from './bm25.ts';

export interface Quote {
  turn: Turn;
  text: string;
  /** The judge's belief that the quoted words last. */
  worth: number;
  /** The share of the prompt's rare words that it has. */
  overlap: number;
  byPerson: boolean;
}

/** Of a long exchange, only this many turns round the one that matched are read. */
const TURNS_AROUND = 3;

/**
 * The turns that may be quoted. An exchange that gave a memory is not: the memory speaks for it while it holds,
 * and once it is replaced or withdrawn the exchange is as stale as it is.
 */
export async function quotable(store: Store, turns: Turn[], session: string | undefined): Promise<Turn[]> {
  const allowed = turns.filter((turn) => turn.quotable && turn.session !== session);
  if (!allowed.length) return [];
  const spoken = new Set(
    (await store.relations.evidenceIn([...new Set(allowed.map((turn) => turn.session))])).map(placeKey),
  );
  return allowed.filter((turn) => !spoken.has(placeKey(turn)));
}

/** The sentences of a turn's exchange that both bear on the prompt and may last. Only prose is ever quoted. */
export async function quoteFrom(store: Store, turn: Turn, scorer: KeywordScorer): Promise<Quote | undefined> {
  const around = await store.turns.range(
    turn.session,
    Math.max(turn.exchange, turn.seq - TURNS_AROUND),
    turn.seq + TURNS_AROUND,
  );
  const statements = scored(
    statementsOf(exchangeOf(around.filter(({ exchange }) => exchange === turn.exchange)), undefined),
  );
  const draft = draftOf(
    statements.map((statement) => ({
      ...statement,
      belief: statement.belief * (0.25 + scorer.coverage(statement.text)),
    })),
  );
  if (!draft) return undefined;
  const worth = Math.max(
    ...statements
      .filter(({ features }) => draft.statements.some((one) => one.features === features))
      .map(({ belief }) => belief),
  );
  return {
    turn,
    text: clip(draft.content, BUDGET.quoteTokens),
    worth,
    overlap: scorer.coverage(draft.content),
    byPerson: draft.byPerson,
  };
}
