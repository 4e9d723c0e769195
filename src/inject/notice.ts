import { languageOf } from '../language/fold.ts';
import { clip } from '../language/size.ts';
import { shortId } from '../records.ts';
import type { Store } from '../store/store.ts';
import { inert } from './block.ts';
import type { Packet } from './packing.ts';

const WORDS = {
  en: {
    saved: 'saved',
    superseded: 'replacing',
    withdrawn: 'withdrew',
    restored: 'restored',
    more: (n: number) => `and ${n} more`,
    recalled: (n: number) => `recalled ${n}`,
  },
  zh: {
    saved: '已记下',
    superseded: '取代了',
    withdrawn: '已撤回',
    restored: '已恢复',
    more: (n: number) => `另有 ${n} 条`,
    recalled: (n: number) => `想起 ${n} 条`,
  },
};
const SHOWN = 2;
const EXCERPT_TOKENS = 16;

/** One short line for the person: what was just recalled, and what their session has changed since they last heard. */
export async function noticeFor(store: Store, session: string, packet?: Packet): Promise<string | undefined> {
  const changes = await store.changes.takeUnannounced(session);
  const memories = new Map(
    (await store.memories.byIds(changes.map(({ memory }) => memory))).map((memory) => [memory.id, memory]),
  );
  const given = packet?.items.filter((item) => item.given) ?? [];
  const words = WORDS[languageOf([...memories.values()][0]?.content ?? packet?.text.split('\n').at(-2) ?? '')];
  const told = changes.flatMap(({ kind, memory: id }) => {
    const memory = memories.get(id);
    const stillSo =
      memory && (kind === 'saved' || kind === 'restored' ? memory.status === 'active' : memory.status === kind);
    return stillSo && kind in words
      ? [`${words[kind as 'saved']} “${inert(clip(memory.content, EXCERPT_TOKENS))}”`]
      : [];
  });
  const ids = given
    .filter(({ kind }) => kind !== 'session')
    .slice(0, 3)
    .map(({ id }) => `#${shortId(id)}`);
  const recalled = given.length
    ? [
        `${words.recalled(given.length)}${ids.length ? ` (${ids.join(' ')}${given.length > ids.length ? ' …' : ''})` : ''}`,
      ]
    : [];
  const parts = [
    ...told.slice(0, SHOWN),
    ...(told.length > SHOWN ? [words.more(told.length - SHOWN)] : []),
    ...recalled,
  ];
  return parts.length ? `Stet: ${parts.join(', ')}` : undefined;
}
