// What hooks run: a Node and a script at paths that no upgrade of Node or Stet changes.
import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from '../system/build.ts';
import { fetchedNode, NODE_FILE } from '../system/own-node.ts';
import { entryPath, packageRoot, runtimeFolder } from '../system/paths.ts';
import type { Launch } from './plan.ts';

const SCRIPT = 'stet.mjs';
/** What the built files load at run time, of the two packages that are not bundled into them. */
const NEEDED = {
  'better-sqlite3': new RegExp(`^(?:lib|prebuilds$|prebuilds.${process.platform}\\w*-${process.arch})`),
  tiktoken: /^lite/,
};

const nodePath = (): string => join(runtimeFolder(), NODE_FILE);
const scriptPath = (): string => join(runtimeFolder(), SCRIPT);
const sparePath = (): string => join(runtimeFolder(), 'spare');

export const launch = (): Launch => ({ command: nodePath(), args: [scriptPath()] });

export async function installLauncher(say: (line: string) => void): Promise<void> {
  mkdirSync(runtimeFolder(), { recursive: true });
  if (!existsSync(nodePath())) await keepNode(say);
  keepSpare();
  const chosen = ['STET_HOME', 'STET_CACHE'].filter((name) => process.env[name]);
  const lines = [
    '// Written by `stet setup`. It runs the installed Stet, or the spare copy if that has gone with its Node.',
    "import { existsSync } from 'node:fs';",
    ...chosen.map((name) => `process.env.${name} ||= ${JSON.stringify(resolve(process.env[name]!))};`),
    `const installed = new URL(${JSON.stringify(pathToFileURL(entryPath('stet')).href)});`,
    "await import(existsSync(installed) ? installed : './spare/dist/stet.js');",
  ];
  writeFileSync(scriptPath(), `${lines.join('\n')}\n`);
}

/** A Node that needs its distribution's libraries would break with them, so then the official build is kept. */
async function keepNode(say: (line: string) => void): Promise<void> {
  const { variables } = process.config as { variables: Record<string, unknown> };
  const standsAlone = !['node_shared', 'node_shared_openssl', 'node_shared_libuv'].some(
    (name) => String(variables[name]) === 'true',
  );
  const node = standsAlone ? process.execPath : await fetchedNode(say).catch(() => process.execPath);
  const partial = `${nodePath()}.${process.pid}`;
  try {
    linkSync(node, partial);
  } catch {
    copyFileSync(node, partial, constants.COPYFILE_FICLONE);
  }
  renameSync(partial, nodePath());
}

/** A version manager's upgrade of Node takes the global packages with it, Stet among them. */
function keepSpare(): void {
  const stamp = join(sparePath(), 'built');
  if (packageRoot === sparePath() || (existsSync(stamp) && Number(readFileSync(stamp, 'utf8')) === build.time)) return;
  const partial = `${sparePath()}.${process.pid}`;
  for (const part of ['package.json', 'dist', 'weights', 'training'])
    cpSync(join(packageRoot, part), join(partial, part), { recursive: true });
  for (const [name, needed] of Object.entries(NEEDED)) {
    const from = createRequire(entryPath('stet'))
      .resolve.paths(name)!
      .map((modules) => join(modules, name))
      .find(existsSync)!;
    const filter = (path: string): boolean =>
      path === from || path === join(from, 'package.json') || needed.test(relative(from, path));
    cpSync(from, join(partial, 'node_modules', name), { recursive: true, dereference: true, filter });
  }
  writeFileSync(join(partial, 'built'), String(build.time));
  rmSync(sparePath(), { recursive: true, force: true });
  renameSync(partial, sparePath());
}

/** After an upgrade of Stet, the spare copy must be able to open the store that the new one has migrated. */
export function refreshSpare(): void {
  if (existsSync(scriptPath()) && readFileSync(scriptPath(), 'utf8').includes(pathToFileURL(entryPath('stet')).href))
    keepSpare();
}

/** The Node that the launcher fetched stays, since the `stet` command itself may run on it. */
export function removeLauncher(): void {
  for (const path of [scriptPath(), sparePath(), ...(process.execPath === nodePath() ? [] : [nodePath()])])
    rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}
