import { randomUUID } from 'node:crypto';
import type { Candidate } from '../../src/capture/candidate.ts';
import { piecesOf, saveMemoryVectors } from '../../src/capture/embed.ts';
import { evidenceOf } from '../../src/capture/exchange.ts';
import { saveCandidate } from '../../src/capture/reconcile/reconcile.ts';
import { openEngine } from '../../src/engine/open.ts';
import { GRANITE } from '../../src/models/local/granite.ts';
import { CONFIDENCE, MEMORY_TYPES } from '../../src/records.ts';
import { DAY_MS } from '../../src/store/tables/projects.ts';
import { counted, note } from '../report.ts';
import { storeSession } from '../setting.ts';
import type { Rig } from './rig.ts';

export const SESSION_TURNS = 50;
const DAYS = 365;
const NOTE_EVERY_TURNS = 100_000;

/** Gives the rig's project a year of sessions with a memory each, as if all had been judged and embedded. */
export async function fill({ home, folder, generator }: Rig, size: number): Promise<void> {
  const engine = await openEngine({ home, background: false, embedder: () => undefined });
  const { runtime } = engine;
  const { project } = await runtime.resolver.ofFolder(runtime.store, folder);
  const model = GRANITE.name;
  for (let stored = 0; stored < size; stored += SESSION_TURNS) {
    if (stored % NOTE_EVERY_TURNS === 0) note(`Generating turns: ${counted(stored)} of ${counted(size)}`);
    const session = randomUUID();
    const at = Math.round(Date.now() - DAY_MS * (1 + DAYS * (1 - stored / size)));
    await runtime.store.transaction(async (store) => {
      await storeSession(store, project, session, generator.session(Math.min(SESSION_TURNS, size - stored), at));
      const turns = await store.turns.range(session, 0, SESSION_TURNS);
      const documents = turns.map(({ n, content }) => ({
        n,
        vectors: piecesOf(content).map(() => generator.vector()),
      }));
      await store.index.putVectors('turn', project, model, documents);
      await store.sessions.update(session, { judged: turns.length, embedded: turns.length, embedded_by: model });

      const candidate: Candidate = {
        project,
        session,
        at,
        content: generator.statement(),
        situation: turns[0]!.content,
        evidence: [evidenceOf(turns[0]!)],
        type: generator.pick(MEMORY_TYPES),
        confidence: CONFIDENCE.medium,
        origin: 'local',
        byPerson: true,
      };
      const memory = await saveCandidate({ ...runtime.plain(), store }, candidate, undefined);
      await saveMemoryVectors(store, model, memory, [generator.vector(), generator.vector()]);
    });
  }
  await engine.call('settle', {}, {});
  await engine.close();
}
