import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { StetError } from '../system/errors.ts';

const ON_WINDOWS = process.platform === 'win32';

/** The text as the person's editor leaves it. */
export function inEditor(text: string): string {
  const chosen = process.env.VISUAL || process.env.EDITOR;
  if (!chosen && !process.stdin.isTTY)
    throw new StetError(
      'invalid',
      'There is no terminal to edit at. Set EDITOR, or give the new words with --content.',
    );
  const editor = chosen || (ON_WINDOWS ? 'notepad' : 'vi');
  const folder = mkdtempSync(join(tmpdir(), 'stet-edit-'));
  const path = join(folder, 'memory.txt');
  try {
    writeFileSync(path, `${text}\n`, { mode: 0o600 });
    // By custom the setting is a shell command, as in `code --wait`. The path goes round the shell's parser.
    const { status } = spawnSync(`${editor} ${ON_WINDOWS ? '"%STET_FILE%"' : '"$STET_FILE"'}`, {
      shell: true,
      stdio: ['inherit', process.stdout.isTTY ? 'inherit' : process.stderr, 'inherit'],
      env: { ...process.env, STET_FILE: path },
    });
    if (status !== 0) throw new StetError('invalid', `Nothing was changed: the editor (${editor}) failed.`);
    return new TextDecoder().decode(readFileSync(path)).replaceAll('\r\n', '\n').trim();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
