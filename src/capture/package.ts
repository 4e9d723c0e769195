import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative } from 'node:path';
import type { Session } from '../records.ts';

const PACKAGE_MARKS = [
  'package.json',
  'Cargo.toml',
  'go.mod',
  'pyproject.toml',
  'pom.xml',
  'build.gradle',
  'build.gradle.kts',
  'pubspec.yaml',
];

/** The package of a monorepo that a statement is about: the one it names, else the one its session works in. */
export function packageOf({ folder, files }: Pick<Session, 'folder' | 'files'>, content: string): string | null {
  let root = folder;
  while (root && !existsSync(join(root, '.git'))) root = dirname(root) === root ? null : dirname(root);
  if (!root || !folder) return null;
  const top = root;
  function holding(path: string): string | null {
    const within = relative(top, path);
    if (!within || within.startsWith('..') || isAbsolute(within)) return null;
    return PACKAGE_MARKS.some((mark) => existsSync(join(path, mark)))
      ? within.replaceAll('\\', '/')
      : holding(dirname(path));
  }
  const named = (content.match(/[\w@-][\w@.-]{0,60}(?:\/[\w@.-]{1,60}){1,8}/g) ?? []).map((path) =>
    join(top, path.replace(/\.$/, '')),
  );
  for (const paths of [named, [folder], files]) {
    const packages = new Set(paths.map(holding).filter(Boolean));
    if (packages.size) return packages.size === 1 ? [...packages][0]! : null;
  }
  return null;
}
