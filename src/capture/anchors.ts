// The check against the repository. A memory is marked only for what was once there and has gone.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { disowned } from '../language/cues.ts';
import { filesIn } from '../language/entities.ts';
import { git } from '../projects/identity.ts';
import type { Anchor, Memory } from '../records.ts';

const MANIFEST =
  /(?:^|\/)(?:package\.json|Cargo\.toml|go\.mod|pyproject\.toml|requirements[\w-]*\.txt|Gemfile|composer\.json|pubspec\.yaml|pom\.xml|build\.gradle(?:\.kts)?|Makefile|[Jj]ustfile)$/;
const SCRIPT = /\b(?:(?:npm|pnpm|yarn|bun) run|pnpm|yarn|make|just) ([a-z][\w:-]*\w)/g;
const NAME = /@?[A-Za-z][\w./-]*\w/g;
/** A declared name, as each kind of manifest writes one. */
const DECLARATION =
  /^\s*"(?<a>[^"]+)":\s*"[\^~>=*\dw]|^\s*["']?(?<b>[A-Za-z][\w./-]*)(?:\[.*\])?\s*(?:[=~><]=|= ["{][\^~\d v]|v\d|: \^)|^\s*gem ["'](?<c>[\w-]+)|<artifactId>(?<d>[\w.-]+)|^\s*\w+[ (]+["'][\w.-]+:(?<e>[\w.-]+)|^(?<f>[a-z][\w-]+)\s*$/gm;
const NOT_DEPENDENCIES = new Set([
  'version',
  'name',
  'edition',
  'node',
  'python',
  'description',
  'license',
  'main',
  'test',
  'build',
]);
const MOST_MANIFESTS = 60;
const HISTORY_COMMITS = '300';

const textOf = (path: string): string => (existsSync(path) ? readFileSync(path, 'utf8') : '');

function dependenciesIn(manifest: string): Set<string> {
  const names = [...manifest.matchAll(DECLARATION)].map(({ groups }) =>
    Object.values(groups!).find(Boolean)!.toLowerCase(),
  );
  return new Set(names.filter((name) => !NOT_DEPENDENCIES.has(name)));
}

function hasScript(manifest: string, name: string): boolean {
  return (
    manifest.includes(`"${name}":`) ||
    manifest
      .split('\n')
      .some((line) => line.startsWith(name) && /^[ :]/.test(line.slice(name.length)) && line.includes(':'))
  );
}

/** What a repository holds and what it held, since a memory may be older than Stet's first look. */
export class Repository {
  readonly #files: Map<string, string[]>;
  readonly #manifests: { path: string; text: string; dependencies: Set<string> }[];

  private constructor(files: string[], manifests: [path: string, text: string][]) {
    this.#files = Map.groupBy(files, (path) => posix.basename(path));
    this.#manifests = manifests.map(([path, text]) => ({ path, text, dependencies: dependenciesIn(text) }));
  }

  static async at(root: string): Promise<Repository> {
    const list = async (...args: string[]): Promise<string[]> =>
      ((await git(root, '-c', 'core.quotepath=off', ...args)) ?? '').split('\n').filter(Boolean);
    const tracked = await list('ls-files', '--cached', '--others', '--exclude-standard');
    const present = tracked.length ? tracked : existsSync(root) ? readdirSync(root) : [];
    const deleted = await list(
      'log',
      '-n',
      HISTORY_COMMITS,
      '--diff-filter=D',
      '--no-renames',
      '--name-only',
      '--format=',
    );
    const paths = present
      .filter((path) => MANIFEST.test(path))
      .sort((a, b) => a.length - b.length)
      .slice(0, MOST_MANIFESTS);
    const manifests = paths.map((path): [string, string] => [path, textOf(join(root, path))]);
    const patch = paths.length
      ? await list(
          'log',
          '-n',
          HISTORY_COMMITS,
          '-p',
          '-U0',
          '--no-ext-diff',
          '--no-textconv',
          '--src-prefix=a/',
          '--format=',
          '--',
          ...paths,
        )
      : [];
    const removed: [string, string][] = [];
    for (const line of patch) {
      if (line.startsWith('--- ')) removed.push([line.slice('--- a/'.length), '']);
      else if (line.startsWith('-') && removed.length) removed.at(-1)![1] += `${line.slice(1)}\n`;
    }
    return new Repository([...present, ...deleted], [...manifests, ...removed]);
  }

  /** What a memory names that is here, or once was. */
  anchorsOf(content: string, root: string): Anchor[] {
    const files = filesIn(content).flatMap((name): Anchor[] => {
      const path = name.replace(/^\.\//, '');
      const listed = this.#files.get(posix.basename(path))?.find((file) => `/${file}`.endsWith(`/${path}`));
      const found = listed ?? (!path.includes('..') && existsSync(join(root, path)) ? path : undefined);
      return found ? [{ kind: 'file', name, path: found }] : [];
    });
    const scripts = [...content.matchAll(SCRIPT)].flatMap(([said, name]): Anchor[] => {
      const file = said.startsWith('make') ? /Makefile$/ : said.startsWith('just') ? /ustfile$/ : /package\.json$/;
      const manifest = this.#manifests.find(({ path, text }) => file.test(path) && hasScript(text, name!));
      return manifest ? [{ kind: 'script', name: name!, path: manifest.path }] : [];
    });
    const dependencies = [...new Set(content.toLowerCase().match(NAME))].flatMap((name): Anchor[] => {
      const manifest = this.#manifests.find(({ dependencies }) => dependencies.has(name));
      return manifest ? [{ kind: 'dependency', name, path: manifest.path }] : [];
    });
    // "We dropped moment" is not made untrue by moment's absence.
    const given = disowned(content).join('\n').toLowerCase();
    return [...files, ...scripts, ...dependencies].filter(({ name }) => !given.includes(name.toLowerCase()));
  }
}

/** The name of the first of a memory's anchors that is not under `root`. It is quick enough for every injection. */
export function goneFrom(root: string, { anchors }: Pick<Memory, 'anchors'>): string | null {
  const gone = anchors?.find(({ kind, name, path }) => {
    if (kind === 'file') return !existsSync(join(root, path));
    const manifest = textOf(join(root, path));
    return kind === 'script' ? !hasScript(manifest, name) : !dependenciesIn(manifest).has(name);
  });
  return gone?.name ?? null;
}
