import { resolve } from 'node:path';
import type { Mapping } from '../../capture/importers/intake.ts';
import type { ImportReport } from '../../engine/operations/importing.ts';
import { StetError } from '../../system/errors.ts';
import { command, option, projectOption, type Registration } from '../command.ts';
import { count, oneLine, say } from '../terminal.ts';

const SHOWN_PROBLEMS = 10;
const MAPPED_BY: Record<Mapping['by'], string> = {
  folder: 'by its folder',
  name: 'by its name alone',
  new: 'a new project, which `stet projects` can merge into another',
};

export function sayProblems({ problems }: ImportReport): void {
  for (const problem of problems.slice(-SHOWN_PROBLEMS)) say(oneLine(problem));
  if (problems.length > SHOWN_PROBLEMS) say(`… and ${problems.length - SHOWN_PROBLEMS} more. --json lists them.`);
}

export const mappingLines = ({ mappings }: ImportReport): string[] =>
  mappings.map(
    ({ from, project, name, by, sessions }) =>
      `  ${oneLine(`${from} → ${project.startsWith('path:') ? project.slice('path:'.length) : name}`)}  (${count(sessions, 'session')}, ${MAPPED_BY[by]})`,
  );

const importFiles = command<{ wait?: boolean; read?: boolean; dryRun?: boolean }>({
  usage: 'import <paths...>',
  summary: 'take in transcripts, notes, exports or a claude-mem database; importing again adds only what is new',
  example: 'stet import ~/.claude/projects --wait',
  options: [
    option('--dry-run', 'say what would be added, and change nothing'),
    option('--project <name>', 'where claude.ai conversations go, and notes that name no project'),
    option('--wait', 'return when extraction and embedding are done'),
    option('--read', 'have the reader read it, outside the daily cap'),
  ],
  async run(run, { wait, read, dryRun }, paths: string[]) {
    const report = await run.call('import', {
      paths: paths.map((path) => resolve(path)),
      wait: wait ? 'all' : 'keywords',
      read,
      dryRun,
    });
    sayProblems(report);
    if (report.failed) process.exitCode = 1;
    run.show(report, ({ files, turns, memories, skipped, withheld }) => [
      `Read ${count(files, 'file')}: ${count(turns, 'new turn')}${wait || memories || !turns ? `, ${count(memories, 'new memory', 'new memories')}` : ''}.`,
      ...mappingLines(report),
      skipped > 0 && `Skipped ${count(skipped, 'record')} that could not be read.`,
      withheld > 0 && `Left out ${count(withheld, 'record')} that you had forgotten or excluded.`,
      dryRun
        ? 'This was a dry run: nothing was changed.'
        : !wait &&
          turns > 0 &&
          'They can be searched by keyword now. Extraction and embedding go on in the background: see `stet status`.',
    ]);
  },
});

const exportAll = command<{
  all?: boolean;
  markdown?: boolean;
  conversations?: boolean;
  output?: string;
  json?: boolean;
}>({
  usage: 'export',
  summary: "print this project's memories, history and turns as JSON Lines, which import reads back",
  example: 'stet export --all --output memories.jsonl',
  options: [
    option('--all', 'every project'),
    projectOption().conflicts('all'),
    option('--markdown', 'the memories as Markdown, for reading').conflicts('json'),
    option('--conversations', 'with --markdown, the conversations too'),
    option('-o, --output <file>', 'write to this file, not to stdout'),
  ],
  async run(run, options) {
    if (options.conversations && !options.markdown)
      throw new StetError('invalid', '--conversations goes with --markdown. JSON Lines always holds them.');
    const { jsonLines, markdown, writeOut } = await import('../export.ts');
    const fetch: Parameters<typeof jsonLines>[0] = (request) => run.call('export', { ...request, all: options.all });
    await writeOut(
      options.markdown ? markdown(fetch, Boolean(options.conversations)) : jsonLines(fetch),
      options.output,
    );
  },
});

export const TRANSFER_COMMANDS: Registration[] = [importFiles, exportAll];
