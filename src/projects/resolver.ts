import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { GLOBAL, UNFILED } from '../records.ts';
import type { Folder } from '../store/schema.ts';
import type { Store } from '../store/store.ts';
import { dropState, mergeProjects } from '../store/upkeep.ts';
import { StetError } from '../system/errors.ts';
import { type Identity, identify, realFolder, rootCommit } from './identity.ts';

export interface Place {
  project: string;
  /** Where the repository's files are, if they are on this machine. */
  root: string | null;
  excluded: boolean;
}

const FRESH_MS = 30_000;

function withParents(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withParents(dirname(path))];
}

/** The project that holds this one's memories today: itself, unless the person has merged it into another. */
export async function survivorOf(store: Store, project: string): Promise<string> {
  // An imported file can hold any chain of merges, a loop too.
  const seen = new Set<string>();
  let current = project;
  while (!seen.has(current)) {
    seen.add(current);
    current = (await store.state.get<string>(`merged ${current}`)) ?? current;
  }
  return current;
}

/** Merges two projects for good: any clone of the first, seen yet or not, belongs to the second. */
export function mergeForGood(store: Store, from: string, into: string): Promise<void> {
  return store.transaction(async (tx) => {
    await mergeProjects(tx, from, into);
    await dropState(tx, `merged ${into}`);
    await tx.state.set(`merged ${from}`, into);
  });
}

/** Says which project a folder or a name stands for. It asks git at most twice a minute for a folder. */
export class ProjectResolver {
  readonly #asked = new Map<string, { identity: Promise<Identity>; at: number }>();

  /**
   * `now` asks the folder as it is, and remembers the answer. `remembered` is for old transcripts: the folder may
   * since have gone or been used for something else, so what was seen at the time comes first.
   */
  async ofFolder(store: Store, given: string, when: 'now' | 'recent' | 'remembered' = 'recent'): Promise<Place> {
    const path = realFolder(given);
    const known = (await store.projects.folders(withParents(path))).sort((a, b) => b.path.length - a.path.length);
    const seen = known.find((folder) => folder.path === path);
    const link = known.find((folder) => folder.linked);
    const exists = existsSync(path);
    if (seen && (!exists || when === 'remembered')) return placeOf(store, (link ?? seen).project, exists ? path : null);

    const identity = await this.#identify(path, when === 'now');
    const root = exists ? identity.root : null;
    if (link || seen?.identity === identity.id) return placeOf(store, (link ?? seen)!.project, root);
    const project = await survivorOf(store, identity.id);
    await store.projects.ensure(project, identity.name);
    if (seen && (await hasGrownInto(seen, identity))) {
      if ((await store.projects.get(seen.project))?.excluded) await store.projects.update(project, { excluded: true });
      await mergeProjects(store, seen.project, project);
    }
    await store.projects.saveFolder({ path, identity: identity.id, project, linked: false });
    return placeOf(store, project, root);
  }

  /** A project by its id or its name. With `create`, a name that is new makes one. */
  async named(store: Store, name: string, create = false): Promise<Place> {
    const id = await survivorOf(store, name);
    if (id === GLOBAL || id === UNFILED || (await store.projects.get(id))) return placeOf(store, id, null);
    const projects = await store.projects.list();
    const wanted = name.toLowerCase();
    const exact = projects.filter((project) => project.name.toLowerCase() === wanted);
    const matches = exact.length
      ? exact
      : projects.filter((project) => project.name.toLowerCase().endsWith(`/${wanted}`));
    if (matches.length > 1) {
      throw new StetError(
        'invalid',
        `"${name}" could be ${matches.map(({ id }) => id).join(' or ')}. Give one of those in full.`,
      );
    }
    if (matches[0]) return placeOf(store, matches[0].id, matches[0].folders.find(existsSync) ?? null);
    if (!create) throw new StetError('not-found', `There is no project "${name}". \`stet projects\` lists them.`);
    await store.projects.ensure(name, name);
    return placeOf(store, name, null);
  }

  #identify(path: string, afresh: boolean): Promise<Identity> {
    const asked = this.#asked.get(path);
    if (asked && !afresh && Date.now() - asked.at < FRESH_MS) return asked.identity;
    const identity = identify(path);
    this.#asked.set(path, { identity, at: Date.now() });
    return identity;
  }
}

async function placeOf(store: Store, project: string, root: string | null): Promise<Place> {
  return { project, root, excluded: (await store.projects.get(project))?.excluded ?? false };
}

/** A plain folder may become a repository, and a repository may gain a remote. Two remotes never merge. */
async function hasGrownInto(seen: Folder, identity: Identity): Promise<boolean> {
  if (seen.project !== seen.identity || identity.id === UNFILED || identity.id.startsWith('path:')) return false;
  return seen.identity.startsWith('path:') || seen.identity === (await rootCommit(identity.root));
}
