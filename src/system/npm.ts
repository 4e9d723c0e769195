import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { spawn } from 'cross-spawn';
import { StetError } from './errors.ts';

/**
 * Installs one package into `folder` with the person's own npm, so that their registry and proxy apply.
 * The folder appears whole or not at all; `prune` may trim it first.
 */
export async function installPackage(spec: string, folder: string, prune?: (modules: string) => void): Promise<void> {
  if (existsSync(folder)) return;
  mkdirSync(dirname(folder), { recursive: true });
  const staging = mkdtempSync(`${folder}.partial-`);
  try {
    writeFileSync(join(staging, 'package.json'), '{}');
    const flags = ['--ignore-scripts', '--global=false', '--no-audit', '--no-fund', '--loglevel=error'];
    const limits = ['--fetch-retries=1', '--fetch-retry-mintimeout=1000', '--fetch-timeout=120000'];
    const npm = spawn('npm', ['install', '--prefix', staging, ...flags, ...limits, spec], {
      cwd: staging,
      stdio: ['ignore', 'ignore', 'pipe'],
      windowsHide: true,
    });
    let said = '';
    npm.stderr?.on('data', (data) => {
      said += data;
    });
    const failure = await new Promise<string | null>((done) => {
      npm.on('error', (error) => done(error.message));
      npm.on('close', (code) => done(code === 0 ? null : said.trim().split('\n').slice(0, 2).join(' ')));
    });
    if (failure !== null) {
      throw new StetError(
        'unavailable',
        `npm could not install ${spec} (${failure}). If the registry is slow or blocked, choose a mirror with \`npm config set registry URL\`.`,
      );
    }
    prune?.(join(staging, 'node_modules'));
    if (!existsSync(folder)) renameSync(staging, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}
