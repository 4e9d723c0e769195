import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { UNFILED } from '../records.ts';

export interface Identity {
  /** The normalised remote, else `commit:` and the root commit, else `path:` and the folder. */
  id: string;
  name: string;
  /** The top of the working tree, or the folder itself. */
  root: string;
}

const NOT_PROJECTS = ['', 'Desktop', 'Downloads', '桌面', '下载', 'OneDrive/Desktop'];

/** What git prints, or undefined if it fails, is missing or is slow. */
export function git(folder: string, ...args: string[]): Promise<string | undefined> {
  // Set by a git hook that started the client, these would point every call at one repository.
  const { GIT_DIR: _dir, GIT_WORK_TREE: _tree, ...env } = process.env;
  return new Promise((done) => {
    const options = { env, timeout: 5000, maxBuffer: 64 * 1024 * 1024, windowsHide: true };
    execFile('git', ['-C', folder, '-c', 'core.fsmonitor=false', ...args], options, (error, stdout) =>
      done(error ? undefined : stdout.trim()),
    );
  });
}

/** One spelling for the https, ssh and scp forms of a remote, with no credentials. A path on this machine has none. */
export function normalisedRemote(remote: string): string | undefined {
  const match =
    /^(?!file:)[a-z][a-z+]*:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/([^?#]+)/i.exec(remote) ??
    /^(?:[^@/]+@)?([^/:\\]{2,}):(?!\/\/)(.+)$/.exec(remote);
  if (!match) return undefined;
  const path = match[2]!.replace(/^\/+|\/+$/g, '').replace(/\.git$/i, '');
  return `${match[1]!.replace(/^(?:ssh|altssh|www)\./i, '')}/${path}`.toLowerCase();
}

export async function rootCommit(folder: string): Promise<string | undefined> {
  const roots = await git(folder, 'rev-list', '--max-parents=0', '--first-parent', 'HEAD');
  return roots ? `commit:${roots.split('\n')[0]}` : undefined;
}

export const realFolder = (path: string): string => (existsSync(path) ? realpathSync.native(path) : resolve(path));

function isNoProject(folder: string): boolean {
  const home = realFolder(homedir());
  return dirname(folder) === folder || NOT_PROJECTS.some((name) => join(home, name) === folder);
}

/** Asks the folder what it is. One that has gone is asked through its nearest parent that is in a repository. */
export async function identify(folder: string, hops = 3): Promise<Identity> {
  if (isNoProject(folder)) return { id: UNFILED, name: UNFILED, root: folder };
  let existing = folder;
  while (!existsSync(existing) && dirname(existing) !== existing) existing = dirname(existing);
  const [top, remotes] = await Promise.all([
    git(existing, 'rev-parse', '--show-toplevel'),
    git(existing, 'remote', '-v'),
  ]);
  const root = top && realFolder(top);
  // Some people keep their home folder in git. That does not make all under it one project.
  if (!root || isNoProject(root)) {
    const path = folder.replace(/[\\/]\.claude[\\/]worktrees[\\/].*/, '');
    return { id: `path:${path}`, name: basename(path), root: folder };
  }
  const urls = new Map([...(remotes ?? '').matchAll(/^(\S+)\t(.+) \(fetch\)/gm)].map(([, name, url]) => [name!, url!]));
  const url = urls.get('origin') ?? urls.values().next().value;
  const remote = url && normalisedRemote(url);
  if (remote) return { id: remote, name: remote.split('/').slice(1).slice(-2).join('/'), root };
  // A clone of a folder on this machine is whatever that folder is.
  const cloned = url && hops > 0 && resolve(root, url.replace(/^file:\/\//, ''));
  const parent = cloned && existsSync(join(cloned, '.git')) && (await identify(realFolder(cloned), hops - 1));
  if (parent && !isLocalIdentity(parent.id)) return { ...parent, root };
  return { id: (await rootCommit(root)) ?? `path:${root}`, name: basename(root), root };
}

/** True for a project that has no remote, and so may still adopt one. */
export const isLocalIdentity = (id: string): boolean => /^(?:path|commit):/.test(id) || id === UNFILED;
