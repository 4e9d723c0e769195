import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { periodsIn } from './dates.ts';
import { dayOf } from './day.ts';

/** A Wednesday. */
const NOW = +new Date(2027, 2, 17, 15);
const days = (text) =>
  periodsIn(text, NOW, [2026])
    .map(([start, end]) => `${dayOf(start)} ${dayOf(end - 1)}`)
    .join(', ');

test.each([
  [['yesterday', '昨天'], '2027-03-16 2027-03-16'],
  [['last week', '上周', '上個星期'], '2027-03-08 2027-03-14'],
  [['two weeks ago', '两周前'], '2027-03-01 2027-03-07'],
  [['last Friday', '上周五'], '2027-03-12 2027-03-12'],
  [['last month', '上个月'], '2027-02-01 2027-02-28'],
  [['the last 7 days', '最近7天'], '2027-03-10 2027-03-17'],
  [['last year', '去年', 'in 2026', '2026年'], '2026-01-01 2026-12-31'],
  [['on 8 May 2025', '2025年5月8日', '2025-05-08'], '2025-05-08 2025-05-08'],
  [['in October', '十月份', '去年10月'], '2026-10-01 2026-10-31'],
  [['11月下旬', '11月底'], '2026-11-21 2026-11-30'],
  [['June 3 to June 9', '6月3日至9日'], '2026-06-03 2026-06-09'],
  [['it may fail on port 2024', 'wait 5 days', '三个月的试用期', '线上周报'], ''],
])('%j', (texts, period) => {
  for (const text of texts) expect(days(`${text} ok`), text).toBe(period);
});

test('any text gives real times', () => {
  const text = fc.string({ unit: fc.constantFrom(...'年月日周天前上个十两几至底0139 ', 'last ', 'May ', 'ago') });
  fc.assert(
    fc.property(text, (one) => periodsIn(one, NOW, [2026]).flat().every(Number.isFinite)),
    { numRuns: 1000 },
  );
});
