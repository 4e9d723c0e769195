export const NODE_NEEDED = '22.19';

/** better-sqlite3 crashes the process on an older Node, so every way in asks this first. */
export function nodeIsTooOld(version: string = process.versions.node): boolean {
  return version.localeCompare(NODE_NEEDED, 'en', { numeric: true }) < 0;
}
