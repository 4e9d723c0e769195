import type { Context } from '../context.ts';
import { says } from '../language/cues.ts';
import { languageOf } from '../language/fold.ts';
import { coverage, termsOf } from '../language/terms.ts';
import { pitfallsFor } from '../recall/failure.ts';
import { SCALES } from '../recall/found.ts';
import { promptQuery, type Recent } from '../recall/query.ts';
import { recall, type Weighed } from '../recall/recall.ts';
import { recentThreads, type Thread } from '../recall/threads.ts';
import { GLOBAL, type InjectedItem, UNFILED } from '../records.ts';
import { BUDGET } from '../tuning.ts';
import { type Audience, type Packet, Packing } from './packing.ts';
import { quoteLine, threadLine } from './render.ts';

/** How many of the items that were weighed are kept in the log. */
const LOGGED = 12;
/** These get the whole budget; the rest only the usual share of it. */
const FIRST_CHOICES = 2;
const THREADS = 3;

const round = (value: number): number => Math.round(value * 100) / 100;

function scoresOf({ values, score, share, salience }: Weighed): Record<string, number> {
  const { keyword = 0, bestMeaning = 0, meaningBefore, age, unconfirmed, fileInHand, linked, inherited } = values;
  const extras = Object.entries({
    before: meaningBefore,
    salience,
    age,
    unconfirmed,
    fileInHand,
    linked,
    inherited,
  }).filter(([, value]) => round(value ?? 0));
  return Object.fromEntries(
    [['keyword', keyword], ['vector', bestMeaning / SCALES.cosine], ...extras, ['rank', score], ['share', share]].map(
      ([name, value]) => [name, round(value as number)],
    ),
  );
}

/** What a prompt is given. `text` is redacted. */
export async function forPrompt(context: Context, audience: Audience, text: string, recent?: Recent): Promise<Packet> {
  const project = audience.project === UNFILED ? GLOBAL : audience.project;
  if (says(text.slice(0, 300), 'resume')) {
    const packet = await forResuming(context, { ...audience, project }, text);
    if (packet.items.length) return packet;
  }
  const query = promptQuery(context, text, recent);
  const { need, items } = await recall(context, project, query, audience.session);
  const wanted = items.filter(({ objection }) => !objection);
  const conflicts = wanted.length
    ? await context.store.relations.conflicts({ others: wanted.map(({ id }) => id) })
    : [];
  const packing = new Packing(audience, BUDGET.prompt, query.language);

  for (const [place, item] of items.entries()) {
    const { id, memory, quote, objection } = item;
    const kind: InjectedItem['kind'] = memory ? 'memory' : 'turn';
    const scores = scoresOf(item);
    const tokens = wanted.indexOf(item) < FIRST_CHOICES ? BUDGET.prompt.tokens : BUDGET.usualPromptTokens;
    if (objection) {
      if (place < LOGGED) packing.withhold({ id, kind, reason: objection, scores });
    } else if (quote)
      packing.offer({ id, kind, reason: 'bears on the prompt', line: quoteLine(quote), scores }, tokens);
    else if (memory) {
      // Of two that may contradict each other, the later comes first, and the earlier never without it.
      const later = await context.store.memories.byIds(
        conflicts.filter(({ other }) => other === id).map((conflict) => conflict.memory),
      );
      for (const rival of later) packing.offerMemory(rival, 'may replace the next', { tokens: BUDGET.prompt.tokens });
      packing.offerMemory(memory, 'bears on the prompt', { tokens, scores, doubted: later.length > 0 });
    }
  }
  return packing.packet('prompt', round(need));
}

/** "Carry on from yesterday": that day's threads, or else the latest, the one that the prompt names first. */
async function forResuming({ store, now }: Context, audience: Audience, text: string): Promise<Packet> {
  const { periodsIn } = await import('../language/dates.ts');
  const periods = periodsIn(text, now, [new Date(now).getFullYear()]);
  const find = (within?: [number, number][]): Promise<Thread[]> =>
    recentThreads(store, audience.project, audience.session, 2 * THREADS, within);
  const dated = periods.length ? await find(periods) : [];
  const terms = termsOf(text);
  const fit = (thread: Thread): number => Math.floor(5 * coverage(terms, new Set(termsOf(threadLine(thread, 'full')))));
  const threads = (dated.length ? dated : await find())
    .sort((a, b) => fit(b) - fit(a))
    .slice(0, dated.length ? THREADS : 1);

  const packing = new Packing(audience, BUDGET.resume, languageOf(text));
  for (const [i, thread] of threads.entries()) {
    // The brief may have given the short form under the session's own id.
    const offer = {
      id: i === 0 ? `+${thread.session}` : thread.session,
      kind: 'session',
      reason: 'asked to carry on',
    } as const;
    if (i > 0 || !packing.offer({ ...offer, line: threadLine(thread, 'full') }))
      packing.offer({ ...offer, line: threadLine(thread, 'short') });
    if (i === 0) for (const memory of thread.agreed.slice(0, 5)) packing.offerMemory(memory, 'agreed in that session');
  }
  return packing.packet('resume');
}

/** What a failed command is given. `digest` is redacted. */
export async function forFailure(context: Context, audience: Audience, digest: string): Promise<Packet> {
  const matches = audience.project === UNFILED ? [] : await pitfallsFor(context, audience.project, digest);
  const packing = new Packing(audience, BUDGET.failure, languageOf(matches[0]?.memory.content ?? ''));
  for (const { memory, overlap, similarity } of matches) {
    packing.offerMemory(memory, 'matches the error', {
      scores: { keyword: round(overlap), vector: round(similarity) },
    });
  }
  return packing.packet('failure');
}
