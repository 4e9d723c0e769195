// `npm start`: builds, puts `stet` on the PATH, and runs set-up. Arguments after `--` go to set-up.
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { spawnSync } from 'cross-spawn';

const succeeds = (command: string, args: string[], stdio: 'inherit' | 'ignore'): boolean =>
  spawnSync(command, args, { stdio }).status === 0;
const link = (...args: string[]): boolean =>
  succeeds('npm', ['install', '--global', '--ignore-scripts', '--install-links=false', ...args, '.'], 'ignore');

if (!succeeds('npm', ['run', '--silent', 'build'], 'inherit')) process.exit(1);

if (!link()) {
  // npm's global folder often belongs to root.
  const bin = join(homedir(), '.local', 'bin');
  if (!link('--prefix', join(homedir(), '.local')))
    console.error(`Could not put stet on the PATH. Run it as: node ${join(process.cwd(), 'dist', 'stet.js')}`);
  else if (!process.env.PATH?.split(delimiter).includes(bin))
    console.error(`stet is in ${bin}. Add that folder to your PATH.`);
}

const unattended = process.stdin.isTTY ? [] : ['--yes'];
process.exitCode = succeeds(
  process.execPath,
  ['dist/stet.js', 'setup', ...unattended, ...process.argv.slice(2)],
  'inherit',
)
  ? 0
  : 1;
