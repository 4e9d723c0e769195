import { says } from '../../language/cues.ts';
import { entitiesIn, numbersIn } from '../../language/entities.ts';
import { coverage, termsOf } from '../../language/terms.ts';
import type { Memory } from '../../records.ts';
import type { Store } from '../../store/store.ts';
import { JUDGE } from '../../tuning.ts';

export interface Given {
  memory: Memory;
  at: number;
}

/** The memories that a session has been given, by any route. */
export async function givenTo(store: Store, session: string): Promise<Given[]> {
  const given: Given[] = [];
  for (const [item, rows] of Map.groupBy(await store.injections.everGiven(session), (row) => row.item)) {
    const [memory] = await store.memories.byIdPrefix(item);
    if (memory) given.push({ memory, at: Math.min(...rows.map(({ at }) => at)) });
  }
  return given;
}

/** Whether `text` says again what a memory says, in its words or by its names and numbers. */
export function echoes(text: string, { content }: Memory): boolean {
  const shared = coverage(termsOf(content), new Set(termsOf(text)));
  const values = [...entitiesIn(content), ...numbersIn(content).filter((number) => number.length > 2)];
  return shared >= JUDGE.echo || (shared >= JUDGE.echo / 3 && values.some((value) => text.includes(value)));
}

/** An echo that brings no name or number of its own, and so cannot be a correction. */
export function isOnlyEcho(text: string, memory: Memory): boolean {
  const known = new Set(termsOf(memory.content));
  const addsValue = [...entitiesIn(text), ...numbersIn(text)].some((value) => !memory.content.includes(value));
  const turnsRound = says(text, 'change') || says(text, 'negation') !== says(memory.content, 'negation');
  return echoes(text, memory) && !addsValue && !turnsRound && termsOf(text).every((term) => known.has(term));
}
