// claude-mem knows a project by its folder's bare name, which two projects may share.
import { existsSync } from 'node:fs';
import type { Store } from '../../store/store.ts';
import { maskSecrets } from '../redact/patterns.ts';
import type { Intake, Mapping } from './intake.ts';

export interface Whereabouts {
  /** Claude Code's id for the session. */
  id: string;
  /** The id that it is stored under. */
  storedAs: string;
  /** The folder's name, or `parent/worktree`. */
  name: string;
  /** Where its first tool ran, if the database says. */
  cwd: string | undefined;
}

type Target = Pick<Mapping, 'project' | 'name' | 'by'>;

const parentName = ({ name }: Whereabouts): string => name.split('/')[0]!;

/** The working folder, less any `cd` into it. */
function folderOf(session: Whereabouts): string | undefined {
  const parts = session.cwd?.split(/(?=[\\/])/) ?? [];
  const last = parts.findLastIndex((part) => part.slice(1) === parentName(session));
  if (last >= 0) return parts.slice(0, last + 1).join('');
  return session.cwd && existsSync(session.cwd) ? session.cwd : undefined;
}

async function targetOf(store: Store, project: string, by: Target['by']): Promise<Target> {
  return { project, by, name: (await store.projects.get(project))?.name ?? project };
}

/** The project of each session, by its id. A real path is trusted first, and a name only where one project has it. */
export async function projectsOf(sessions: Whereabouts[], intake: Intake): Promise<Map<string, string>> {
  const { store, resolver } = intake.job;
  const known = await store.projects.list();
  const knownFolders = new Set(known.flatMap(({ folders }) => folders));
  const projects = new Map<string, string>();

  for (const [name, group] of Map.groupBy(sessions, parentName)) {
    const namesakes = known.filter((project) =>
      [project.name, ...project.folders].some(
        (path) => path.split(/[\\/]/).at(-1)!.toLowerCase() === name.toLowerCase(),
      ),
    );
    const namesake = namesakes.length === 1 ? await targetOf(store, namesakes[0]!.id, 'name') : undefined;
    const folders = new Set(group.flatMap((session) => folderOf(session) ?? []));
    const byFolder = new Map<string | undefined, Target>();
    for (const folder of folders) {
      const hasMoved = folders.size === 1 && !existsSync(folder) && !knownFolders.has(folder);
      const find = async (tx: Store): Promise<Target> =>
        targetOf(tx, (await resolver.ofFolder(tx, folder, 'remembered')).project, 'folder');
      byFolder.set(folder, (hasMoved && namesake) || (await intake.locate(find)));
    }

    const targets = new Map<Whereabouts, Target>();
    for (const session of group) {
      const stored = (await store.sessions.get(session.storedAs)) ?? (await store.sessions.get(session.id));
      const target = byFolder.get(folderOf(session));
      if (stored && stored.project !== target?.project)
        targets.set(session, await targetOf(store, stored.project, 'folder'));
      else if (target) targets.set(session, target);
    }

    async function byName(): Promise<Target> {
      const placed = [...new Map(targets.values().map((target) => [target.project, target])).values()];
      if (placed.length === 1) return placed[0]!;
      if (!placed.length && namesake) return namesake;
      const own = `${maskSecrets(name)}${placed.length || namesakes.length ? ' (claude-mem)' : ''}`;
      return { project: await intake.named(own), name: own, by: 'new' };
    }
    const rest = targets.size < group.length ? await byName() : undefined;
    const targetFor = (session: Whereabouts): Target => targets.get(session) ?? rest!;
    for (const session of group) projects.set(session.id, targetFor(session).project);
    for (const alike of Map.groupBy(group, (session) => `${session.name}\0${targetFor(session).project}`).values())
      intake.tally.mappings.push({
        from: maskSecrets(alike[0]!.name),
        ...targetFor(alike[0]!),
        sessions: alike.length,
      });
  }
  return projects;
}
