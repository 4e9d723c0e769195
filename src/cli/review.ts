import { isCancel, selectKey } from '@clack/prompts';
import type { ReviewItem } from '../engine/operations/curating/review.ts';
import { decisionOn, keyOf, VERDICTS } from '../engine/verdicts.ts';
import type { Run } from './command.ts';
import { count, reviewLines, say } from './terminal.ts';

const CHOICES: Record<ReviewItem['kind'], string[]> = {
  conflict: ['keep the newer', 'keep the older', 'keep both'],
  outdated: ['it still holds', 'archive it'],
  doubtful: ['confirm it', 'withdraw it'],
};

/** Goes through what is up for review, one key for each. */
export async function reviewByKey(run: Run, all: boolean | undefined): Promise<void> {
  const skipped = new Set<string>();
  const steps: string[] = [];
  for (;;) {
    const { items } = await run.call('review', { all, limit: Math.min(500, skipped.size + 1) });
    const item = items.find((each) => !skipped.has(keyOf(each)));
    if (!item && !steps.length) break;
    say(`\n${item ? reviewLines(item).join('\n') : 'That was the last.'}`);
    const key = await selectKey({
      message: 'Press a key',
      output: process.stderr,
      options: [
        ...(item ? CHOICES[item.kind].map((label, i) => ({ value: String(i + 1), label })) : []),
        ...(item ? [{ value: 's', label: 'skip' }] : []),
        ...(steps.length ? [{ value: 'u', label: 'undo' }] : []),
        { value: 'q', label: 'quit' },
      ],
    });
    if (isCancel(key) || key === 'q') break;
    const verdict = item && VERDICTS[item.kind][Number(key) - 1];
    if (key === 'u') await run.call('undo', { step: steps.pop() });
    else if (key === 's') skipped.add(keyOf(item!));
    else if (verdict) steps.push((await run.call('decide', decisionOn(item, verdict))).step!);
  }
  say(steps.length || skipped.size ? `Settled ${count(steps.length, 'item')}.` : 'Nothing was settled.');
}
