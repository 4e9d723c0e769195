import type { Evidence, Turn } from '../records.ts';
import { proseOf } from './spans.ts';

/** A prompt with all that answered it. */
export interface Exchange {
  turns: Turn[];
  /** The person's own words. */
  prompt: string;
  /** Claude's own words. */
  reply: string;
  /** Failed commands, and logs or code that the person pasted. They may be searched, but never become a memory. */
  output: string;
  failed: boolean;
}

export function exchangeOf(turns: Turn[]): Exchange {
  const by = (role: Turn['role']): Turn[] => turns.filter((turn) => turn.role === role);
  const pasted = by('user').flatMap(({ content, spans }) => spans.map(([start, end]) => content.slice(start, end)));
  return {
    turns,
    prompt: by('user').map(proseOf).join('\n'),
    reply: by('assistant').map(proseOf).join('\n'),
    output: [...by('error').map(({ content }) => content), ...pasted].join('\n'),
    failed: by('error').length > 0,
  };
}

/** `turns` are of one session, in order. */
export function exchangesOf(turns: Turn[]): Exchange[] {
  return [...Map.groupBy(turns, (turn) => turn.exchange).values()].map(exchangeOf);
}

export function evidenceOf({ id, session, exchange, at }: Turn, echo = false): Evidence {
  return { turn: id, session, exchange, at, echo };
}

export const placeKey = ({ session, exchange }: Pick<Evidence, 'session' | 'exchange'>): string =>
  `${session} ${exchange}`;
