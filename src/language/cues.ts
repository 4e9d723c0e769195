import { EN } from './en.ts';
import { foldChinese } from './fold.ts';
import type { Cues } from './lexicon.ts';
import { ZH } from './zh.ts';

export type Cue = keyof Cues;

/** People mix the two languages in one sentence, so every text is heard in both. */
const PATTERNS = Object.fromEntries(
  (Object.keys(EN.cues) as Cue[]).map((cue) => [cue, new RegExp(`${EN.cues[cue].source}|${ZH.cues[cue].source}`, 'i')]),
) as Record<Cue, RegExp>;

const CONTRASTS = EN.contrasts.map((set, i) =>
  Object.entries(set).map(([name, english]): [string, RegExp] => {
    const chinese = ZH.contrasts[i]?.[name];
    return [name, new RegExp(`\\b(?:${english})\\b${chinese ? `|${chinese}` : ''}`, 'i')];
  }),
);

const heard = (text: string): string => foldChinese(text).replaceAll('’', "'");

export const says = (text: string, cue: Cue): boolean => PATTERNS[cue].test(heard(text));

export function cuesIn(text: string, cues: readonly Cue[]): Cue[] {
  const folded = heard(text);
  return cues.filter((cue) => PATTERNS[cue].test(folded));
}

/** The text on each side of a cue, if it has that cue. */
export function around(text: string, cue: Cue): [before: string, after: string] | undefined {
  const match = PATTERNS[cue].exec(heard(text));
  return match ? [text.slice(0, match.index), text.slice(match.index + match[0].length)] : undefined;
}

export const withoutFiller = (text: string): string => around(text, 'filler')?.[1] ?? text;

/** What a text says has been given up or is ruled out, such as "npm" in "pnpm, not npm". */
export function disowned(text: string): string[] {
  const folded = heard(text);
  return [...EN.disowning, ...ZH.disowning].flatMap((pattern) =>
    [...folded.matchAll(pattern)].map((match) => match[1]!),
  );
}

/** Whether two texts name different environments, platforms or the like, and none in common. */
export function contrasts(a: string, b: string): boolean {
  const [first, second] = [heard(a), heard(b)];
  return CONTRASTS.some((set) => {
    const [inFirst, inSecond] = [first, second].map((text) => set.filter(([, pattern]) => pattern.test(text)));
    return inFirst!.length > 0 && inSecond!.length > 0 && !inFirst!.some((member) => inSecond!.includes(member));
  });
}
