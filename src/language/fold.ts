import traditionalTable from 'opencc-js/dict/TSCharacters';

let table: { traditional: RegExp; simplified: Map<string, string> } | undefined;

/** Spells Traditional Chinese as Simplified, for matching only. Offsets into the text stay the same. */
export function foldChinese(text: string): string {
  if (!/[\u4e00-\u9fff]/.test(text)) return text;
  if (!table) {
    const entries = traditionalTable.split('|').map((entry) => entry.split(' ', 2) as [string, string]);
    const simplified = new Map(entries.filter(([from, to]) => from.length === 1 && to.length === 1 && from !== to));
    table = { simplified, traditional: new RegExp(`[${[...simplified.keys()].join('')}]`, 'g') };
  }
  const { traditional, simplified } = table;
  return text.replace(traditional, (character) => simplified.get(character)!);
}

export function hanCount(text: string): number {
  let count = 0;
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) >= 0x3400 && text.charCodeAt(i) <= 0x9fff) count++;
  return count;
}

export type Language = 'en' | 'zh';

/** Chinese technical talk is full of Latin words, so a few Han characters are enough. */
export const languageOf = (text: string): Language => (hanCount(text) * 12 > text.length ? 'zh' : 'en');
