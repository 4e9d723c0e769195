import type { Context } from '../../context.ts';
import { says } from '../../language/cues.ts';
import { tokensOf } from '../../language/size.ts';
import { termsOf } from '../../language/terms.ts';
import { Retrieval } from '../../recall/retrieve.ts';
import { GLOBAL, type Memory, type Session } from '../../records.ts';
import { DEPTH, EMBEDDING, READER } from '../../tuning.ts';
import { type Exchange, exchangesOf } from '../exchange.ts';
import { INSTRUCTIONS, type Reading, requestText } from './request.ts';

export interface Batch extends Reading {
  project: string;
  /** Each session in it, and how far it will then have been read. */
  sessions: Map<string, { session: Session; until: number }>;
}

const SESSIONS_IN_VIEW = 500;
const TURNS_IN_VIEW = 2000;
const MOST_PAIRS = 6;
const TOKENS_AN_EXCHANGE = 950;

/**
 * The next stretch of one project's unread exchanges. A short one waits for more to come, unless `eager`.
 * Only what the local judge has been through is read, so that its drafts are there to be corrected.
 */
export async function nextBatch(context: Context, eager: boolean): Promise<Batch | undefined> {
  const waiting = (await context.store.sessions.behind({ name: 'read' }, SESSIONS_IN_VIEW)).filter(
    ({ judged, readable }) => judged >= readable,
  );
  for (const [project, sessions] of Map.groupBy(waiting, (session) => session.project)) {
    const batch = await exchangesFor(context, project, sessions);
    const settled = sessions.every(({ last_at }) => context.now - last_at > READER.patienceMs);
    if (eager || settled || batch.exchanges.length >= READER.fewestExchanges) return withMemories(context, batch);
  }
  return undefined;
}

async function exchangesFor({ store }: Context, project: string, sessions: Session[]): Promise<Batch> {
  const queue: { exchange: Exchange; session: Session }[] = [];
  const batch: Batch = {
    project,
    sessions: new Map(),
    exchanges: [],
    leadIns: new Map(),
    drafts: [],
    known: [],
    pairs: [],
  };
  const isFull = (): boolean => queue.length >= READER.mostExchanges + READER.fewestExchanges;
  for (const session of sessions) {
    if (isFull()) break;
    const allowed = session.mode === 'on' && !(await store.projects.get(project))?.excluded;
    const until = allowed ? Math.min(session.readable, session.read + TURNS_IN_VIEW) : session.readable;
    const turns = allowed ? await store.turns.range(session.id, session.read, until) : [];
    // The reply that ends an exchange may have come after its prompt was read.
    if (turns[0] && turns[0].exchange < session.read)
      turns.unshift(...(await store.turns.range(session.id, turns[0].exchange, session.read)));
    const exchanges = exchangesOf(turns).filter(
      ({ prompt, reply }) => (prompt || reply) && !(says(prompt, 'pleasantry') && reply.length < 80),
    );
    const [before] = turns[0] ? await store.turns.range(session.id, turns[0].seq - 1, turns[0].seq) : [];
    if (before && exchanges[0]) batch.leadIns.set(exchanges[0], exchangesOf([before])[0]!.reply);
    queue.push(...exchanges.map((exchange) => ({ exchange, session })));
    batch.sessions.set(session.id, { session, until });
  }
  // A remainder too small for a call of its own goes with this one.
  const left = isFull() ? queue.splice(READER.mostExchanges) : [];
  for (const { exchange, session } of left.toReversed())
    batch.sessions.set(session.id, { session, until: exchange.turns[0]!.seq });
  return { ...batch, exchanges: queue.map(({ exchange }) => exchange) };
}

/** Adds the drafts, then as many doubtful pairs and nearby memories as the exchanges leave room for. */
async function withMemories(context: Context, batch: Batch): Promise<Batch> {
  const { store, space } = context;
  const { project, exchanges } = batch;
  const firsts = new Set(exchanges.map(({ turns }) => turns[0]!.id));
  const evidence = (await store.relations.evidenceIn([...batch.sessions.keys()])).filter(
    ({ turn, echo }) => !echo && firsts.has(turn),
  );
  const cited = (await store.memories.byIds(evidence.map(({ memory }) => memory))).filter(
    ({ status }) => status !== 'withdrawn',
  );
  const elsewhere = new Set(
    (await store.relations.evidenceFor(cited.map(({ id }) => id)))
      .filter(({ turn, echo }) => !echo && !firsts.has(turn))
      .map(({ memory }) => memory),
  );
  const edited = new Set(
    (await store.changes.of(cited.map(({ id }) => id)))
      .filter(({ kind }) => kind === 'edited' || kind === 'restored')
      .map(({ memory }) => memory),
  );
  const drafts = cited.filter(
    ({ id, origin, pinned }) => origin === 'local' && !pinned && !elsewhere.has(id) && !edited.has(id),
  );
  const isDraft = (id: string | null): boolean => drafts.some((draft) => draft.id === id);

  const projects = [project, GLOBAL];
  const nearby: number[][] = [];
  for (const { prompt, reply } of exchanges) {
    const text = `${prompt.slice(0, 300)}\n${reply.slice(0, 200)}`;
    const terms = [...new Set(termsOf(text))];
    const index = await Retrieval.open(context, { kind: 'memory', projects }, terms);
    const vector = Promise.resolve(
      index.shelves.documents > drafts.length ? space?.embed([text], { maxTokens: EMBEDDING.promptTokens }) : undefined,
    ).then((vectors) => vectors?.[0]);
    nearby.push(await index.candidates({ terms, vector }, { ...DEPTH.promptMemories, candidates: 3 }));
  }
  const inTurn = [0, 3, 1, 4, 2, 5].flatMap((place) => nearby.flatMap((keys) => keys[place] ?? []));
  const near = (await store.memories.byKeys(inTurn, projects)).sort(
    (a, b) => inTurn.indexOf(a.n) - inTurn.indexOf(b.n),
  );
  const retiredByDrafts = await store.memories.list({ supersededBy: drafts.map(({ id }) => id) });
  const standing = [...retiredByDrafts, ...[...cited, ...near].filter(({ status }) => status === 'active')].filter(
    ({ id }) => !isDraft(id),
  );
  const known = [...new Map(standing.map((memory) => [memory.id, memory])).values()].slice(0, READER.knownMemories);

  const pairs: [Memory, Memory][] = [];
  for (const { memory, other } of (await store.relations.conflicts({ projects: [project] }))
    .filter((pair) => !isDraft(pair.memory) && !isDraft(pair.other))
    .slice(0, MOST_PAIRS)) {
    pairs.push([(await store.memories.get(memory))!, (await store.memories.get(other))!]);
  }
  const full = { ...batch, drafts, known, pairs };
  const allowance = Math.max(exchanges.length, 5) * TOKENS_AN_EXCHANGE;
  while (full.known.length && tokensOf(INSTRUCTIONS + requestText(full)) > allowance) full.known.pop();
  return full;
}
