import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Onnx from 'onnxruntime-common';
import { installPackage } from '../../system/npm.ts';

const VERSION = '1.31.1';

export type Runtime = typeof Onnx;
export type RuntimeName = 'onnxruntime-node' | 'onnxruntime-web';

/** The native runtime has no build for Intel Macs or musl; there WebAssembly does the same, more slowly. */
function runtimeForThisMachine(): RuntimeName {
  const musl = process.platform === 'linux' && readFileSync('/proc/self/maps', 'latin1').includes('/ld-musl-');
  const built = ['linux-x64', 'linux-arm64', 'darwin-arm64', 'win32-x64', 'win32-arm64'];
  return built.includes(`${process.platform}-${process.arch}`) && !musl ? 'onnxruntime-node' : 'onnxruntime-web';
}

const folderOf = (cache: string, name: RuntimeName): string =>
  join(cache, `${name}-${VERSION}-${process.platform}-${process.arch}`);

export const runtimeIsInstalled = (cache: string): boolean => existsSync(folderOf(cache, runtimeForThisMachine()));

/** It cannot be a plain dependency: its install script fetches CUDA from outside npm, and fails where it cannot. */
export function installRuntime(cache: string, name: RuntimeName = runtimeForThisMachine()): Promise<void> {
  const keepOnly = (folder: string, wanted: (entry: string) => boolean): void => {
    for (const entry of readdirSync(folder)) if (!wanted(entry)) rmSync(join(folder, entry), { recursive: true });
  };
  return installPackage(`${name}@${VERSION}`, folderOf(cache, name), (modules) => {
    if (name === 'onnxruntime-web') {
      return keepOnly(join(modules, name, 'dist'), (entry) => /^ort\.node\.min\.js$|threaded\.(mjs|wasm)$/.test(entry));
    }
    const binaries = join(modules, name, 'bin', 'napi-v6');
    keepOnly(binaries, (entry) => entry === process.platform);
    keepOnly(join(binaries, process.platform), (entry) => entry === process.arch);
  });
}

export function loadRuntime(cache: string, name: RuntimeName = runtimeForThisMachine()): Runtime {
  return createRequire(join(folderOf(cache, name), 'package.json'))(name);
}
