import type { Context } from '../../context.ts';
import { dayOf } from '../../language/day.ts';
import { tokensOf } from '../../language/size.ts';
import type { Store } from '../../store/store.ts';
import { READER } from '../../tuning.ts';
import { INSTRUCTIONS } from './request.ts';

export interface Spending {
  /** For each of the last days: calls, input tokens, and those of them that count against the cap. */
  days: Record<string, { calls: number; tokens: number; capped: number }>;
  failures: number;
  lastFailure: string | null;
  retryAt: number;
}

const KEPT_DAYS = 90;
const NOTHING = { calls: 0, tokens: 0, capped: 0 };

export async function spendingOf(store: Store): Promise<Spending> {
  return (await store.state.get<Spending>('reader')) ?? { days: {}, failures: 0, lastFailure: null, retryAt: 0 };
}

export const spentOn = ({ days }: Spending, now: number): Spending['days'][string] => days[dayOf(now)] ?? NOTHING;

/** Books a call before it is made, so that a crash cannot spend twice. False if it would pass today's cap. */
export function book({ store, settings, now }: Context, tokens: number, capped: boolean): Promise<boolean> {
  return store.transaction(async (tx) => {
    const spending = await spendingOf(tx);
    const today = spentOn(spending, now);
    if (capped && today.capped + tokens > settings.reader.dailyTokens) return false;
    spending.days[dayOf(now)] = {
      calls: today.calls + 1,
      tokens: today.tokens + tokens,
      capped: today.capped + (capped ? tokens : 0),
    };
    await tx.state.set('reader', {
      ...spending,
      days: Object.fromEntries(Object.entries(spending.days).slice(-KEPT_DAYS)),
    });
    return true;
  });
}

/** After a failure the reader waits, longer each time. */
export async function noteOutcome({ store, now }: Context, failure: string | null): Promise<void> {
  const spending = await spendingOf(store);
  const wait = Math.min(READER.longestBackoffMs, READER.backoffMs * 2 ** spending.failures);
  await store.state.set('reader', {
    ...spending,
    failures: failure ? spending.failures + 1 : 0,
    lastFailure: failure,
    retryAt: failure ? now + wait : 0,
  });
}

export interface Estimate {
  exchanges: number;
  calls: number;
  inputTokens: number;
  outputTokens: number;
}

/** What reading all stored history would take, erring high. */
export async function estimateReading(store: Store): Promise<Estimate> {
  const { exchanges, characters } = await store.turns.volume();
  const calls = Math.ceil(exchanges / READER.mostExchanges);
  const prose = Math.min(characters / 2.5, exchanges * (READER.promptTokens + READER.replyTokens));
  const inputTokens = Math.round(prose + calls * (tokensOf(INSTRUCTIONS) + READER.knownMemories * 45));
  return { exchanges, calls, inputTokens, outputTokens: exchanges * 30 };
}
