import { applyAnswer, markRead } from '../capture/reader/apply.ts';
import { nextBatch } from '../capture/reader/batch.ts';
import { ANSWER_SCHEMA, INSTRUCTIONS, parseAnswer, requestText } from '../capture/reader/request.ts';
import { book, noteOutcome, spendingOf } from '../capture/reader/spending.ts';
import { maskSecrets } from '../capture/redact/patterns.ts';
import { tokensOf } from '../language/size.ts';
import { type LlmChoice, llmFor } from '../models/llm.ts';
import { messageOf } from '../system/errors.ts';
import type { Runtime } from './runtime.ts';

/**
 * Has the reader read one batch. False if there was none, or it may not yet. `asked` is for history that the person
 * has asked to have read: it waits for no more to come, and stands outside the daily cap.
 */
export async function readStep(runtime: Runtime, choice: LlmChoice, asked: boolean): Promise<boolean> {
  if (!asked && runtime.now() < (await spendingOf(runtime.store)).retryAt) return false;
  const batch = await runtime.withModels('background', (context) => nextBatch(context, asked));
  if (!batch) return false;
  if (!batch.exchanges.length) {
    await markRead(runtime.plain(), batch);
    return true;
  }
  const input = requestText(batch);
  if (!(await book(runtime.plain(), tokensOf(INSTRUCTIONS + input), !asked))) return false;
  try {
    const llm = choice.llm === 'custom' ? runtime.llm! : await llmFor(choice);
    const answer = parseAnswer(
      await llm.complete({ system: INSTRUCTIONS, input, schema: ANSWER_SCHEMA }),
      batch.exchanges.length,
    );
    await runtime.inTurn(() => runtime.withModels('background', (context) => applyAnswer(context, batch, answer)));
  } catch (error) {
    await noteOutcome(runtime.plain(), maskSecrets(messageOf(error)));
    throw error;
  }
  await noteOutcome(runtime.plain(), null);
  return true;
}
