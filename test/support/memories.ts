import { randomUUID } from 'node:crypto';

/** Puts a memory straight into a store, so that no judge has a say in its state. */
export function plant(store, project, content, fields = {}) {
  const at = fields.stated_at ?? Date.now();
  return store.transaction((tx) =>
    tx.memories.insert({
      id: randomUUID(),
      project,
      content,
      type: 'fact',
      tags: [],
      confidence: 0.6,
      status: 'active',
      superseded_by: null,
      pinned: false,
      provisional: false,
      origin: 'local',
      situation: '',
      cues: [],
      package: null,
      anchors: [],
      outdated: null,
      source_session: null,
      source_turn: null,
      embedding_model: null,
      created_at: at,
      updated_at: at,
      stated_at: at,
      last_accessed: null,
      ...fields,
    }),
  );
}

/** Two memories that are up for review as a pair. */
export async function plantConflict(store, project, olderContent, newerContent) {
  const older = await plant(store, project, olderContent, { stated_at: Date.now() - 120_000 });
  const newer = await plant(store, project, newerContent, { stated_at: Date.now() - 60_000 });
  await store.relations.addConflict({ project, memory: newer.id, other: older.id, at: newer.stated_at });
  return { older, newer };
}
