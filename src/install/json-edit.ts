// Adds values to a JSON file and takes them out again, moving no other byte.
import {
  findNodeAtLocation,
  getNodePath,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import { StetError } from '../system/errors.ts';
import type { ManagedFile } from './plan.ts';

/** One thing that Stet keeps in someone else's file. */
export interface JsonEntry {
  /** The property to set or, with `isOurs`, the array to add to. */
  path: string[];
  value: unknown;
  /** Tells Stet's elements of that array, however an older set-up wrote them. */
  isOurs?(element: unknown): boolean;
  /** The client allows comments in this file. */
  amidComments?: boolean;
}

/** The text inside each container that was there and empty before Stet, by its path. Others go when they are empty. */
export type Empties = Record<string, string>;

function rootOf(text: string, file: string, { amidComments }: JsonEntry): Node {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\ufeff/, ' '), errors, { disallowComments: !amidComments });
  const [error] = errors;
  if (!error && root?.type === 'object') return root;
  const why = error
    ? `${printParseErrorCode(error.error)} on line ${text.slice(0, error.offset).split('\n').length}`
    : 'it is not an object';
  throw new StetError('invalid', `${file} is not valid JSON (${why}), so nothing was changed. Mend it and try again.`);
}

const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);
const endOf = (node: Node): number => node.offset + node.length;

function append(text: string, container: Node, depth: number, key: string | undefined, value: unknown): string {
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const lineAt = (level: number): string => (text.includes('\r\n') ? '\r\n' : '\n') + unit.repeat(level);
  const item =
    lineAt(depth + 1) +
    (key === undefined ? '' : `${JSON.stringify(key)}: `) +
    JSON.stringify(value, null, unit).replaceAll('\n', lineAt(depth + 1));
  const last = container.children!.at(-1);
  if (last) return splice(text, endOf(last), endOf(last), `,${item}`);
  const inner = text.slice(container.offset + 1, endOf(container) - 1);
  return splice(text, container.offset + 1, endOf(container) - 1, item + (inner.trim() ? inner : lineAt(depth)));
}

function ownNodes(node: Node | undefined, { isOurs }: JsonEntry): Node[] {
  if (!node || !isOurs) return node ? [node] : [];
  // Someone may have put a hook of their own into Stet's group, so it looks inside what is not wholly Stet's.
  const search = (within: Node): Node[] =>
    (within.children ?? []).flatMap((child) =>
      within.type === 'array' && isOurs(getNodeValue(child)) ? [child] : search(child),
    );
  return search(node);
}

function holds(text: string, file: string, entry: JsonEntry): boolean {
  const own = ownNodes(findNodeAtLocation(rootOf(text, file, entry), entry.path), entry);
  return own.length === 1 && JSON.stringify(getNodeValue(own[0]!)) === JSON.stringify(entry.value);
}

export function withEntry(original: string, file: string, entry: JsonEntry, empties: Empties): string {
  if (holds(original, file, entry)) return original;
  const text = withoutEntry(original, file, entry, empties);
  const root = rootOf(text, file, entry);
  const { path, isOurs } = entry;
  let depth = path.length;
  while (!findNodeAtLocation(root, path.slice(0, depth))) depth--;
  const container = findNodeAtLocation(root, path.slice(0, depth))!;
  const wanted = depth === path.length ? 'array' : 'object';
  if (container.type !== wanted)
    throw new StetError(
      'invalid',
      `In ${file}, "${path.slice(0, depth).join('.')}" should be an ${wanted}, so nothing was changed.`,
    );
  if (!container.children!.length)
    empties[path.slice(0, depth).join('.')] = text.slice(container.offset + 1, endOf(container) - 1);
  const leaf = isOurs && depth < path.length ? [entry.value] : entry.value;
  return append(
    text,
    container,
    depth,
    path[depth],
    path.slice(depth + 1).reduceRight((value, key) => ({ [key]: value }), leaf),
  );
}

export function withoutEntry(text: string, file: string, entry: JsonEntry, empties: Empties): string {
  const [own] = ownNodes(findNodeAtLocation(rootOf(text, file, entry), entry.path), entry);
  return own ? withoutEntry(removed(text, own, empties), file, entry, empties) : text;
}

/** The exact inverse of `append`, which also takes away the containers that were made for the value. */
function removed(text: string, value: Node, empties: Empties): string {
  const item = value.parent!.type === 'property' ? value.parent! : value;
  const container = item.parent!;
  const siblings = container.children!;
  const place = siblings.indexOf(item);
  if (place > 0) return splice(text, endOf(siblings[place - 1]!), endOf(item));
  if (siblings.length > 1) return splice(text, item.offset, siblings[1]!.offset);
  const inner = empties[getNodePath(container).join('.')];
  return inner === undefined && container.parent
    ? removed(text, container, empties)
    : splice(text, container.offset + 1, endOf(container) - 1, inner);
}

export const jsonFile = (path: string, summary: string, entries: JsonEntry[]): ManagedFile => ({
  path,
  summary,
  fresh: '{}\n',
  add: (text, empties) => entries.reduce((so, entry) => withEntry(so, path, entry, empties), text),
  remove: (text, empties) => entries.reduce((so, entry) => withoutEntry(so, path, entry, empties), text),
});
