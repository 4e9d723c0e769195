import { closeSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { StetError } from '../../system/errors.ts';
import { claudeCodeTranscript } from './claude-code.ts';
import type { Importer } from './importer.ts';

const IMPORTERS: Importer[] = [claudeCodeTranscript];
const HEAD_BYTES = 128 * 1024;
/** Folders that hold a session's by-products, or nothing of a conversation's. */
const PASSED_OVER = new Set(['subagents', 'tool-results', 'node_modules', '.git']);

export function importerFor(path: string): Importer | undefined {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(HEAD_BYTES);
    const head = buffer.subarray(0, readSync(file, buffer, 0, HEAD_BYTES, 0));
    return IMPORTERS.find((importer) => importer.recognises(head, path));
  } finally {
    closeSync(file);
  }
}

function refusal(path: string): StetError {
  return new StetError(
    'invalid',
    `${path} is not a file that Stet can import. It reads ${IMPORTERS.map(({ name }) => name).join(', ')}, in UTF-8.`,
  );
}

function filesUnder(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? (PASSED_OVER.has(entry.name) ? [] : filesUnder(path)) : entry.isFile() ? [path] : [];
  });
}

/** The files at or under these paths. A path that is missing, or a named file of no known kind, refuses them all. */
export function filesAt(paths: string[]): string[] {
  return paths.flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new StetError('not-found', `There is no file or folder at ${path}.`);
    if (stats.isDirectory()) return filesUnder(path);
    if (!stats.isFile() || !importerFor(path)) throw refusal(path);
    return [path];
  });
}
