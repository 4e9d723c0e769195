import { randomUUID } from 'node:crypto';
import { type Language, languageOf } from '../../src/language/fold.ts';
import { sentencesOf } from '../../src/language/sentences.ts';
import { trainingProjects } from '../../src/learning/training-set.ts';
import { normalised } from '../../src/models/vectors.ts';
import type { Message } from '../setting.ts';

type Pools = Record<'user' | 'assistant' | 'prompt' | 'lasting', string[]>;

const DIMENSIONS = 384;
const NAMES = 200_000;

function poolsOf(language: Language): Pools {
  const projects = trainingProjects().filter(({ prompts }) => languageOf(prompts[0]!.prompt) === language);
  const talk = projects.flatMap((project) => project.talk);
  const sentences = (texts: string[]): string[] => texts.flatMap((text) => sentencesOf(text).map((one) => one.text));
  return {
    user: sentences(talk.map(({ exchange }) => exchange.prompt)),
    assistant: sentences(talk.map(({ exchange }) => exchange.reply)),
    prompt: projects.flatMap(({ prompts }) => prompts.map(({ prompt }) => prompt)),
    lasting: talk.flatMap(({ marked }) => [...marked.person, ...marked.claude]),
  };
}

/** Seeded text, half English and half Chinese: the training conversations' sentences in new combinations. */
export class Generator {
  readonly #pools = [poolsOf('en'), poolsOf('zh')];
  #state = 1;

  #random(): number {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return this.#state / 2_147_483_647;
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.#random() * items.length)]!;
  }

  /** A few names are common and most are rare, so that the vocabulary grows with the store as a real one does. */
  #name(): string {
    return `unit${Math.floor(NAMES ** this.#random()).toString(36)}`;
  }

  /** The name makes it new, so that no cached vector answers for it. */
  prompt(): string {
    return `${this.pick(this.pick(this.#pools).prompt)} ${this.#name()}`;
  }

  statement(): string {
    return `${this.#name()}: ${this.pick(this.pick(this.#pools).lasting)}`;
  }

  /** Prompts and replies by turns, a second apart, in one language. */
  session(turns: number, start: number): Message[] {
    const pools = this.pick(this.#pools);
    return Array.from({ length: turns }, (_, i) => {
      const role = i % 2 ? 'assistant' : 'user';
      const length = this.pick(role === 'user' ? [1, 1, 2, 3] : [1, 2, 3, 6]);
      const sentences = Array.from({ length }, () => this.pick(pools[role]));
      return { id: randomUUID(), role, text: [...sentences, this.#name()].join(' '), at: start + i * 1000 };
    });
  }

  /** A scan takes as long whatever the vectors hold. */
  vector(): Float32Array {
    const vector = new Float32Array(DIMENSIONS);
    for (let i = 0; i < DIMENSIONS; i++) vector[i] = this.#random() - 0.5;
    return normalised(vector);
  }
}
