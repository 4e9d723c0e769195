export interface Sentence {
  text: string;
  start: number;
  end: number;
}

const BREAK =
  /\n+|(?<=[。！？；][”’」』）)]?)(?![。！？；”’」』）)])|(?<=[.!?][*"'”’)]{0,3})(?<!\b(?:e\.g|i\.e|vs|etc|Mr|Mrs|Ms|Dr|St|No|Fig|al)\.|^\s{0,8}\d{1,2}\.|\.\.\.)[ \t]+/gm;
const CLAUSE_BREAK = /(?<=[，；])|(?<=[,;])\s+|(?<=[\u3400-\u9fff])[ ]+(?=[\u3400-\u9fff])/g;

function splitAt(text: string, breaks: RegExp): Sentence[] {
  const pieces: Sentence[] = [];
  let start = 0;
  for (const match of [...text.matchAll(breaks), null]) {
    const end = match?.index ?? text.length;
    const piece = text.slice(start, end).trim();
    if (/[\p{L}\p{N}]/u.test(piece)) pieces.push({ text: piece, start, end });
    start = end + (match?.[0].length ?? 0);
  }
  return pieces;
}

export const sentencesOf = (text: string): Sentence[] => splitAt(text, BREAK);

/** Many people type Chinese with spaces in place of commas, so those end a clause too. */
export const clausesOf = (sentence: string): Sentence[] => splitAt(sentence, CLAUSE_BREAK);

/** A sentence without its Markdown: no bullet, heading mark, emphasis, link target or emoji. Code spans stay. */
export function plain(sentence: string): string {
  return sentence
    .replace(/^(?:[\s>]|[-*+•]\s|#{1,6}\s|\d{1,2}[.)]\s|\d{1,2}、)+/, '')
    .replace(/\*\*|\[Image #\d+\]|\p{Emoji_Presentation}|\p{Extended_Pictographic}\ufe0f/gu, '')
    .replace(/\[([^\][]{1,200})\]\([^()\s]{1,500}\)/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}

/** Joins sentences as their language would. */
export function joinSentences(sentences: string[]): string {
  return sentences.reduce((joined, next) => {
    if (!joined) return next;
    if (/[。！？；：，]$/.test(joined)) return joined + next;
    if (/[.!?;:,…]["'”’)]?$/.test(joined)) return `${joined} ${next}`;
    return /[\u3400-\u9fff]/.test(joined) ? `${joined}。${next}` : `${joined}. ${next}`;
  }, '');
}
