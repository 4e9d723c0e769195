import { resolve } from 'node:path';
import type { ImportReport } from '../../engine/operations/importing.ts';
import { command, option, type Registration } from '../command.ts';
import { count, oneLine, say } from '../terminal.ts';

const SHOWN_PROBLEMS = 10;

export function sayProblems({ problems }: ImportReport): void {
  for (const problem of problems.slice(-SHOWN_PROBLEMS)) say(oneLine(problem));
  if (problems.length > SHOWN_PROBLEMS) say(`… and ${problems.length - SHOWN_PROBLEMS} more. --json lists them all.`);
}

const importFiles = command<{ wait?: boolean; read?: boolean }>({
  usage: 'import <paths...>',
  summary: 'take in files or folders; importing again adds only what is new',
  example: 'stet import ~/.claude/projects --wait',
  options: [
    option('--wait', 'return when extraction and embedding are done'),
    option('--read', 'have the reader read it, outside the daily cap'),
  ],
  async run(run, { wait, read }, paths: string[]) {
    const report = await run.call('import', {
      paths: paths.map((path) => resolve(path)),
      wait: wait ? 'all' : 'keywords',
      read,
    });
    sayProblems(report);
    run.show(report, ({ files, turns, memories }) => [
      `Read ${count(files, 'file')}: ${count(turns, 'new turn')}${wait ? `, ${count(memories, 'new memory', 'new memories')}` : ''}.`,
      !wait &&
        turns > 0 &&
        'They can be searched by keyword now. Extraction and embedding go on in the background: see `stet status`.',
    ]);
  },
});

export const TRANSFER_COMMANDS: Registration[] = [importFiles];
