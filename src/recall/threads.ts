import { isAbsolute, relative } from 'node:path';
import { type Exchange, exchangesOf, placeKey } from '../capture/exchange.ts';
import { says, withoutFiller } from '../language/cues.ts';
import { plain, sentencesOf } from '../language/sentences.ts';
import { clip, tokensOf } from '../language/size.ts';
import type { Memory, Session } from '../records.ts';
import type { Store } from '../store/store.ts';

/** Where one session's work stood when it stopped. */
export interface Thread {
  session: string;
  at: number;
  goal: string;
  agreed: Memory[];
  /** Proposals that the person said yes to, which gave no memory. */
  accepted: string[];
  rejected: string[];
  files: string[];
  next: string | undefined;
  /** How Claude's last reply ended, for when no next step was named. */
  last: string | undefined;
}

const OPENING_TURNS = 12;
const CLOSING_TURNS = 80;
const LINE_TOKENS = 45;

const sentences = (text: string): string[] =>
  sentencesOf(text)
    .filter(({ text }) => !/^[|#]/.test(text))
    .map(({ text }) => withoutFiller(plain(text)))
    .filter(Boolean);
const line = (text: string): string => clip(text, LINE_TOKENS);
const hasSubstance = ({ prompt }: Exchange): boolean =>
  tokensOf(prompt) >= 4 && !(['pleasantry', 'resume', 'undo', 'remember'] as const).some((cue) => says(prompt, cue));

/** Reads a session's thread from its turns. Undefined for one that set out to do nothing. */
export async function threadOf(store: Store, session: Session): Promise<Thread | undefined> {
  const { id, turn_count } = session;
  const closingFrom = Math.max(OPENING_TURNS, turn_count - CLOSING_TURNS);
  const turns = [
    ...(await store.turns.range(id, 0, OPENING_TURNS)),
    ...(await store.turns.range(id, closingFrom, turn_count)),
  ];
  const evidence = await store.relations.evidenceIn([id]);
  const memories = await store.memories.byIds([...new Set(evidence.map(({ memory }) => memory))]);
  const retired = new Set(
    memories.filter(({ status }) => status === 'superseded' || status === 'withdrawn').map((memory) => memory.id),
  );
  const stale = new Set(evidence.filter(({ memory }) => retired.has(memory)).map(placeKey));
  const stated = evidence.filter(({ echo }) => !echo);
  const remembered = new Set(stated.map(placeKey));

  const exchanges = exchangesOf(turns.filter((turn) => turn.quotable && !stale.has(placeKey(turn))));
  const opening = exchanges.find(hasSubstance);
  if (!opening) return undefined;
  const unremembered = (exchange: Exchange): boolean =>
    exchange !== opening && !remembered.has(placeKey(exchange.turns[0]!));
  const accepted = exchanges.flatMap((exchange, i) => {
    const offer =
      i > 0 &&
      unremembered(exchange) &&
      says(exchange.prompt, 'choice') &&
      sentences(exchanges[i - 1]!.reply).some((text) => says(text, 'recommendation'));
    return (offer && sentences(exchange.reply)[0]) || [];
  });
  const rejected = exchanges
    .filter(unremembered)
    .flatMap(({ prompt }) =>
      sentences(prompt).filter(
        (text) =>
          says(text, 'rejection') && !says(text, 'question') && !says(text, 'stillBroken') && tokensOf(text) > 3,
      ),
    );
  const ending = exchanges
    .slice(-2)
    .flatMap(({ prompt, reply }) => [...sentences(prompt), ...sentences(reply).slice(-6)]);
  const nextAt = ending.findLastIndex((text) => says(text, 'nextStep') && tokensOf(text) > 2);
  const next = ending[nextAt]?.match(/[:：]$/) ? ending.slice(nextAt, nextAt + 3).join(' ') : ending[nextAt];
  const last = sentences(exchanges.findLast(hasSubstance)!.reply)
    .filter((text) => !says(text, 'narration'))
    .slice(-2)
    .join(' ');

  return {
    session: id,
    at: session.last_at,
    goal: line(sentences(opening.prompt).slice(0, 2).join(' ')),
    agreed: memories
      .filter(
        (memory) =>
          memory.status === 'active' && memory.type === 'decision' && stated.some((row) => row.memory === memory.id),
      )
      .sort((a, b) => b.stated_at - a.stated_at),
    accepted: accepted.slice(-3).map(line),
    rejected: rejected.slice(-3).map(line),
    files: session.files
      .slice(-8)
      .map((file) => (session.folder && isAbsolute(file) ? relative(session.folder, file) : file)),
    next: next && line(next),
    last: last ? line(last) : undefined,
  };
}

/** The threads of a project's latest sessions, latest first, leaving out `current`. */
export async function recentThreads(
  store: Store,
  project: string,
  current: string | undefined,
  most: number,
  within?: [number, number][],
): Promise<Thread[]> {
  const threads: Thread[] = [];
  for (const session of await store.sessions.list({ project, attended: true, limit: within ? 60 : most + 6 })) {
    if (session.id === current) continue;
    if (within && !within.some(([start, end]) => session.last_at >= start && session.started_at < end)) continue;
    const thread = await threadOf(store, session);
    if (thread && threads.push(thread) === most) break;
  }
  return threads;
}
