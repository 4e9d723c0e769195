import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { installPackage } from './npm.ts';
import { runtimeFolder } from './paths.ts';

const VERSION = '24.24.0';
const isWindows = process.platform === 'win32';
const PACKAGE = `${process.platform === 'darwin' && process.arch === 'arm64' ? 'node-bin' : 'node'}-${isWindows ? 'win' : process.platform}-${process.arch}`;
export const NODE_FILE: string = isWindows ? 'node.exe' : 'node';

const folder = (): string => join(runtimeFolder(), `node-${VERSION}`);
export const fetchedNodePath = (): string => join(folder(), 'node_modules', PACKAGE, 'bin', NODE_FILE);

/** The official build of a current Node, fetched from npm the first time that it is needed. */
export async function fetchedNode(say: (line: string) => void): Promise<string> {
  if (!existsSync(fetchedNodePath())) {
    say(`Fetching Node ${VERSION} from npm, once, into ${folder()}`);
    await installPackage(`${PACKAGE}@${VERSION}`, folder());
    chmodSync(fetchedNodePath(), 0o755);
  }
  return fetchedNodePath();
}
