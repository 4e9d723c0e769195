import { z } from 'zod';
import { LIMITS } from '../../limits.ts';
import { MEMORY_TYPES } from '../../records.ts';

export const id = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .transform((text) => text.replace(/^#/, ''));
export const name = z.string().trim().min(1).max(4096);
export const content = z
  .string()
  .trim()
  .min(1, 'there is nothing to remember')
  .max(LIMITS.memoryCharacters, `a memory may have ${LIMITS.memoryCharacters} characters at most`);
export const type = z.enum(MEMORY_TYPES);
export const tags = z.array(z.string().trim().min(1).max(LIMITS.tagCharacters)).max(LIMITS.tags);
export const text = z.string().max(LIMITS.requestBytes);

/** A day is taken in local time, from its start or, for the end of a range, to its end. */
export function moment(edge: 'start' | 'end') {
  return z
    .string()
    .refine(
      (value) =>
        z.iso.date().safeParse(value).success || z.iso.datetime({ offset: true, local: true }).safeParse(value).success,
      'write a date as 2027-01-31',
    )
    .transform((value) => Date.parse(value.length > 10 ? value : `${value}T${edge === 'start' ? '00:00' : '24:00'}`));
}

export const filters = {
  type: type.optional(),
  tag: name.optional(),
  session: id.optional(),
  since: moment('start').optional(),
  until: moment('end').optional(),
  /** Every project, not just the caller's. */
  all: z.boolean().optional(),
};
