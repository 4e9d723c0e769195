import { around, says, withoutFiller } from '../../language/cues.ts';
import { joinSentences, plain, sentencesOf } from '../../language/sentences.ts';
import { clip, tokensOf } from '../../language/size.ts';
import { JUDGE } from '../../tuning.ts';
import { MASK } from '../redact/patterns.ts';

/** What a prompt asks to have remembered: statements of its own, or whatever was concluded last. */
export type Request = { statements: string[] } | 'conclusion';

const LONGEST = JUDGE.memoryTokens * 3;
const LIST_ITEM = /^\s*(?:[-*•]|\d{1,2}[.)、])\s*\S/;

const saysSomething = (text: string): boolean => tokensOf(text.replaceAll(MASK, '')) >= 3 && !says(text, 'pleasantry');
const tidy = (text: string): string => clip(withoutFiller(plain(text)).replace(/[，,；;\s]+$/, ''), LONGEST);

/** Finds "remember that…" and "记住…" in the person's own words. */
export function requestIn(prompt: string): Request | undefined {
  const lines = prompt.split('\n').filter((line) => line.trim());
  const statements: string[] = [];
  let bare = false;
  lines.forEach((line, at) => {
    const sentences = sentencesOf(line).map(({ text }) => text);
    sentences.forEach((sentence, i) => {
      if (/[?？吗]\s*$/.test(sentence)) return;
      const pointsBack = around(sentence, 'rememberThat');
      const opensList = /[:：]\s*$/.test(sentence) && says(`${sentence} …`, 'remember');
      const following = around(sentence, 'remember')?.[1];
      if (opensList) {
        const rest = lines.slice(at + 1);
        const end = rest.findIndex((item) => !LIST_ITEM.test(item));
        statements.push(...(end < 0 ? rest : rest.slice(0, end || 1)));
      } else if (pointsBack) {
        const before = joinSentences(
          [...sentences.slice(Math.max(0, i - 2), i), pointsBack[0].trim()].filter(saysSomething),
        );
        const isPraise = tokensOf(before) < 6;
        if (isPraise) bare = true;
        else statements.push(before);
      } else if (following) {
        const next = sentences[i + 1];
        statements.push(
          joinSentences(
            next && says(next, 'backReference') && !says(next, 'question') ? [following, next] : [following],
          ),
        );
      }
    });
  });
  const kept = statements.map(tidy).filter(saysSomething);
  return kept.length ? { statements: kept } : bare ? 'conclusion' : undefined;
}
