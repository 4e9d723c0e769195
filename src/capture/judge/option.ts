import { foldChinese } from '../../language/fold.ts';
import { plain } from '../../language/sentences.ts';
import { clip, tokensOf } from '../../language/size.ts';

const ORDINALS = ['first|former|一|前者', 'second|latter|二|后者', 'third|三', 'fourth|四'];
const LABEL = /(?:^|option |方案 ?|选 ?|it's |with |like )\(?([1-4a-d])\b(?![.\d]\d)/i;
const OPTION_TOKENS = 45;

function placeNamedIn(prompt: string): number | undefined {
  const text = foldChinese(prompt.slice(0, 80));
  const label = LABEL.exec(text)?.[1]?.toLowerCase();
  if (label) return Number(label) || label.charCodeAt(0) - 96;
  return (
    ORDINALS.findIndex((words) => new RegExp(`(?:the |第|方案|(?=[前后]者))(?:${words})`, 'i').test(text)) + 1 ||
    undefined
  );
}

/** The option of a reply that "2", "option B" or "第一个" picks, in that reply's words. */
export function chosenOption(prompt: string, offer: string): string | undefined {
  const place = placeNamedIn(prompt);
  if (!place) return undefined;
  const names = `${place}|${'abcd'[place - 1]}|${'一二三四'[place - 1]}`;
  const lines = offer.split('\n').filter((line) => line.trim());
  // A reply may have several numbered lists, and the one that says "option" is the offer.
  for (const start of [`(?:option|方案|選項|选项) ?(?:${names})(?![a-z\\d])`, `\\(?(?:${names})[.)、:：]`]) {
    const opening = new RegExp(`^[\\s#*>-]*(?:\\p{Extended_Pictographic}\\s*)?\\**${start}[\\s.):：*—-]*`, 'iu');
    const matches = lines.filter((line) => opening.test(line));
    if (matches.length !== 1) continue;
    const title = plain(matches[0]!.replace(opening, ''));
    const detail = tokensOf(title) < 8 ? plain(lines[lines.indexOf(matches[0]!) + 1] ?? '') : '';
    return clip([title, detail].filter(Boolean).join(': '), OPTION_TOKENS) || undefined;
  }
  return undefined;
}
