// Which files an import takes, and which importer reads each.
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { messageOf, StetError } from '../../system/errors.ts';
import { autoMemory, isSlug } from './auto-memory.ts';
import { claudeAiExport, claudeAiZip } from './claude-ai.ts';
import { claudeCodeTranscript } from './claude-code.ts';
import { claudeMemDatabase } from './claude-mem.ts';
import type { Head, Importer } from './importer.ts';
import { megabytes } from './limits.ts';
import { markdownNotes } from './notes.ts';
import { jsonRecords } from './records.ts';
import { stetExport } from './stet-export.ts';
import { bytesOf } from './text.ts';

/** Tried in this order, and run in it: transcripts tell which project a folder is, which later kinds rely on. */
const IMPORTERS: Importer[] = [
  claudeCodeTranscript,
  stetExport,
  claudeMemDatabase,
  claudeAiZip,
  claudeAiExport,
  autoMemory,
  jsonRecords,
  markdownNotes,
];
const HEAD_BYTES = 128 * 1024;
const FILES_A_STEP = 200;
/** Folders that hold a session's by-products, or other people's files. */
const PASSED_OVER = /^(?:subagents|tool-results|node_modules|__MACOSX|\..*)$/;
const WORTH_OPENING = /\.(?:jsonl?|ndjson|md|markdown|zip|db|sqlite3?)$/i;
/** What shows that a folder is a repository or holds code, whose documents and data are nobody's notes. */
const SIGN_OF_CODE =
  /^(?:\.git|\.hg|\.svn|package\.json|pyproject\.toml|Cargo\.toml|go\.mod|pom\.xml|Makefile)$|\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|swift|rb|php|cs|c|cc|cpp|h|vue)$/;
/** Closing any handle on the store's own files would drop this process's locks on them. */
const OWN_FILE = /^stet\.db(?:-\w+)?$|\.lock$/;

export interface Found {
  path: string;
  size: number;
  importer: Importer;
}

/** A fault of one file, which does not stop the others, as one of the store does. */
export function faultOfFile(error: unknown): string | undefined {
  const code = (error as NodeJS.ErrnoException).code ?? '';
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'It is not UTF-8 text. Save it as UTF-8.';
  const isOwn = error instanceof StetError ? ['invalid', 'too-large'].includes(code) : /^E[A-Z]+$/.test(code);
  return isOwn ? messageOf(error) : undefined;
}

function importerFor(path: string, size: number): Importer | undefined {
  if (OWN_FILE.test(basename(path))) return undefined;
  const [start = Buffer.alloc(0)] = bytesOf(path, Math.min(size, HEAD_BYTES));
  const bytes = start as Buffer;
  const head: Head = { path, bytes, text: bytes.includes(0) ? '' : new TextDecoder().decode(bytes) };
  return IMPORTERS.find((importer) => importer.recognises(head));
}

function assertFits({ name, mostBytes = Infinity }: Importer, path: string, size: number): void {
  if (size > mostBytes)
    throw new StetError(
      'too-large',
      `${path} has ${megabytes(size)}, and the limit for ${name} is ${megabytes(mostBytes)}. Import it in parts.`,
    );
}

function refusal(path: string): StetError {
  const names = [...new Set(IMPORTERS.map(({ name }) => name))];
  return new StetError(
    'invalid',
    `${path} is not a file that Stet can import. It reads ${new Intl.ListFormat('en').format(names)}. Text must be saved as UTF-8.`,
  );
}

/** What a folder holds. Notes are taken only where neither code nor Claude Code's own files are. */
async function filesUnder(top: string, problems: string[]): Promise<Found[]> {
  const found: (Found & { amongWork: boolean })[] = [];
  const folders = [{ folder: top, amongWork: isSlug(basename(dirname(top))) }];
  let opened = 0;
  function attempt(path: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!faultOfFile(error)) throw error;
      problems.push(error instanceof StetError ? error.message : `${path}: ${faultOfFile(error)}`);
    }
  }

  for (const { folder, amongWork: inherited } of folders) {
    const files: string[] = [];
    let amongWork = inherited || isSlug(basename(folder)) || basename(folder) === '.claude';
    attempt(folder, () => {
      const entries = readdirSync(folder, { withFileTypes: true });
      amongWork ||= entries.some(({ name }) => SIGN_OF_CODE.test(name));
      for (const entry of entries.filter(({ name }) => !PASSED_OVER.test(name))) {
        if (entry.isDirectory()) folders.push({ folder: join(folder, entry.name), amongWork });
        else if (entry.isFile() && WORTH_OPENING.test(entry.name)) files.push(join(folder, entry.name));
      }
    });
    for (const path of files) {
      attempt(path, () => {
        const { size } = statSync(path);
        const importer = importerFor(path, size);
        if (importer && !(importer.loose && amongWork)) assertFits(importer, path, size);
        if (importer) found.push({ path, size, importer, amongWork });
      });
      if (++opened % FILES_A_STEP === 0) await setImmediate();
    }
  }

  const isClaudes = found.some(({ importer }) => importer === claudeCodeTranscript || importer === autoMemory);
  const taken = found.filter(({ importer, amongWork }) => !importer.loose || !(amongWork || isClaudes));
  const left = found.length - taken.length;
  if (left && !isSlug(basename(top)) && basename(top) !== 'projects')
    problems.push(
      `${top}: passed over ${left} Markdown or JSON ${left === 1 ? 'file' : 'files'} among code or transcripts. Name any that you want as memories.`,
    );
  return taken;
}

/** The files at or under these paths. A path that is missing, or a named file that cannot be taken, refuses them all. */
export async function filesAt(paths: string[], problems: string[]): Promise<Found[]> {
  const found: Found[][] = [];
  for (const path of new Set(paths)) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new StetError('not-found', `There is no file or folder at ${path}.`);
    if (stats.isDirectory()) {
      found.push(await filesUnder(path, problems));
      continue;
    }
    const importer = stats.isFile() && importerFor(path, stats.size);
    if (!importer) throw refusal(path);
    assertFits(importer, path, stats.size);
    if (!stats.size) problems.push(`${path}: it is empty`);
    found.push([{ path, size: stats.size, importer }]);
  }
  return found.flat().sort((a, b) => IMPORTERS.indexOf(a.importer) - IMPORTERS.indexOf(b.importer));
}
