// npm's `prepare`. It is plain JavaScript with no dependency, since it may run on Node 20 before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// For a global install from git, npm leaves out the build tools. Installing them runs this script again.
const args = existsSync('node_modules/tsdown')
  ? ['run', 'build']
  : ['ci', '--global=false', '--location=project', '--include=dev'];
process.exitCode = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' }).status ?? 1;
