import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { StetError } from '../system/errors.ts';
import type { Run } from './command.ts';
import { mappingLines, sayProblems } from './commands/transfer.ts';
import { ask, bold, count, say } from './terminal.ts';

/** Where this person's claude-mem database is, if there is one. */
export function claudeMemPath(): string | undefined {
  const path = resolve(process.env.CLAUDE_MEM_DATA_DIR || join(homedir(), '.claude-mem'), 'claude-mem.db');
  return existsSync(path) ? path : undefined;
}

/** Shows what the database would add and where, and imports it on agreement. A bad one does not stop set-up. */
export async function offerClaudeMem(run: Run, path: string, agreed: boolean): Promise<void> {
  const preview = await run.call('import', { paths: [path], read: false, dryRun: true }).catch((error) => {
    if (!(error instanceof StetError) || error.code !== 'invalid') throw error;
    say(error.message);
  });
  if (!preview) return;
  sayProblems(preview);
  if (preview.failed || !(preview.turns + preview.memories)) return;
  say(
    `\n${bold('claude-mem')} has ${count(preview.memories, 'decision or fix', 'decisions and fixes')} to keep as memories, and ${count(preview.turns, 'entry', 'entries')} to keep as searchable history. Its folder names become these projects:`,
  );
  for (const line of mappingLines(preview)) say(line);
  if (!agreed && !(await ask('Import it? Its own files are not changed.', true)))
    return say(`To import it later: stet import "${path}"`);
  const imported = await run.call('import', { paths: [path], read: false });
  if (imported.failed) sayProblems(imported);
}
