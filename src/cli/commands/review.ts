import type { Input } from '../../engine/schemas.ts';
import { StetError } from '../../system/errors.ts';
import { command, option, projectOption, type Registration, type Run } from '../command.ts';
import { count, dim, memoryLine, reviewLines } from '../terminal.ts';

async function decisionFrom(run: Run, verdict: string, [id, other, ...more]: string[]): Promise<Input<'decide'>> {
  if (id && !other && (verdict === 'keep' || verdict === 'drop'))
    return { kind: (await run.call('show', { id })).outdated ? 'outdated' : 'doubtful', id, verdict };
  if (id && other && !more.length && (verdict === 'newer' || verdict === 'older' || verdict === 'both'))
    return { kind: 'conflict', id, other, verdict };
  throw new StetError('invalid', 'Give keep or drop with one id, or newer, older or both with the two ids of a pair.');
}

const review = command<{ all?: boolean; json?: boolean }>({
  usage: 'review [verdict] [ids...]',
  summary: 'settle conflicts, doubtful captures and outdated memories, with one key each or by verdict',
  example: 'stet review\n  stet review newer 3f2a9c1e 7b01d4aa\n  stet review drop 9c44e0f2',
  options: [option('--all', 'every project'), projectOption()],
  async run(run, { all, json }, verdict: string | undefined, ids: string[]) {
    if (verdict)
      return run.show(await run.call('decide', await decisionFrom(run, verdict, ids)), () => [
        'Settled. `stet undo` takes it back.',
      ]);
    const waiting = await run.call('review', { all, limit: 500 });
    if (waiting.items.length && !json && process.stdin.isTTY && process.stdout.isTTY)
      return (await import('../review.ts')).reviewByKey(run, all);
    run.show(waiting, ({ items, counts }) =>
      items.length
        ? [
            ...items.flatMap(reviewLines),
            `${count(counts.conflict, 'conflict')}, ${counts.outdated} outdated, ${counts.doubtful} doubtful.`,
            dim('Settle one with `stet review newer|older|both ID ID` or `stet review keep|drop ID`.'),
          ]
        : ['Nothing is up for review.'],
    );
  },
});

const undo = command({
  usage: 'undo',
  summary: 'take back the last verdict, move or archiving',
  example: 'stet undo',
  async run(run) {
    run.show(await run.call('undo', {}), ({ memories }) => [
      'Undone.',
      ...memories.map((memory) => memoryLine(memory)),
    ]);
  },
});

export const REVIEW_COMMANDS: Registration[] = [review, undo];
