import { hanCount } from './fold.ts';

/** An estimate that errs high for English and is close for Chinese. Budgets need it to add up and to be quick. */
export function tokensOf(text: string): number {
  const han = hanCount(text);
  return han + Math.ceil((text.length - han) / 3.7);
}

/** The start of `text` that fits in `tokens`, with an ellipsis if it was cut. */
export function clip(text: string, tokens: number): string {
  if (tokensOf(text) <= tokens) return text;
  let end = 0;
  for (let spent = 1; spent < tokens - 1; end++) spent += hanCount(text[end]!) || 1 / 3.7;
  const head = text.slice(0, end).replace(/[\ud800-\udbff]$/, '');
  return `${head.replace(/(?<=\S)\s+[\w'-]{1,20}$/, '')}…`;
}

/** The start and the end of `text`, within `characters`. Conclusions and errors come last, so the end matters. */
export function ends(text: string, characters: number): string {
  if (text.length <= characters) return text;
  const half = Math.floor(characters / 2) - 2;
  return `${text.slice(0, half)}\n…\n${text.slice(-half)}`.toWellFormed();
}
