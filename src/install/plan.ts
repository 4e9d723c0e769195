import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join, toNamespacedPath } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { parsedOrNull } from '../system/json.ts';
import { privateFolder } from '../system/paths.ts';
import type { Empties, jsonFile } from './json-edit.ts';
import type { tomlFile } from './toml-edit.ts';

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
  /** The text to start from when there is no file. */
  fresh: string;
  /** The text with Stet's part in it, or without. Both throw for a file that cannot be parsed. */
  add(text: string, empties: Empties): string;
  remove(text: string, empties: Empties): string;
}

/** Handed to an installer, not imported by it: its file is loaded for every hook, which needs no parser. */
export interface Formats {
  jsonFile: typeof jsonFile;
  tomlFile: typeof tomlFile;
}

export interface Installer {
  name: string;
  /** What the person must still do in the client. */
  lastStep?: string;
  /** Whether the client is on this machine. */
  isPresent(): boolean;
  files(launch: Launch, formats: Formats): ManagedFile[];
}

/** What a file was like before Stet, where the file alone cannot say. It holds none of the file's content. */
interface Receipt {
  /** The whole of a blank file, or null if there was none. */
  blank?: string | null;
  empties: Empties;
  /** The outermost folder that was made for it. */
  made?: string;
}

export interface Edit {
  file: ManagedFile;
  /** Null for a file that is to be deleted. */
  text: string | null;
  receipt: Receipt | undefined;
}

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
    const text = file.add(isBlank ? file.fresh : original!, receipt.empties);
    return text === original ? [] : [{ file, text, receipt }];
  });
}

export function planUninstall(home: string, files: ManagedFile[]): Edit[] {
  return files.flatMap((file) => {
    const original = read(file.path);
    if (!original?.trim()) return [];
    const { blank, empties } = receiptsIn(home)[file.path] ?? { empties: {} };
    const text = file.remove(original, empties);
    const before = blank === undefined ? text || null : blank;
    return text === original ? [] : [{ file, text: text === file.fresh ? before : text, receipt: undefined }];
  });
}

export function apply(home: string, edits: Edit[]): void {
  const receipts = receiptsIn(home);
  for (const { file, text, receipt } of edits) {
    const made = mkdirSync(dirname(file.path), { recursive: true }) ?? receipt?.made;
    writeFileAtomic.sync(
      receiptsPath(privateFolder(home)),
      JSON.stringify({ ...receiptsIn(home), [file.path]: receipt && { ...receipt, made } }),
    );
    if (text === null) rmSync(file.path);
    else writeFileAtomic.sync(file.path, text, existsSync(file.path) ? {} : { mode: 0o600 });
  }
  // Last, and innermost first, since several files may share a folder.
  for (const { file, text } of edits.toReversed()) {
    const made = receipts[file.path]?.made;
    if (text === null && made) removeWhileEmpty(dirname(file.path), made);
  }
}

function removeWhileEmpty(folder: string, outermost: string): void {
  if (!existsSync(folder) || readdirSync(folder).length) return;
  rmdirSync(folder);
  if (toNamespacedPath(folder) !== toNamespacedPath(outermost)) removeWhileEmpty(dirname(folder), outermost);
}

export function isInstalled(file: ManagedFile): boolean {
  const text = read(file.path);
  return Boolean(text?.trim()) && file.add(text!, {}) === text;
}
