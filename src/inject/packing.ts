import { goneFrom } from '../capture/anchors.ts';
import type { Language } from '../language/fold.ts';
import { tokensOf } from '../language/size.ts';
import { type InjectedItem, type Injection, type Memory, shortId } from '../records.ts';
import { block } from './block.ts';
import { memoryLine } from './render.ts';

/** Who is being given something. */
export interface Audience {
  project: string;
  /** Where the repository is, to see whether what a memory names is still there. */
  root: string | null;
  session: string | undefined;
  /** The short ids that this context holds already. */
  given: Set<string>;
}

/** Text for the model, with the record of how it was chosen. */
export interface Packet extends Pick<Injection, 'moment' | 'need' | 'items' | 'tokens'> {
  text: string;
}

export interface Offer extends Omit<InjectedItem, 'given' | 'scores'> {
  line: string;
  scores?: Record<string, number>;
}

/** Fills a block within a budget, never with what the context holds already, and notes why anything was left out. */
export class Packing {
  readonly #audience: Audience;
  readonly #budget: { tokens: number; items: number };
  readonly #preface: string[];
  readonly #language: Language;
  readonly #lines: string[] = [];
  readonly #items: InjectedItem[] = [];
  #spent: number;

  constructor(
    audience: Audience,
    budget: { tokens: number; items: number },
    language: Language,
    preface: string[] = [],
  ) {
    this.#audience = audience;
    this.#budget = budget;
    this.#language = language;
    this.#preface = preface;
    this.#spent = tokensOf(block([''], language, preface));
  }

  /** Adds the item if the block then stays within `tokens`. */
  offer({ line, scores = {}, ...item }: Offer, tokens: number = this.#budget.tokens): boolean {
    const cost = tokensOf(line) + 1;
    if (this.#items.some(({ id, given }) => given && id === item.id)) return false;
    const held = this.#audience.given.has(shortId(item.id));
    const fits = this.#lines.length < this.#budget.items && this.#spent + cost <= Math.min(tokens, this.#budget.tokens);
    this.#items.push({
      ...item,
      scores,
      given: fits && !held,
      reason: held ? 'given before' : fits ? item.reason : 'over budget',
    });
    if (held || !fits) return false;
    this.#spent += cost;
    this.#lines.push(line);
    return true;
  }

  offerMemory(
    memory: Memory,
    reason: string,
    { tokens, scores, doubted }: { tokens?: number; scores?: Record<string, number>; doubted?: boolean } = {},
  ): boolean {
    const { root } = this.#audience;
    const line = memoryLine(memory, { gone: root ? goneFrom(root, memory) : memory.outdated, doubted });
    return this.offer({ id: memory.id, kind: 'memory', reason, line, scores }, tokens);
  }

  withhold(item: Omit<InjectedItem, 'given'>): void {
    this.#items.push({ ...item, given: false });
  }

  packet(moment: Packet['moment'], need: number | null = null): Packet {
    const text = this.#lines.length || this.#preface.length ? block(this.#lines, this.#language, this.#preface) : '';
    return { moment, need, text, items: this.#items, tokens: tokensOf(text) };
  }
}
