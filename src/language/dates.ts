import { casual } from 'chrono-node/en';
import { foldChinese } from './fold.ts';

/** From `start` up to but not including `end`, in local time. */
export type Period = [start: number, end: number];

type Unit = 'day' | 'week' | 'month' | 'year';

const UNITS: Record<string, Unit> = {
  天: 'day',
  日: 'day',
  周: 'week',
  星期: 'week',
  礼拜: 'week',
  月: 'month',
  年: 'year',
  day: 'day',
  week: 'week',
  month: 'month',
  year: 'year',
};
const STEPS: Record<string, number> = {
  上上: -2,
  大前: -3,
  前: -2,
  上: -1,
  去: -1,
  昨: -1,
  这: 0,
  本: 0,
  今: 0,
  last: -1,
  previous: -1,
  this: 0,
};
const COUNT_WORDS = ['a', 'one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten'];
const READ_CHARACTERS = 500;
const NUMBER = '\\d{1,3}|[一二两三四五六七八九十几]{1,3}';
const UNIT = '天|周|星期|礼拜|月|年';
const MONTHS = 'january|february|march|april|may|june|july|august|september|october|november|december';
const MAY_HOLD_DATE = new RegExp(
  `[月天日周年晚季]|星期|礼拜|\\d{4}|\\d/\\d|\\b(?:${MONTHS}|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\\.? \\d+|\\w*days?|weeks?|months?|years?|night)\\b`,
  'i',
);
/** Days of the month that 上旬, 中旬, 下旬 and their kin stand for. */
const MONTH_PARTS: Record<string, [number, number]> = {
  初: [1, 10],
  上旬: [1, 10],
  中旬: [11, 20],
  中: [11, 20],
  下旬: [21, 31],
  底: [21, 31],
  末: [21, 31],
};

function numberOf(text: string): number {
  if (/^\d/.test(text)) return Number(text);
  if (/^[a-z]/i.test(text)) return Math.max(1, COUNT_WORDS.indexOf(text.toLowerCase()));
  const digit = (character: string): number =>
    ({ 两: 2, 几: 3 })[character] ?? '一二三四五六七八九'.indexOf(character) + 1;
  const [tens, ones] = text.split('十');
  return ones === undefined ? digit(text[0]!) : (tens ? digit(tens) : 1) * 10 + (ones ? digit(ones) : 0);
}

const at = (year: number, month: number, day: number): number => +new Date(year, month - 1, day);

/** The calendar day, week (from Monday), month or year that is `steps` from the one that holds `now`. */
function calendar(now: Date, unit: Unit, steps: number): Period {
  const [year, month, day] = [now.getFullYear(), now.getMonth() + 1, now.getDate()];
  const monday = day - ((now.getDay() + 6) % 7);
  const start = (n: number): number =>
    ({
      day: at(year, month, day + n),
      week: at(year, month, monday + 7 * n),
      month: at(year, month + n, 1),
      year: at(year + n, 1, 1),
    })[unit];
  return [start(steps), start(steps + 1)];
}

/**
 * The periods that a text names, in Chinese or English, and the rest of the text. A date without a year stands for that date in each of
 * `years`, since people leave out the year of whatever they are talking about.
 */
export function datesIn(original: string, nowMs: number, years: number[]): { periods: Period[]; rest: string } {
  if (!MAY_HOLD_DATE.test(original)) return { periods: [], rest: original };
  const now = new Date(nowMs);
  const periods: Period[] = [];
  let text = foldChinese(original.slice(0, READ_CHARACTERS));
  function take(pattern: string, read: (...groups: string[]) => Period[]): void {
    text = text.replace(new RegExp(pattern, 'gi'), (...match: string[]) => {
      periods.push(...read(...match.slice(1)));
      return ' ';
    });
  }
  const ago = (count: string, unit: string): Period => calendar(now, UNITS[unit.toLowerCase()]!, -numberOf(count));
  const lately = (count: string, unit: string): Period[] => {
    const days = numberOf(count) * { day: 1, week: 7, month: 30, year: 365 }[UNITS[unit.toLowerCase()]!];
    return [[calendar(now, 'day', -days)[0], calendar(now, 'day', 0)[1]]];
  };

  let named: number[] | undefined;
  const yearsOf = (year: string | undefined): number[] => {
    if (year) named = [/^\d/.test(year) ? Number(year) : now.getFullYear() + STEPS[year]!];
    return named ?? years;
  };
  const date = `(?:(\\d{4}|去|今|前)年 ?)?(?<![个\\d])(${NUMBER}) ?月份?(?: ?(${NUMBER}) ?[日号]|(初|上旬|中旬|下旬|底|末|中(?=[，,的])))?`;
  const until = `(?:[至到~—-](?:\\d{4}年)?(?:(${NUMBER})月份?)?(?:(${NUMBER})[日号]|(初|上旬|中旬|下旬|底|末))?)?`;
  take(date + until, (year, month, day, part, lastMonth, lastDay, lastPart) => {
    const [first, last] = [numberOf(month!), numberOf(lastMonth ?? month!)];
    const days = (exact?: string, rough?: string): [number, number] =>
      exact ? [numberOf(exact), numberOf(exact)] : (MONTH_PARTS[rough!] ?? [1, 31]);
    const end = (lastMonth || lastDay || lastPart ? days(lastDay, lastPart) : days(day, part))[1];
    if (first > 12 || last > 12) return [];
    return yearsOf(year).map((y): Period => {
      const endYear = y + Number(last < first);
      return [at(y, first, days(day, part)[0]), Math.min(at(endYear, last, end + 1), at(endYear, last + 1, 1))];
    });
  });
  take('(?:(\\d{4}|去|今|前)年)?([上下])半年', (year, half) =>
    yearsOf(year).map((y) => (half === '上' ? [at(y, 1, 1), at(y, 7, 1)] : [at(y, 7, 1), at(y + 1, 1, 1)])),
  );
  take('(?:(\\d{4}|去|今|前)年)?第?([一二三四1-4])季度', (year, quarter) =>
    yearsOf(year).map((y) => [at(y, numberOf(quarter!) * 3 - 2, 1), at(y, numberOf(quarter!) * 3 + 1, 1)]),
  );
  take(`(?:最近|过去|近|这)的?(${NUMBER})个?(${UNIT})`, lately as never);
  take(`(${NUMBER})个?(${UNIT})[之以]?前`, (count, unit) => [ago(count!, unit!)]);
  take('(上上|上|这|本)个?(?:周|星期|礼拜)([一二三四五六日天])(?![次下些起个])', (step, weekday) => {
    const monday = new Date(calendar(now, 'week', STEPS[step!]!)[0]);
    return [calendar(monday, 'day', Math.min(6, '一二三四五六日天'.indexOf(weekday!)))];
  });
  take('(上上|(?<![线早晚马加])上|这|本)个?(周|星期|礼拜|月)', (step, unit) => [
    calendar(now, UNITS[unit!]!, STEPS[step!]!),
  ]);
  take('(大前|(?<![之以提目当])前|昨|今)(?:天|日|晚)', (step) => [calendar(now, 'day', STEPS[step!]!)]);
  take('(去|今|(?<![之以])前)年', (step) => [calendar(now, 'year', STEPS[step!]!)]);

  const count = `\\d{1,3}|${COUNT_WORDS.join('|')}`;
  take(`\\b(?:last|past) (${count}) (day|week|month|year)s\\b`, lately as never);
  take(`\\b(${count}) (day|week|month|year)s? ago\\b`, (n, unit) => [ago(n!, unit!)]);
  take('\\b(last|previous|this) (week|month|year)\\b(?! of)', (step, unit) => [
    calendar(now, UNITS[unit!.toLowerCase()]!, STEPS[step!.toLowerCase()]!),
  ]);
  for (const { start, end, text: words } of /[a-z]{3}|\d[-/]\d/i.test(text) ? casual.parse(text, now) : []) {
    const first = start.date();
    const dated = start.isCertain('month');
    if (
      (!dated && !start.isCertain('weekday')) ||
      /^(?:now|for |in \d|within|a |the (?:day|week|month|year)|[\d.]+$)|^(?:may|march|sat|sun|mar)$/.test(words)
    )
      continue;
    text = text.replace(words, ' ');
    const unit = dated && !start.isCertain('day') ? 'month' : 'day';
    const inYear = (date: Date, year: number): Date =>
      new Date(year + date.getFullYear() - first.getFullYear(), date.getMonth(), date.getDate());
    if (!dated && +first > nowMs) periods.push(calendar(first, 'day', -7));
    else
      for (const year of dated && !start.isCertain('year') ? years : [first.getFullYear()])
        periods.push([
          calendar(inYear(first, year), unit, 0)[0],
          calendar(inYear(end?.date() ?? first, year), unit, 0)[1],
        ]);
  }
  if (!periods.length)
    take('(?:\\b(?:in|during) |(?=\\d{4}年))((?:19|20)\\d\\d)\\b', (year) => [
      [at(Number(year), 1, 1), at(Number(year) + 1, 1, 1)],
    ]);
  return { periods, rest: periods.length ? text + original.slice(READ_CHARACTERS) : original };
}

export const periodsIn = (text: string, now: number, years: number[]): Period[] => datesIn(text, now, years).periods;
