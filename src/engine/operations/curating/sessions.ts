import { clip } from '../../../language/size.ts';
import type { InjectedItem, Injection, Status } from '../../../records.ts';
import { firstLoggedPrompt, type SessionRow, sessionPage } from '../../../store/browsing.ts';
import type { Call } from '../../call.ts';
import { iso } from '../../present.ts';
import type { Checked } from '../../schemas.ts';
import { scopeOf } from './scope.ts';

const TITLE_TOKENS = 40;
const QUOTE_TOKENS = 80;

export interface SessionRecord extends Omit<SessionRow, 'at'> {
  at: string;
  /** The start of its first prompt. */
  title: string | null;
  first_turn: string | null;
}

export async function sessions(
  call: Call,
  { all, ...window }: Checked<'sessions'>,
): Promise<{ total: number; sessions: SessionRecord[] }> {
  const { store } = call.runtime;
  const { total, rows } = await sessionPage(store.access, await scopeOf(call, all), window);
  const records: SessionRecord[] = [];
  for (const row of rows) {
    const [first] = await store.turns.range(row.id, 0, 4);
    const title = first?.content ?? (await firstLoggedPrompt(store.access, row.id));
    records.push({ ...row, at: iso(row.at), title: title && clip(title, TITLE_TOKENS), first_turn: first?.id ?? null });
  }
  return { total, sessions: records };
}

export interface TimelineEntry extends Pick<Injection, 'n' | 'moment' | 'prompt' | 'need' | 'tokens'> {
  at: string;
  items: (InjectedItem & {
    /** A memory's words as they were then, or the start of a turn. Null for a summary of a session. */
    content: string | null;
    /** What has become of a memory since. */
    now: Exclude<Status, 'active'> | 'edited' | null;
  })[];
}

/** What a session was given and why, latest first. */
export async function timeline(
  { runtime: { store } }: Call,
  { session, limit, offset }: Checked<'timeline'>,
): Promise<{ entries: TimelineEntry[]; more: boolean }> {
  const logged = await store.injections.list({ session, limit: offset + limit + 1 });
  const page = logged.slice(offset, offset + limit);
  const ids = [...new Set(page.flatMap(({ items }) => items.map(({ id }) => id)))];
  const memories = new Map((await store.memories.byIds(ids)).map((memory) => [memory.id, memory]));
  const turns = new Map((await store.turns.byIds(ids)).map(({ id, content }) => [id, clip(content, QUOTE_TOKENS)]));
  const edits = (await store.changes.of([...memories.keys()])).filter(({ before }) => before.content);

  function asGiven(item: InjectedItem, at: number): TimelineEntry['items'][number] {
    const memory = memories.get(item.id);
    if (!memory) return { ...item, content: turns.get(item.id) ?? null, now: null };
    const then = edits.find((edit) => edit.memory === item.id && edit.at >= at)?.before.content;
    const edited = then && then !== memory.content ? 'edited' : null;
    return { ...item, content: then ?? memory.content, now: memory.status === 'active' ? edited : memory.status };
  }

  return {
    entries: page.map(({ n, moment, prompt, need, tokens, at, items }) => ({
      n,
      moment,
      prompt,
      need,
      tokens,
      at: iso(at),
      items: items.map((item) => asGiven(item, at)),
    })),
    more: logged.length > offset + limit,
  };
}
