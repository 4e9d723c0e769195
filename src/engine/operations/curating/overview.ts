import { spendingOf } from '../../../capture/reader/spending.ts';
import { dayOf } from '../../../language/day.ts';
import { MEMORY_TYPES, type MemoryType, STATUSES, type Status } from '../../../records.ts';
import { injectedSince, savedSince, tallies } from '../../../store/figures.ts';
import type { Call } from '../../call.ts';
import type { Checked } from '../../schemas.ts';
import { scopeOf } from './scope.ts';

export interface DayFigures {
  day: string;
  /** Memories of any status that had been saved by the end of the day. */
  memories: number;
  prompts: number;
  /** The prompts that were given something. */
  answered: number;
  injected: number;
  /** The reader's input tokens, which are not kept by project. */
  spent: number;
}

export interface Overview {
  statuses: Record<Status, number>;
  /** Of the active memories. */
  types: Record<MemoryType, number>;
  days: DayFigures[];
}

const sum = <Field extends string>(rows: Record<Field, number>[] | undefined, field: Field): number =>
  rows?.reduce((total, row) => total + row[field], 0) ?? 0;
const byDay = <Row extends { at: number }>(rows: Row[]): Map<string, Row[]> => Map.groupBy(rows, ({ at }) => dayOf(at));

export async function overview(call: Call, { all, days }: Checked<'overview'>): Promise<Overview> {
  const { store, now } = call.runtime;
  const projects = await scopeOf(call, all);
  const today = new Date(now());
  const starts = Array.from({ length: days }, (_, i) =>
    new Date(today.getFullYear(), today.getMonth(), today.getDate() - days + 1 + i).getTime(),
  );
  const counts = await tallies(store.access, projects);
  const saved = await savedSince(store.access, projects, starts[0]!);
  const [savedOn, injectedOn] = [byDay(saved), byDay(await injectedSince(store.access, projects, starts[0]!))];
  const spending = await spendingOf(store);
  const active = counts.filter(({ status }) => status === 'active');
  const tally = <Key extends string>(keys: readonly Key[], rows: typeof counts, field: 'status' | 'type') =>
    Object.fromEntries(
      keys.map((key) => [
        key,
        sum(
          rows.filter((row) => row[field] === key),
          'count',
        ),
      ]),
    ) as Record<Key, number>;

  let memories = sum(counts, 'count') - sum(saved, 'count');
  return {
    statuses: tally(STATUSES, counts, 'status'),
    types: tally(MEMORY_TYPES, active, 'type'),
    days: starts.map(dayOf).map((day) => {
      memories += sum(savedOn.get(day), 'count');
      const log = injectedOn.get(day);
      return {
        day,
        memories,
        prompts: sum(log, 'prompts'),
        answered: sum(log, 'answered'),
        injected: sum(log, 'tokens'),
        spent: spending.days[day]?.tokens ?? 0,
      };
    }),
  };
}
