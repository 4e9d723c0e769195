// The results of operations as lines of text, for the model's tools and the person's slash commands.
import type { Forgotten } from '../capture/forget.ts';
import { inert } from '../inject/block.ts';
import { isUnconfirmed, shortId } from '../records.ts';
import type { Remembered, SearchResult } from './views.ts';

export const named = ({ id, content }: { id: string; content: string }): string => `#${shortId(id)} ${inert(content)}`;

export function resultLine(result: SearchResult): string {
  const marks =
    result.kind === 'turn'
      ? [result.role, result.stale && 'since replaced']
      : [result.type, isUnconfirmed(result) && 'unconfirmed', result.outdated && 'possibly outdated'];
  return `[${marks.filter(Boolean).join(', ')}] ${result.at.slice(0, 10)} ${named(result)}`;
}

export const rememberedLines = ({ action, replaced, doubts, ...memory }: Remembered): string =>
  [
    `${action === 'saved' ? 'Saved' : 'Already known'}: ${named(memory)}`,
    ...replaced.map((old) => `Replaced: ${named(old)}`),
    ...doubts.map((other) => `May contradict, and was kept: ${named(other)}`),
  ].join('\n');

export const erasedLine = ({ memories, turns }: Forgotten): string => `Erased. Memories: ${memories}. Turns: ${turns}.`;
