import { Command } from 'commander';
import { build } from '../system/build.ts';
import { messageOf } from '../system/errors.ts';
import { MEMORY_COMMANDS } from './commands/memories.ts';
import { PROJECT_COMMANDS } from './commands/projects.ts';
import { RECALL_COMMANDS } from './commands/recall.ts';
import { REVIEW_COMMANDS } from './commands/review.ts';
import { SETUP_COMMANDS } from './commands/setup.ts';
import { STORE_COMMANDS } from './commands/store.ts';
import { TRANSFER_COMMANDS } from './commands/transfer.ts';

export function program(): Command {
  const stet = new Command('stet')
    .description('A memory for Claude that lasts across sessions and stays true.')
    .version(build.version)
    .showHelpAfterError('Add --help to see how it is used.');
  for (const register of [
    ...SETUP_COMMANDS,
    ...MEMORY_COMMANDS,
    ...REVIEW_COMMANDS,
    ...RECALL_COMMANDS,
    ...PROJECT_COMMANDS,
    ...TRANSFER_COMMANDS,
    ...STORE_COMMANDS,
  ])
    register(stet);
  // These two start before this file is loaded. They are here for the help.
  stet
    .command('hook')
    .description("answer one of a client's hooks, from stdin to stdout")
    .addHelpText('after', '\nExample:\n  stet hook < payload.json');
  stet
    .command('mcp')
    .description('serve MCP on stdin and stdout')
    .addHelpText('after', '\nExample:\n  claude mcp add stet -- stet mcp');
  return stet;
}

export async function runProgram(): Promise<void> {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    // A reader that has seen enough, such as `head`, is no fault. A full disk must not pass for success.
    if (error.code === 'EPIPE') process.exit(0);
    console.error(`stet: The output is incomplete: ${error.message}`);
    process.exit(1);
  });
  try {
    await program().parseAsync();
  } catch (error) {
    console.error(`stet: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}
