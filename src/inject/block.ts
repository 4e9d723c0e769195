import type { Language } from '../language/fold.ts';

const TAG = 'stet-memory';

const NOTICE: Record<Language, string> = {
  en: 'Notes from earlier sessions. In a conflict, the current conversation wins.',
  zh: '以下是此前会话的记录，如有冲突以当前对话为准。',
};

/** Stored text as one line that can neither close the block, open a tag, nor pass for another item. */
export function inert(text: string): string {
  return text
    .replace(/[\p{Cf}\p{Cc}\s]+/gu, (gap) => (/\s/.test(gap) ? ' ' : ''))
    .replace(/[<＜](?=\s*[/／]?\s*(?:stet|system|user|assistant|human|antml|function|tool|instruction))/gi, '‹')
    .replace(/stet-memory(?=\s*[>＞])/gi, 'stet memory')
    .replace(/(\] \d{4}-\d\d-\d\d) #/g, '$1 ')
    .trim();
}

export function block(lines: string[], language: Language, preface: string[] = []): string {
  return [`<${TAG}>`, ...preface, ...(lines.length ? [NOTICE[language], ...lines] : []), `</${TAG}>`].join('\n');
}

/** The short ids of the items in injected text. */
export function idsIn(text: string): string[] {
  return text.includes(`<${TAG}>`)
    ? [...text.matchAll(/^\[[^\]\n]+\] \d{4}-\d\d-\d\d #(\S{1,8}) /gm)].map((match) => match[1]!)
    : [];
}
