// The caller's history lacks the blocks that were added to it. Prompt caching needs each to be sent again, unchanged
// and in its place, so they are kept here: in memory only, since text on disk would outlive forgetting.
import { hash } from 'node:crypto';
import { type Content, spokenIn } from '../engine/spoken.ts';
import type { Recollection } from '../engine/views.ts';

export interface Message {
  role: string;
  content: Content;
}

export interface Addition extends Recollection {
  /** The index of the message that it ends. */
  at: number;
}

export interface Conversation {
  session: string;
  additions: Addition[];
  /** The ids of what was added to messages that the API keeps in a thread, and that are not sent again. */
  inThread: string[];
}

const KEPT_PROMPTS = 20_000;

/** A key for the conversation as it stood before its first message, and after each. Moving `cache_control` changes none. */
export function keysOf(origin: unknown[], messages: Message[]): string[] {
  const keys = [hash('sha256', JSON.stringify(origin))];
  for (const { role, content } of messages) keys.push(hash('sha256', `${keys.at(-1)} ${role} ${spokenIn(content)}`));
  return keys;
}

/** Each addition goes last in its message, so that it is behind any of the caller's own cache breakpoints there. */
export function withAdditions(messages: Message[], additions: Addition[]): Message[] {
  const texts = new Map(additions.map(({ at, text }) => [at, text]));
  return messages.map((message, at) => {
    const text = texts.get(at);
    if (!text) return message;
    const own = typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;
    return { ...message, content: [...own, { type: 'text', text }] };
  });
}

export class Conversations {
  readonly #byKey = new Map<string, Conversation>();

  /** The conversation as it stood at the last of these keys that is known. */
  find(keys: string[]): Conversation | undefined {
    return this.#byKey.get(keys.findLast((key) => this.#byKey.has(key)) ?? '');
  }

  keep(key: string, conversation: Conversation): void {
    this.#byKey.delete(key);
    this.#byKey.set(key, conversation);
    if (this.#byKey.size > KEPT_PROMPTS) this.#byKey.delete(this.#byKey.keys().next().value!);
  }
}
