// Reads JSON records however they are laid out: one a line, in an array, or indented one after another.
import type { z } from 'zod';
import { explainIssues } from '../../settings.ts';
import { parsedOrNull } from '../../system/json.ts';
import type { Head } from './importer.ts';
import { IMPORT_LIMITS, megabytes } from './limits.ts';
import { bytesOf, decoded } from './text.ts';

export type Json = Record<string, unknown>;

/** An object, or why there is none, with the place where it starts. */
export type JsonRecord = { place: string } & ({ value: Json; fault?: never } | { value?: never; fault: string });

const SNIFFED_RECORDS = 20;
const [NEWLINE, RETURN, SPACE, QUOTE, COMMA, BACKSLASH, OPEN, CLOSE, OPEN_LIST, CLOSE_LIST] = [...'\n\r ",\\{}[]'].map(
  (character) => character.charCodeAt(0),
);

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * The top-level objects of a text, holding one at a time. A broken one costs only itself: a string ends with its
 * line, and a brace that starts a line no further in than the record's own starts the next record.
 */
export function* recordsIn(
  chunks: Iterable<string>,
  longest: number = IMPORT_LIMITS.recordCharacters,
): Generator<JsonRecord> {
  let [line, column, count, depth] = [1, 0, 0, 0];
  let [blank, quoted, escaped, stray] = [true, false, false, false];
  let opened = { line: 0, indent: 0, shared: false };
  let held: string | null = '';
  let previous = 0;

  function begin(): void {
    count++;
    opened = { line, indent: blank ? column : -1, shared: opened.line === line };
    held = '';
  }
  const place = (): string => `line ${opened.line}${opened.shared ? `, record ${count}` : ''}`;
  const hold = (text: string): string | null =>
    held === null || held.length + text.length > longest ? null : held + text;
  function finish(text: string | null): JsonRecord {
    if (text === null) return { place: place(), fault: `a record may have ${megabytes(longest)} at most` };
    const value = parsedOrNull(text);
    return isObject(value) ? { place: place(), value } : { place: place(), fault: 'not valid JSON' };
  }

  for (const chunk of chunks) {
    let from = 0;
    for (let at = 0; at < chunk.length; at++, column++) {
      const code = chunk.charCodeAt(at);
      if (code === NEWLINE || code === RETURN) {
        if (code === RETURN || previous !== RETURN) line++;
        [column, blank, quoted, escaped, stray] = [-1, true, false, false, false];
      } else if (quoted) {
        quoted = escaped || code !== QUOTE;
        escaped = !escaped && code === BACKSLASH;
      } else if (code > SPACE! && code !== 0xfeff) {
        if (code === OPEN) {
          if (depth && blank && column <= opened.indent) {
            yield finish('');
            depth = 0;
          }
          if (!depth++) {
            begin();
            [from, stray] = [at, false];
          }
        } else if (depth) {
          if (code === CLOSE && !--depth) yield finish(hold(chunk.slice(from, at + 1)));
        } else if (!stray && code !== COMMA && code !== OPEN_LIST && code !== CLOSE_LIST) {
          begin();
          stray = true;
          yield { place: place(), fault: 'not a JSON object' };
        }
        quoted = code === QUOTE;
        blank = false;
      }
      previous = code;
    }
    if (depth) held = hold(chunk.slice(from));
  }
  if (depth) yield { place: place(), fault: 'the file ends in the middle of this record' };
}

export const recordsAt = (path: string): Generator<JsonRecord> => recordsIn(decoded(bytesOf(path)));

/** Notes may quote JSON, so a file is JSON only by its name or by how it starts. */
export const isJson = ({ path, text }: Head): boolean =>
  /\.(?:jsonl?|ndjson)$/i.test(path) || /^\s*(?:\[\s*)?\{\s*"/.test(text);

export function firstRecords(head: Head): Json[] {
  if (!isJson(head)) return [];
  return recordsIn([head.text])
    .take(SNIFFED_RECORDS)
    .flatMap(({ value }) => (value ? [value] : []))
    .toArray();
}

/** The record as `schema` reads it. Otherwise `reject` is told where it is and what is wrong. */
export function checked<T>(
  schema: z.ZodType<T>,
  { place, value, fault }: JsonRecord,
  reject: (place: string, why: string) => void,
): T | undefined {
  const result = value && schema.safeParse(value);
  if (!result?.success) reject(place, result ? explainIssues(result.error) : fault!);
  return result?.data;
}
