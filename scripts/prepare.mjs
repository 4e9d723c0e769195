// npm's `prepare`. It is plain JavaScript with no dependency, since it may run on Node 20 before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: fromGit } = process.env;
// npm would report success, and leave only a link to a temporary clone that it has emptied.
if (fromGit && npm_config_global === 'true' && npm_config_install_links !== 'true') {
  console.error(
    'npm cannot build a global package from git unless it is given --install-links. Run it again with that.',
  );
  process.exit(1);
}

// For a global install from git, npm leaves out the build tools. Installing them runs this script again.
const args = existsSync('node_modules/tsdown')
  ? ['run', 'build']
  : ['ci', '--global=false', '--location=project', '--include=dev'];
process.exitCode = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' }).status ?? 1;
