// The person's slash commands. They are carried out here, so none depends on what a model makes of it.
import { labelled } from '../../capture/spans.ts';
import { block } from '../../inject/block.ts';
import { languageOf } from '../../language/fold.ts';
import { clip } from '../../language/size.ts';
import type { Session } from '../../records.ts';
import { explainIssues } from '../../settings.ts';
import { StetError } from '../../system/errors.ts';
import type { Call } from '../call.ts';
import { storesNothing } from '../caller.ts';
import { search } from '../operations/finding.ts';
import { forget, remember } from '../operations/writing.ts';
import { MEMORY_SCHEMAS } from '../schemas/memories.ts';
import type { EventResult, Order, SessionEvent } from '../schemas/sessions.ts';
import { erasedLine, named, rememberedLines, resultLine } from '../wording.ts';
import { until } from './deadline.ts';
import { isPaused, pause, resume } from './pause.ts';

type Action = (call: Call, words: string, session: Session, input: SessionEvent) => Promise<EventResult>;

const RESULTS = { recall: 8, forget: 5 };
/** Of each result, so that all of them stay within what a client takes from one hook. */
const RESULT_TOKENS = 160;
/** As Stet shows an id. A shorter one could be a word or a number that the person wants looked for. */
const ID = /^(?:#\S+|[0-9a-f]{8}[0-9a-f-]*)$/i;

function checked<T>({ data, error }: { data?: T; error?: Parameters<typeof explainIssues>[0] }): T {
  if (error) throw new StetError('invalid', `${explainIssues(error)}.`);
  return data!;
}

async function found(call: Call, query: string, limit: number, source: 'all' | 'memories'): Promise<string[]> {
  const { results } = await search(call, checked(MEMORY_SCHEMAS.search.safeParse({ query, limit, source })));
  return results.map((result) => resultLine({ ...result, content: clip(result.content, RESULT_TOKENS) }));
}

/** An asker that hears nothing in time does the work again itself, so a slow write answers before it is done. */
async function answeredInTime(
  { runtime, background }: Call,
  { deadline, order }: SessionEvent,
  work: Promise<string>,
): Promise<EventResult> {
  const notice = await until(work, deadline);
  if (notice) return { notice };
  background.aside(`${order} at ${runtime.now()}`, async () => void (await work));
  return { notice: 'Stet is still at it. `stet list` will show the result, and `stet doctor` any fault.' };
}

const ACTIONS: Record<Order, Action> = {
  async remember(call, content, session, input) {
    const { store } = call.runtime;
    if (!content) return { notice: 'Say what to remember: /stet:remember Prices are stored in cents' };
    if (await isPaused(store, session.id))
      return { notice: 'Nothing was saved: Stet is paused in this session. /stet:resume ends that.' };
    // Outside the session, or the judge would take the next stored exchange for its evidence.
    const direct = {
      ...call,
      caller: { ...call.caller, session: session.mode === 'excluded' ? session.id : undefined },
    };
    const saving = remember(direct, checked(MEMORY_SCHEMAS.remember.safeParse({ content })));
    return answeredInTime(call, input, saving.then(rememberedLines));
  },

  async recall(call, query) {
    if (!query) return { notice: 'Say what to look for: /stet:recall how we deploy' };
    // The results go to the model, whose repeating them must count as an echo.
    const lines = await found({ ...call, caller: { ...call.caller, isModel: true } }, query, RESULTS.recall, 'all');
    return lines.length
      ? { context: block(lines, languageOf(query)), notice: `Stet: found ${lines.length}` }
      : { notice: 'Nothing found.' };
  },

  async forget(call, words, _session, input) {
    if (!words) return { notice: 'Give a memory’s id, or words to find it by: /stet:forget staging port' };
    if (ID.test(words)) {
      const target = checked(MEMORY_SCHEMAS.forget.safeParse({ id: words }));
      const erasing = forget(call, target).then(
        (erased) => `${erasedLine(erased)}\n${named({ id: target.id!, content: clip(erased.subject, RESULT_TOKENS) })}`,
      );
      return answeredInTime(call, input, erasing);
    }
    const lines = await found(call, words, RESULTS.forget, 'memories');
    return {
      notice: lines.length
        ? ['Nothing is erased yet. To erase one of these for good: /stet:forget #ID', ...lines].join('\n')
        : 'Nothing was erased: no memory matches.',
    };
  },

  async pause(call, _words, { id }, { transcript }) {
    await pause(call, id, transcript);
    return {
      notice: (await isPaused(call.runtime.store, id))
        ? 'Stet is paused: this session stores and recalls nothing until /stet:resume. A new session, as after /clear, is not paused.'
        : 'This session already stores nothing, by STET_MODE.',
    };
  },

  async resume(call, _words, { id, mode }, { transcript }) {
    if (mode !== 'excluded') return { notice: 'Stet is on in this session.' };
    if (storesNothing(call.caller) || !(await isPaused(call.runtime.store, id)))
      return { notice: 'This session stores nothing, by STET_MODE, and stays so. Start a new one without it.' };
    await resume(call, id, transcript);
    return { notice: 'Stet is on again. What was said during the pause stays out.' };
  },
};

export async function carryOut(call: Call, session: Session, input: SessionEvent): Promise<EventResult> {
  const { order, prompt = '', deadline = Infinity } = input;
  if (!order) throw new StetError('invalid', 'The event names no order.');
  // Its asker has given up and done it without the worker.
  if (Date.now() > deadline) return {};
  if (call.caller.mode === 'off') return { notice: 'Stet is off in this session, by STET_MODE.' };
  try {
    return await ACTIONS[order](call, labelled(prompt, 'user').content.trim(), session, input);
  } catch (error) {
    if (error instanceof StetError) return { notice: error.message };
    throw error;
  }
}
