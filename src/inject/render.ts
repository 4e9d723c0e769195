import { dayOf } from '../language/day.ts';
import { type Language, languageOf } from '../language/fold.ts';
import { clip } from '../language/size.ts';
import type { Quote } from '../recall/quotes.ts';
import type { Thread } from '../recall/threads.ts';
import { isUnconfirmed, type Memory, shortId } from '../records.ts';
import { BUDGET } from '../tuning.ts';
import { inert } from './block.ts';

const WORDS = {
  en: {
    fact: 'fact',
    decision: 'decision',
    pitfall: 'pitfall',
    preference: 'preference',
    person: 'user said',
    claude: 'Claude said',
    thread: 'session',
    unconfirmed: 'unconfirmed',
    provisional: 'provisional',
    outdated: (name: string) => `possibly outdated: ${name} is gone`,
    doubted: 'a later note may replace this',
    goal: 'Goal',
    accepted: 'Agreed',
    rejected: 'Rejected',
    files: 'Files',
    next: 'Next',
    last: 'Ended with',
  },
  zh: {
    fact: '事实',
    decision: '决策',
    pitfall: '坑',
    preference: '偏好',
    person: '用户原话',
    claude: 'Claude 原话',
    thread: '会话',
    unconfirmed: '未确认',
    provisional: '暂定',
    outdated: (name: string) => `可能已过时：${name} 已不存在`,
    doubted: '可能已被较新的记录取代',
    goal: '目标',
    accepted: '已同意',
    rejected: '已否决',
    files: '文件',
    next: '下一步',
    last: '停在',
  },
} satisfies Record<Language, unknown>;

const head = (label: string, at: number, id: string): string => `[${label}] ${dayOf(at)} #${shortId(id)}`;

/** `gone` names what has left the repository; `doubted` says that a later memory may contradict this one. */
export function memoryLine(
  memory: Memory,
  { gone, doubted }: { gone?: string | null; doubted?: boolean } = {},
): string {
  const words = WORDS[languageOf(memory.content)];
  const marks = [
    memory.package,
    isUnconfirmed(memory) && words.unconfirmed,
    memory.provisional && words.provisional,
    gone && words.outdated(gone),
    doubted && words.doubted,
  ].filter(Boolean);
  const text = `${marks.length ? `(${marks.join('; ')}) ` : ''}${clip(memory.content, BUDGET.itemTokens)}`;
  return `${head(words[memory.type], memory.stated_at, memory.id)} ${inert(text)}`;
}

export function quoteLine({ turn, text, byPerson }: Quote): string {
  const words = WORDS[languageOf(text)];
  return `${head(byPerson ? words.person : words.claude, turn.at, turn.id)} "${inert(text)}"`;
}

/** A thread on one line. In short, it is the goal and the next step alone. Only in full is Claude's last reply quoted. */
export function threadLine(thread: Thread, length: 'short' | 'brief' | 'full'): string {
  const words = WORDS[languageOf(thread.goal)];
  const middle: [string, string][] = [
    [words.accepted, thread.accepted.join(' ')],
    [words.rejected, thread.rejected.join(' ')],
    [words.files, thread.files.join(', ')],
  ];
  const end: [string, string | undefined] =
    thread.next || length !== 'full' ? [words.next, thread.next] : [words.last, thread.last];
  const parts = [[words.goal, thread.goal], ...(length === 'short' ? [] : middle), end].filter(([, text]) => text);
  return `${head(words.thread, thread.at, thread.session)} ${inert(parts.map(([label, text]) => `${label}: ${text}`).join(' | '))}`;
}
