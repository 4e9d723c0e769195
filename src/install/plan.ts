import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parsedOrNull } from '../system/json.ts';
import { privateFolder } from '../system/paths.ts';
import { type Empties, holds, type JsonEntry, withEntry, withoutEntry } from './json-edit.ts';

/** How a client starts Stet: a real executable and its first arguments, with no shell. */
export interface Launch {
  command: string;
  args: string[];
}

/** What Stet keeps in one of a client's files. */
export interface ManagedFile {
  path: string;
  /** In words, for the person to agree to. */
  summary: string;
  entries: JsonEntry[];
}

export interface Installer {
  name: string;
  files(launch: Launch): ManagedFile[];
}

/** What a file was like before Stet, where the file alone cannot say. It holds none of the file's content. */
interface Receipt {
  /** The whole of a blank file, or null if there was none. */
  blank?: string | null;
  empties: Empties;
}

export interface Edit {
  file: ManagedFile;
  /** Null for a file that is to be deleted. */
  text: string | null;
  receipt: Receipt | undefined;
}

const NEW_FILE = '{}\n';
const receiptsPath = (home: string): string => join(home, 'installed.json');
const read = (path: string): string | null => (existsSync(path) ? readFileSync(path, 'utf8') : null);
const receiptsIn = (home: string): Record<string, Receipt> =>
  (parsedOrNull(read(receiptsPath(home)) ?? '') ?? {}) as Record<string, Receipt>;

/** The edits that set-up would make. It throws, having written nothing, if any of the files cannot be parsed. */
export function planInstall(home: string, files: ManagedFile[]): Edit[] {
  return files.flatMap((file) => {
    const original = read(file.path);
    const isBlank = !original?.trim();
    const receipt: Receipt = isBlank
      ? { blank: original, empties: {} }
      : (receiptsIn(home)[file.path] ?? { empties: {} });
    const text = file.entries.reduce(
      (so, entry) => withEntry(so, file.path, entry, receipt.empties),
      isBlank ? NEW_FILE : original!,
    );
    return text === original ? [] : [{ file, text, receipt }];
  });
}

export function planUninstall(home: string, files: ManagedFile[]): Edit[] {
  return files.flatMap((file) => {
    const original = read(file.path);
    if (!original?.trim()) return [];
    const { blank, empties } = receiptsIn(home)[file.path] ?? { empties: {} };
    const text = file.entries.reduce((so, entry) => withoutEntry(so, file.path, entry, empties), original);
    return text === original
      ? []
      : [{ file, text: text === NEW_FILE && blank !== undefined ? blank : text, receipt: undefined }];
  });
}

export function apply(home: string, edits: Edit[]): void {
  for (const { file, text, receipt } of edits) {
    writeFileAtomic.sync(
      receiptsPath(privateFolder(home)),
      JSON.stringify({ ...receiptsIn(home), [file.path]: receipt }),
    );
    mkdirSync(dirname(file.path), { recursive: true });
    if (text === null) rmSync(file.path);
    else writeFileAtomic.sync(file.path, text, existsSync(file.path) ? {} : { mode: 0o600 });
  }
}

export function isInstalled({ path, entries }: ManagedFile): boolean {
  const text = read(path);
  return Boolean(text?.trim()) && entries.every((entry) => holds(text!, path, entry));
}
