import type { Context } from '../../context.ts';
import { says } from '../../language/cues.ts';
import { coverage, termsOf } from '../../language/terms.ts';
import { CONFIDENCE, isUnconfirmed, type Memory } from '../../records.ts';
import { looksLikeError, tellingLines } from '../error-digest.ts';
import type { Exchange } from '../exchange.ts';
import { withdraw } from '../reconcile/history.ts';

/** The share of an error's words that must come back for it to be the same error. */
const SAME_ERROR = 0.8;

function failedAgain(previous: Exchange, next: Exchange): boolean {
  if (says(next.prompt.slice(0, 300), 'stillBroken')) return true;
  if (!looksLikeError(previous.output) || !looksLikeError(next.output)) return false;
  const [before, after] = [previous, next].map(({ output }) => termsOf(tellingLines(output).join('\n')));
  return coverage(before!, new Set(after)) >= SAME_ERROR;
}

/**
 * What the next prompt says about the memories that the exchange before it gave rise to: "undo that" withdraws
 * them, "still broken" withdraws a diagnosis, and moving on confirms one.
 */
export async function applyHindsight(
  context: Context,
  made: Memory[],
  previous: Exchange,
  next: Exchange,
): Promise<void> {
  const session = next.turns[0]!.session;
  for (const memory of made.filter(({ status }) => status === 'active')) {
    const isDiagnosis = memory.type === 'pitfall' && memory.origin !== 'manual';
    if (says(next.prompt, 'undo') || (isDiagnosis && failedAgain(previous, next)))
      await withdraw(context, memory, session);
    else if (isDiagnosis && isUnconfirmed(memory) && !says(memory.content, 'hedge')) {
      await context.store.memories.update(memory, { confidence: CONFIDENCE.medium });
    }
  }
}
