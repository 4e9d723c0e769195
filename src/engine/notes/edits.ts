// The memory tool's work on text. Its errors are for the model, which can then correct its command.
import { StetError } from '../../system/errors.ts';

const NUMBER_WIDTH = 6;

/** Lines `first` to `last` with their numbers, from 1. A `last` of -1 is the end. */
export function numbered(text: string, [first, last]: [number, number] = [1, -1]): string {
  const lines = text.split('\n');
  if (first < 1 || first > lines.length || (last !== -1 && last < first))
    throw new StetError('invalid', `view_range must lie in lines 1 to ${lines.length}, with -1 for the last.`);
  return lines
    .slice(first - 1, last === -1 ? undefined : last)
    .map((line, i) => `${String(first + i).padStart(NUMBER_WIDTH)}\t${line}`)
    .join('\n');
}

export function replaced(text: string, old: string, replacement: string): string {
  const at = text.indexOf(old);
  if (at < 0)
    throw new StetError('invalid', 'Nothing was replaced: old_str is not in the file. View it and try again.');
  if (text.includes(old, at + 1))
    throw new StetError('invalid', 'Nothing was replaced: old_str is in the file more than once. Give more of it.');
  return text.slice(0, at) + replacement + text.slice(at + old.length);
}

export function inserted(text: string, afterLine: number, addition: string): string {
  const lines = text.split('\n');
  if (afterLine > lines.length)
    throw new StetError('invalid', `Nothing was inserted: insert_line must be from 0 to ${lines.length}.`);
  return lines.toSpliced(afterLine, 0, addition.replace(/\n$/, '')).join('\n');
}
