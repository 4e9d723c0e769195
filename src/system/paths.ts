import { mkdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';

const here = fileURLToPath(import.meta.url);
const fromSource = here.endsWith('.ts');
const folders = (name: string) => envPaths(name, { suffix: '' });

/** The folder of package.json. The build is flat, so it is one level above any built file. */
export const packageRoot: string = resolve(dirname(here), fromSource ? '../..' : '..');

/** A script that runs as a process or a thread of its own. */
export function entryPath(name: 'stet' | 'worker' | 'inference'): string {
  return join(packageRoot, fromSource ? `src/entries/${name}.ts` : `dist/${name}.js`);
}

export const homeFolder = (): string => resolve(process.env.STET_HOME || folders('stet').data);
export const cacheFolder = (): string => resolve(process.env.STET_CACHE || folders('stet').cache);

/** What hooks run on. It is not in the cache, which cleaners purge, nor in the store, which people back up. */
export const runtimeFolder = (): string => folders('stet-runtime').data;

export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}
