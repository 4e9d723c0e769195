import { styleText } from 'node:util';
import type { ReviewItem } from '../engine/operations/curating/review.ts';
import type { Progress } from '../engine/runtime.ts';
import type { MemoryRecord } from '../engine/views.ts';
import { dayOf } from '../language/day.ts';
import { isUnconfirmed, shortId } from '../records.ts';
import { StetError } from '../system/errors.ts';

const BAR_CELLS = 24;
const REDRAW_MS = { terminal: 80, log: 5000 };
const STAGES: Record<Progress['stage'], string> = {
  keywords: 'Importing files',
  memories: 'Finding what lasts',
  reading: 'Reading with the LLM',
  vectors: 'Embedding',
};

export const dim = (text: string): string => styleText('dim', text);
export const bold = (text: string): string => styleText('bold', text);
export const print = (text = ''): void => console.log(text);
/** For progress and warnings, which must not mix with the result. */
export const say = (text: string): void => console.error(text);
export const count = (n: number, one: string, many = `${one}s`): string =>
  `${n.toLocaleString('en')} ${n === 1 ? one : many}`;

/** Stored text on one line, with nothing in it that a terminal would obey. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\s\u202a-\u202e\u2066-\u2069]+/gu, ' ').trim();
export const day = (iso: string): string => dayOf(Date.parse(iso));

type Listed = Pick<MemoryRecord, 'id' | 'type' | 'content' | 'status' | 'confidence' | 'outdated'> &
  Partial<MemoryRecord>;

/** A memory's id, type, day and words. */
export function memoryCells(memory: Listed, at = memory.stated_at!): string[] {
  const marks = [
    memory.status !== 'active' && memory.status,
    memory.pinned && 'pinned',
    memory.project === 'global' && 'global',
    isUnconfirmed(memory) && 'unconfirmed',
    memory.outdated && `${memory.outdated} is gone`,
  ].filter(Boolean);
  const words = oneLine(memory.content) + (marks.length ? dim(`  (${oneLine(marks.join(', '))})`) : '');
  return [dim(shortId(memory.id)), memory.type.padEnd(10), dim(day(at)), words];
}

export const memoryLine = (memory: Listed, at?: string): string => memoryCells(memory, at).join('  ');

export function reviewLines(item: ReviewItem): string[] {
  if (item.kind === 'conflict')
    return [
      bold('These may contradict each other'),
      `  newer  ${memoryLine(item.memory)}`,
      `  older  ${memoryLine(item.other)}`,
    ];
  return [
    bold(item.kind === 'outdated' ? 'This may be outdated' : 'Nobody has confirmed this'),
    `  ${memoryLine(item.memory)}`,
  ];
}

/** One line on stderr that is redrawn in a terminal, and written now and then in a log. */
export class ProgressBar {
  #drawnAt = process.stderr.isTTY ? 0 : Date.now() - REDRAW_MS.log + 500;
  #open = false;

  show(label: string, done: number, total: number, unit = ''): void {
    const { isTTY } = process.stderr;
    if (!total || Date.now() - this.#drawnAt < (isTTY ? REDRAW_MS.terminal : REDRAW_MS.log)) return;
    this.#drawnAt = Date.now();
    const filled = Math.round((BAR_CELLS * Math.min(done, total)) / total);
    const line = `${label} [${'#'.repeat(filled).padEnd(BAR_CELLS, '-')}] ${done}/${total}${unit}`;
    process.stderr.write(isTTY ? `\r\x1b[2K${line}` : `${line}\n`);
    this.#open = Boolean(isTTY);
  }

  readonly onProgress = ({ stage, done, total }: Progress): void => this.show(STAGES[stage], done, total);

  end(): void {
    if (this.#open) process.stderr.write('\r\x1b[2K');
    this.#open = false;
  }
}

export async function ask(message: string, initialValue: boolean): Promise<boolean> {
  const { confirm } = await import('@clack/prompts');
  return (await confirm({ message, initialValue, output: process.stderr })) === true;
}

/** Goes on only with `--yes`, or a yes at the terminal. */
export async function agree(yes: boolean | undefined, question: string, initialValue: boolean): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY)
    throw new StetError('invalid', 'Nothing was changed. There is no terminal to ask at, so add --yes to go ahead.');
  if (!(await ask(question, initialValue))) throw new StetError('invalid', 'Nothing was changed.');
}
