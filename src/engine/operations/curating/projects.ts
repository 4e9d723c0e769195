import { statSync } from 'node:fs';
import { isAbsolute, join, sep } from 'node:path';
import { redact } from '../../../capture/redact/redact.ts';
import { realFolder } from '../../../projects/identity.ts';
import { mergeForGood } from '../../../projects/resolver.ts';
import { GLOBAL, UNFILED } from '../../../records.ts';
import { tallies } from '../../../store/figures.ts';
import type { ProjectSummary } from '../../../store/tables/projects.ts';
import { dropFolder, moveSessions } from '../../../store/upkeep.ts';
import { StetError } from '../../../system/errors.ts';
import { assertMayWrite, type Call, findSession, placeOf } from '../../call.ts';
import type { Checked } from '../../schemas.ts';
import { destination } from './scope.ts';

/** `memories` counts the active ones. */
export interface ProjectRecord extends ProjectSummary {
  /** The folders that the person has linked to it. */
  linked: string[];
  /** Whether it is the caller's. */
  current: boolean;
}

const isReserved = (project: string): boolean => project === GLOBAL || project === UNFILED;

export async function projects(call: Call): Promise<ProjectRecord[]> {
  const { store } = call.runtime;
  const { project: own } = await placeOf(call);
  const known = await store.projects.list();
  const reserved = [GLOBAL, UNFILED].map(
    (id) => known.find((project) => project.id === id) ?? { id, name: id, excluded: false, turns: 0, folders: [] },
  );
  const active = Map.groupBy(
    (await tallies(store.access)).filter(({ status }) => status === 'active'),
    ({ project }) => project,
  );
  const links = (await store.projects.folders(known.flatMap(({ folders }) => folders))).filter(({ linked }) => linked);
  return [...known.filter(({ id }) => !isReserved(id)), ...reserved].map((project) => ({
    ...project,
    memories: active.get(project.id)?.reduce((sum, { count }) => sum + count, 0) ?? 0,
    linked: links.filter((link) => link.project === project.id).map(({ path }) => path),
    current: project.id === own,
  }));
}

const recordOf = async (call: Call, id: string): Promise<ProjectRecord> =>
  (await projects(call)).find((project) => project.id === id)!;

/** A project that the person may change. */
async function changeable(call: Call, name: string, create = false): Promise<ProjectRecord> {
  const { store, resolver } = call.runtime;
  await assertMayWrite(call);
  const { project } = await resolver.named(store, create ? await redact(name) : name, create);
  if (!isReserved(project)) return recordOf(call, project);
  throw new StetError(
    'invalid',
    `"${project}" is not a project of its own. Use \`stet move\` for its memories, or \`stet projects assign\` for unfiled sessions.`,
  );
}

export async function renameProject(call: Call, input: Checked<'renameProject'>): Promise<ProjectRecord> {
  const { id } = await changeable(call, input.project);
  const name = (await redact(input.name)).trim();
  if (!name) throw new StetError('invalid', 'Nothing is left of that name once private spans are taken out.');
  const taken = (await projects(call)).some(
    (other) => other.id !== id && [other.id, other.name].some((used) => used.toLowerCase() === name.toLowerCase()),
  );
  if (taken)
    throw new StetError('invalid', `Another project is called "${name}". Pick another name, or merge the two.`);
  await call.runtime.store.projects.update(id, { name });
  return recordOf(call, id);
}

export async function mergeProject(call: Call, input: Checked<'mergeProject'>): Promise<ProjectRecord> {
  const { runtime, background } = call;
  const [from, into] = [await changeable(call, input.project), await changeable(call, input.into)];
  if (from.id === into.id) throw new StetError('invalid', `"${input.project}" and "${input.into}" are one project.`);
  if (from.excluded !== into.excluded)
    throw new StetError('invalid', 'Nothing was merged: only one of the two is excluded. Exclude both, or neither.');
  await runtime.inTurn(() => mergeForGood(runtime.store, from.id, into.id));
  background.wake();
  return recordOf(call, into.id);
}

export async function excludeProject(call: Call, input: Checked<'excludeProject'>): Promise<ProjectRecord> {
  const project = await changeable(call, input.project);
  await call.runtime.store.projects.update(project.id, { excluded: input.excluded });
  return { ...project, excluded: input.excluded };
}

export interface Linked {
  project: ProjectRecord;
  /** Projects that were seen in or under the folder. What they hold stays with them until they are merged. */
  left: ProjectRecord[];
}

export async function linkFolder(call: Call, input: Checked<'linkFolder'>): Promise<Linked> {
  const { store, resolver } = call.runtime;
  if (!isAbsolute(input.folder) || !statSync(input.folder, { throwIfNoEntry: false })?.isDirectory())
    throw new StetError('invalid', `${input.folder} is not a folder. Give the full path of one.`);
  const path = realFolder(input.folder);
  const place = await resolver.ofFolder(store, path, 'now');
  const under = (await projects(call)).filter(
    ({ id, folders }) => id === place.project || folders.some((folder) => folder.startsWith(join(path, sep))),
  );
  const excluded = under.find((project) => project.excluded);
  if (excluded)
    throw new StetError(
      'invalid',
      `Nothing was linked: "${excluded.name}" is excluded and lies there, and the link would end that. Include it first.`,
    );
  const { id } = await changeable(call, input.project, true);
  await store.projects.saveFolder({ path, identity: place.project, project: id, linked: true });
  return {
    project: await recordOf(call, id),
    left: under.filter((other) => other.id !== id && !isReserved(other.id) && other.memories + other.turns > 0),
  };
}

export async function unlinkFolder(call: Call, input: Checked<'unlinkFolder'>): Promise<{ folder: string }> {
  const { store } = call.runtime;
  await assertMayWrite(call);
  const folder = realFolder(input.folder);
  if (!(await store.projects.folders([folder]))[0]?.linked)
    throw new StetError('not-found', `${folder} is not linked. \`stet projects\` shows the links.`);
  await dropFolder(store, folder);
  return { folder };
}

export interface Assigned {
  project: string;
  sessions: number;
  turns: number;
  memories: number;
}

/** Files unfiled sessions under a project: those named, or else all. */
export async function assign(call: Call, input: Checked<'assign'>): Promise<Assigned> {
  const { runtime, background } = call;
  const { store } = runtime;
  const unfiled = (await store.sessions.list({ project: UNFILED })).map(({ id }) => id);
  const named = input.sessions && (await Promise.all(input.sessions.map((id) => findSession(call, id))));
  const filed = named?.find((id) => !unfiled.includes(id));
  if (filed) throw new StetError('invalid', `Nothing was assigned: session ${filed} is not unfiled.`);
  const sessions = [...new Set(named ?? unfiled)];
  if (!sessions.length) throw new StetError('not-found', 'There are no unfiled sessions.');
  const project = await destination(call, (await changeable(call, input.to, true)).id);
  const moved = await runtime.inTurn(() => moveSessions(store, sessions, UNFILED, project));
  background.wake();
  return { project, sessions: sessions.length, ...moved };
}
