import { posix } from 'node:path';
import { type Context, modelFor } from '../context.ts';
import { says } from '../language/cues.ts';
import { type Linear, logit, probability } from '../learning/linear.ts';
import { isUnconfirmed, type Memory } from '../records.ts';
import { GATE } from '../tuning.ts';
import type { KeywordScorer } from './bm25.ts';
import { freshness } from './decay.ts';
import { byScore, type Found, isCurrent, type Ranked } from './found.ts';
import { isPlainMatch, needFeatures } from './gate.ts';
import { gather } from './gather.ts';
import { type Objection, objectionTo } from './objections.ts';
import type { Query } from './query.ts';
import { quoteFrom } from './quotes.ts';

export type Weighed = Ranked & {
  /** Its share of the ranker's belief. */
  share: number;
  objection?: Objection;
};

export interface Recalled {
  /** The gate's belief that the prompt needs memory. */
  need: number;
  /** Best first. */
  items: Weighed[];
}

/** The ranker's order, before age, confidence and links are counted. */
export function ranked(model: Linear, found: Found[]): Ranked[] {
  return found.map((item) => ({ ...item, score: logit(model, item) })).sort(byScore);
}

/** Per-prompt recall: gather, rank, ask whether this prompt needs memory at all, then which items earn a place. */
export async function recall(context: Context, project: string, query: Query, session?: string): Promise<Recalled> {
  const { found, stored, turnScorer } = await gather(context, project, query, session);
  const all = await withSuccessors(context, ranked(modelFor(context, 'rank'), found));
  const current = all.filter(isCurrent);
  const belief = probability(modelFor(context, 'need'), needFeatures(query, await query.vector, current, stored));
  const need =
    current.length && !says(query.text, 'pleasantry')
      ? Math.max(belief, current.slice(0, 3).some((item) => isPlainMatch(query, item)) ? GATE.need : 0)
      : 0;
  const needed = need >= GATE.need;
  const items = needed ? await adjusted(context, project, query, await withQuotes(context, all, turnScorer)) : all;

  const top = items.find(isCurrent)?.score ?? 0;
  const total = items.filter(isCurrent).reduce((sum, { score }) => sum + Math.exp(score - top), 0) || 1;
  return {
    need,
    items: items.map((item) => {
      const share = Math.exp(Math.min(0, item.score - top)) / total;
      return {
        ...item,
        share,
        objection: needed || !isCurrent(item) ? objectionTo(item, share, items, query) : 'not needed',
      };
    }),
  };
}

async function withQuotes({ store }: Context, items: Ranked[], scorer: KeywordScorer): Promise<Ranked[]> {
  const quoted: Ranked[] = [];
  for (const [place, item] of items.entries())
    quoted.push(
      item.turn && place < GATE.quotesAmong ? { ...item, quote: await quoteFrom(store, item.turn, scorer) } : item,
    );
  return quoted;
}

/** An update often lacks the words of what it replaced, so a replaced memory's score passes to the one that holds. */
async function withSuccessors({ store }: Context, items: Ranked[]): Promise<Ranked[]> {
  const byId = new Map(items.map((item) => [item.id, item]));
  for (const item of items) {
    let memory: Memory | undefined = item.memory;
    for (let hops = 0; memory?.status === 'superseded' && memory.superseded_by && hops < 20; hops++) {
      memory = byId.get(memory.superseded_by)?.memory ?? (await store.memories.get(memory.superseded_by));
    }
    if (!memory || memory === item.memory || memory.status !== 'active' || memory.project !== item.memory?.project)
      continue;
    if (item.score > (byId.get(memory.id)?.score ?? -Infinity))
      byId.set(memory.id, {
        id: memory.id,
        memory,
        vector: item.vector,
        values: { ...item.values, inherited: 1 },
        score: item.score,
      });
  }
  return [...byId.values()].sort(byScore);
}

/** Counts age, confidence and the files in hand, and lets the best memory bring those that it is linked to. */
async function adjusted(
  { store, settings }: Context,
  project: string,
  query: Query,
  items: Ranked[],
): Promise<Ranked[]> {
  const days = await store.projects.activeDays(project);
  const names = query.files.map((file) => posix.basename(file.replaceAll('\\', '/')));
  const best = items.find((item) => item.memory && isCurrent(item));
  const linked = new Set((await store.relations.linksOf(best ? [best.id] : [])).map(({ other }) => other));
  const absent = await store.memories.byIds([...linked].filter((id) => !items.some((item) => item.id === id)));
  const brought = absent
    .filter((memory) => memory.project === project)
    .map((memory): Ranked => ({ id: memory.id, memory, vector: undefined, values: {}, score: items.at(-1)!.score }));

  return [...items, ...brought]
    .map((item) => {
      const { memory } = item;
      const adjustments: Record<string, number> = !memory
        ? { worth: GATE.quoteBonus + GATE.quoteWorth * Math.log((item.quote?.worth ?? 0) + 0.01) }
        : {
            age: -GATE.coldPenalty * (1 - freshness(memory, days, settings)),
            unconfirmed: isUnconfirmed(memory) ? -GATE.unconfirmedPenalty : 0,
            fileInHand: names.some((name) => memory.content.includes(name)) ? GATE.fileBonus : 0,
            linked: linked.has(memory.id) ? Math.max(0, best!.score - item.score) * GATE.linkPull : 0,
          };
      return {
        ...item,
        values: { ...item.values, ...adjustments },
        score: Object.values(adjustments).reduce((sum, value) => sum + value, item.score),
      };
    })
    .sort(byScore);
}
