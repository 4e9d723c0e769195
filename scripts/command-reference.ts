import type { Command } from 'commander';
import { program } from '../src/cli/program.ts';

const HELP_WIDTH = 100;

function sections(command: Command, path: string): string[] {
  let help = '';
  // Unlike `helpInformation`, this includes the example.
  command
    .configureOutput({
      writeOut(text) {
        help += text;
      },
      getOutHelpWidth: () => HELP_WIDTH,
      getOutHasColors: () => false,
    })
    .outputHelp();
  return [
    `## ${path}\n\n\`\`\`text\n${help.trimEnd()}\n\`\`\`\n`,
    ...command.commands.flatMap((inner) => sections(inner, `${path} ${inner.name()}`)),
  ];
}

/** docs/commands.md: the help of every command. */
export function commandReference(): string {
  return [
    '# Commands\n',
    "This page is the program's own help. `npm run docs` writes it.\n",
    'The project is that of the current folder. An id may be shortened to its first four characters or more. With `--json`, stdout holds JSON alone; progress and warnings go to stderr.\n',
    ...sections(program(), 'stet'),
  ].join('\n');
}
