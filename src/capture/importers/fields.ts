// Values as people and other tools write them. What could be read two ways is refused.
import { z } from 'zod';
import { LIMITS } from '../../limits.ts';
import { CONFIDENCE, MEMORY_TYPES, type MemoryType } from '../../records.ts';

const TYPE_WORDS: Record<MemoryType, RegExp> = {
  fact: /^(?:facts?|事[实實])$/i,
  decision: /^(?:decisions?|[决決][策定])$/i,
  pitfall: /^(?:pitfalls?|gotchas?|踩?坑)$/i,
  preference: /^(?:preferences?|偏好)$/i,
};
const YEAR_FIRST = /^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ] ?(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?(.*))?$/i;
const Iso = z.iso.datetime({ offset: true, local: true });

export const typeNamed = (word: string): MemoryType | undefined =>
  MEMORY_TYPES.find((type) => TYPE_WORDS[type].test(word.trim()));

/** A time with no zone is local. A number is seconds or milliseconds since the epoch, told apart by its size. */
function timeOf(text: string): number | undefined {
  if (/^\d{9,10}(?:\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (/^\d{12,13}(?:\.\d+)?$/.test(text)) return Math.round(Number(text));
  const [, year, month = '', day = '', hour = '0', minutes = ':00', zone = ''] = YEAR_FIRST.exec(text) ?? [];
  const offset = zone
    .replace(/^(?:z|utc|gmt)$/i, 'Z')
    .replace(/^([+-]\d\d):?(\d\d)?$/, (_, h, m) => `${h}:${m ?? '00'}`);
  const time = `${hour.padStart(2, '0')}${minutes.padEnd(6, ':00')}`;
  const iso = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}T${time}${offset}`;
  return Iso.safeParse(iso).success ? Date.parse(iso) : undefined;
}

function confidenceOf(text: string): number | undefined {
  if (Object.hasOwn(CONFIDENCE, text)) return CONFIDENCE[text as keyof typeof CONFIDENCE];
  const [, digits, percent] = /^(\d*\.?\d+(?:e-?\d+)?) ?(%)?$/.exec(text) ?? [];
  const value = Number(digits) / (percent ? 100 : 1);
  return value <= 1 ? value : undefined;
}

function spelled<T>(read: (text: string) => T | undefined, fix: string) {
  return z.union([z.string(), z.number(), z.boolean()], fix).transform((value, context): T => {
    const result = read(String(value).trim().toLowerCase());
    if (result === undefined) context.addIssue(`${fix}${String(value).length > 40 ? '' : `, not "${value}"`}`);
    return result!;
  });
}

export const key = z.string().min(1).max(200);
export const date = spelled(timeOf, 'write a date as 2027-01-31 or 2027-01-31T09:30:00Z');
export const type = spelled(typeNamed, `write one of ${MEMORY_TYPES.join(', ')}`);
export const confidence = spelled(confidenceOf, 'write a number from 0 to 1, or high, medium or low');
export const flag = spelled(
  (text) => (/^(?:true|yes|1)$/.test(text) ? true : /^(?:false|no|0)$/.test(text) ? false : undefined),
  'write true or false',
);
export const tags = z
  .union([z.string().transform((text) => text.split(/[,;，；、]/)), z.array(z.union([z.string(), z.number()]))])
  .transform((list) => [...new Set(list.map((tag) => String(tag).trim()).filter(Boolean))])
  .pipe(z.array(z.string().max(LIMITS.tagCharacters)).max(LIMITS.tags));

/** An object's fields by names that ignore letter case and punctuation, less those left empty. */
export function plainFields(object: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(object)
      .filter(([, value]) => value !== null && (typeof value !== 'string' || value.trim()))
      .map(([name, value]) => [name.toLowerCase().replace(/[\s_-]/g, ''), value]),
  );
}
