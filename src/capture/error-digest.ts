import { stripVTControlCharacters } from 'node:util';
import { ends } from '../language/size.ts';
import { LIMITS } from '../limits.ts';
import { redact, withoutPrivate } from './redact/redact.ts';

const TELLING =
  /error|fatal|fail|exception|panic|denied|refused|not found|no such|cannot|can't|could not|unable|invalid|missing|timed? ?out|\bE[A-Z]{4,}\b|错误|失败|异常|无法|找不到/i;
const LINES = 4;
const LINE_CHARACTERS = 220;

/** The few lines of some output that say what went wrong. */
export function tellingLines(output: string): string[] {
  const lines = [...new Set(output.split('\n').map((line) => line.trim()))].filter(
    (line) => /[\p{L}]/u.test(line) && !/^Exit code \d+$/.test(line),
  );
  const telling = lines.filter((line) => TELLING.test(line));
  const chosen = telling.length > LINES ? [...telling.slice(0, LINES - 1), telling.at(-1)!] : telling;
  return (chosen.length ? chosen : lines.slice(-2)).map((line) => line.slice(0, LINE_CHARACTERS));
}

export const looksLikeError = (text: string): boolean => TELLING.test(text);

/** All that is kept of a failed command: its first line, and the lines of its output that name the fault. */
export async function errorDigest(command: string, output: string): Promise<string> {
  const [said, printed] = await Promise.all([
    redact(command),
    redact(stripVTControlCharacters(ends(withoutPrivate(output), 200_000)), 30_000),
  ]);
  const lines = [`$ ${said.trim().split('\n')[0]!.slice(0, 120)}`, ...tellingLines(printed)];
  return lines.join('\n').slice(0, LIMITS.errorDigestCharacters).toWellFormed();
}
