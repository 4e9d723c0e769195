import { execFileSync } from 'node:child_process';
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder that goes when the test ends. */
export function scratch() {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'stet-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

export function git(cwd, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  return execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' });
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

/** A git repository with one commit, and `remote` as its origin unless that is null. */
export function repository(folder, remote = 'https://git.example.com/acme/shop.git', files = {}) {
  mkdirSync(folder, { recursive: true });
  git(folder, 'init', '-q');
  if (remote) git(folder, 'remote', 'add', 'origin', remote);
  for (const [name, text] of Object.entries(files)) write(join(folder, name), text);
  git(folder, 'add', '-A');
  git(folder, 'commit', '-q', '--allow-empty', '-m', `Start ${folder}`);
  return folder;
}

/** The files under a folder whose bytes hold `text`. */
export function filesHolding(folder, text) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) => {
    const path = join(folder, name);
    return (
      !name.endsWith('.lock') &&
      statSync(path, { throwIfNoEntry: false })?.isFile() &&
      readFileSync(path).includes(text)
    );
  });
}
