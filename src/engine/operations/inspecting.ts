import { type Estimate, estimateReading, spendingOf, spentOn } from '../../capture/reader/spending.ts';
import { STATUSES, type Status } from '../../records.ts';
import type { Backup } from '../../store/backend.ts';
import { type IndexHealth, indexHealth, rebuildIndexes } from '../../store/upkeep.ts';
import { StetError } from '../../system/errors.ts';
import { type Call, placeOf } from '../call.ts';
import type { Checked } from '../schemas.ts';

export interface StatusReport {
  project: {
    id: string;
    name: string;
    turns: number;
    memories: Record<Status, number>;
    conflicts: number;
    outdated: number;
  };
  store: { projects: number; turns: number; memories: number; skippedLines: number };
  embedder: { model: string | null; trouble: string | null; fitted: boolean; waiting: number };
  /** Turns that the local judge has not reached. */
  unjudged: number;
  reader: {
    llm: string;
    dailyTokens: number;
    tokensToday: number;
    callsToday: number;
    waiting: number;
    lastFailure: string | null;
  };
}

export async function status(call: Call): Promise<StatusReport> {
  const { runtime, caller } = call;
  const { store, models, settings } = runtime;
  const { project: id } = await placeOf(call);
  const all = await store.projects.list();
  const own = all.find((project) => project.id === id);
  const counts = {} as Record<Status, number>;
  for (const state of STATUSES) counts[state] = await store.memories.count({ projects: [id], statuses: [state] });
  const spending = await spendingOf(store);
  const today = spentOn(spending, runtime.now());
  const model = models.model ?? '';
  return {
    project: {
      id,
      name: own?.name ?? id,
      turns: own?.turns ?? 0,
      memories: counts,
      conflicts: (await store.relations.conflicts({ projects: [id] })).length,
      outdated: await store.memories.count({ projects: [id], statuses: ['active'], outdated: true }),
    },
    store: {
      projects: all.filter(({ turns, memories }) => turns + memories).length,
      turns: all.reduce((sum, { turns }) => sum + turns, 0),
      memories: await store.memories.count({ statuses: ['active'] }),
      skippedLines: await store.sessions.skippedLines(),
    },
    embedder: {
      model: models.model ?? null,
      trouble: models.trouble ?? null,
      fitted: !models.needsFitting,
      waiting:
        (await store.sessions.backlog({ name: 'embed', model })) +
        (await store.memories.count({ notEmbeddedBy: model || '-' })),
    },
    unjudged: await store.sessions.backlog({ name: 'judge' }),
    reader: {
      llm:
        runtime.readerFor(caller)?.llm.replace(/\/\/[^/]*@|\?.*/, (secret) => (secret.startsWith('/') ? '//' : '')) ??
        'off',
      dailyTokens: settings.reader.dailyTokens,
      tokensToday: today.capped,
      callsToday: today.calls,
      waiting: await store.sessions.backlog({ name: 'read' }),
      lastFailure: spending.lastFailure,
    },
  };
}

export const estimate = ({ runtime }: Call): Promise<Estimate> => estimateReading(runtime.store);

export interface Health {
  /** What the database's own check found. */
  damage: string[];
  /** Indexes that do not match the rows. */
  indexes: IndexHealth[];
  rebuilt: boolean;
  /** Whether the embedder gave a vector just now. */
  embeds: boolean;
}

export async function health({ runtime, background }: Call, { fix }: Checked<'health'>): Promise<Health> {
  const { store } = runtime;
  const damage = await store.access.backend.damage();
  const wrong = async (): Promise<IndexHealth[]> =>
    (await store.transaction(indexHealth)).filter(
      ({ rows, withTerms, embedded, withVectors }) => rows !== withTerms || withVectors < embedded,
    );
  const rebuilt = Boolean(fix) && !damage.length && (await wrong()).length > 0;
  if (rebuilt) await runtime.inTurn(() => rebuildIndexes(store));
  const embeds = await runtime.withModels('urgent', async ({ space }) =>
    Boolean(await space?.embed([`health at ${Date.now()}`], { urgent: true })),
  );
  background.wake();
  return { damage, rebuilt, embeds, indexes: damage.length ? [] : await wrong() };
}

export async function backup({ runtime: { store } }: Call, { path }: Checked<'backup'>): Promise<Backup> {
  const { backups } = store.access.backend;
  if (backups) return backups.take(path);
  throw new StetError(
    'invalid',
    'This store is not a file. Back it up with the tools of its database, such as pg_dump.',
  );
}

export const UPKEEP_OPERATIONS = { status, estimate, health, backup };
