// Adds one table to a TOML file and takes it out again, moving no other byte.
import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { StetError } from '../system/errors.ts';
import type { ManagedFile } from './plan.ts';

type Table = Record<string, unknown>;

function parsed(text: string, file: string): Table {
  try {
    return parse(text.replace(/^\ufeff/, ''), { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw new StetError(
      'invalid',
      `${file} is not valid TOML (line ${error.line}), so nothing was changed. Mend it and try again.`,
    );
  }
}

/** The text less each table whose header matches, with the line break that `add` puts before it. */
function withoutTables(text: string, header: RegExp): string {
  const starts = [...text.matchAll(/^[ \t]*\[.*\][ \t]*(?:#.*)?$/gm)];
  const place = starts.findIndex(([line]) => header.test(line));
  if (place < 0) return text;
  const from = starts[place]!.index;
  const lines = text.slice(from, starts[place + 1]?.index).split(/(?<=\n)/);
  // Comments and blank lines after its last value belong to what follows.
  const own = lines.slice(0, lines.findLastIndex((line) => /^\s*[^\s#]/.test(line)) + 1);
  const after = text.slice(from + own.join('').length);
  const before = text.slice(0, from).replace(after ? /(?<=\n)\r?\n$/ : /\r?\n$/, '');
  return withoutTables(before + after, header);
}

/** A file in which Stet keeps `[group.name]`. Keys that the person has added to it are left while Stet's are right. */
export function tomlFile(path: string, summary: string, [group, name]: [string, string], value: Table): ManagedFile {
  const header = new RegExp(`^\\s*\\[${group}\\.${name}[.\\]]`);
  const notEditable = (): StetError =>
    new StetError(
      'invalid',
      `In ${path}, "${group}" is not written as [${group}.NAME] tables, so nothing was changed. Write it so and try again.`,
    );

  function apart(text: string): { own: Table | undefined; rest: Table } {
    const { [group]: members, ...others } = parsed(text, path);
    const { [name]: own, ...siblings } = (members ?? {}) as Record<string, Table>;
    return { own, rest: { ...others, [group]: siblings } };
  }

  /** The edit is textual, so the parser has the last word on whether it changed Stet's table alone. */
  function verified(original: string, text: string, holdsOwn: boolean): string {
    const before = apart(original);
    try {
      const after = apart(text);
      if (Boolean(after.own) === holdsOwn && isDeepStrictEqual(after.rest, before.rest)) return text;
    } catch (error) {
      if (!(error instanceof StetError)) throw error;
    }
    throw notEditable();
  }

  const remove = (text: string): string =>
    apart(text).own ? verified(text, withoutTables(text, header), false) : text;

  function add(original: string): string {
    const { own } = apart(original);
    if (own && Object.entries(value).every(([key, wanted]) => isDeepStrictEqual(own[key], wanted))) return original;
    const text = remove(original);
    const table = `${text && '\n'}${stringify({ [group]: { [name]: value } }).trim()}\n`;
    return verified(original, text + table.replaceAll('\n', text.includes('\r\n') ? '\r\n' : '\n'), true);
  }

  return { path, summary, fresh: '', add, remove };
}
