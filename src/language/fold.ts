import traditionalTable from 'opencc-js/dict/TSCharacters';

let simplified: Map<string, string> | undefined;

/** Spells Traditional Chinese as Simplified, for matching only. Offsets into the text stay the same. */
export function foldChinese(text: string): string {
  return text.replace(/[\u4e00-\u9fff]/g, (character) => {
    simplified ??= new Map(
      traditionalTable
        .split('|')
        .map((entry) => entry.split(' ', 2) as [string, string])
        .filter(([, to]) => to.length === 1),
    );
    return simplified.get(character) ?? character;
  });
}

export const hanCount = (text: string): number => text.length - text.replace(/[\u3400-\u9fff]/g, '').length;

export type Language = 'en' | 'zh';

/** Chinese technical talk is full of Latin words, so a few Han characters are enough. */
export const languageOf = (text: string): Language => (hanCount(text) * 12 > text.length ? 'zh' : 'en');
