import stringWidth from 'string-width';

export type Row = string[];

export const note = (text: string): void => console.error(text);
export const counted = (count: number): string => Math.round(count).toLocaleString('en');

/** Prints a Markdown table that also lines up in a terminal. The first row is its head. */
export function printTable(title: string, rows: Row[]): void {
  const widths = rows[0]!.map((_, i) => Math.max(...rows.map((row) => stringWidth(row[i] ?? ''))));
  const line = (row: Row): string =>
    `| ${widths.map((width, i) => (row[i] ?? '') + ' '.repeat(width - stringWidth(row[i] ?? ''))).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  console.log([`### ${title}`, '', ...[rows[0]!, rule, ...rows.slice(1)].map(line), ''].join('\n'));
}

/** By nearest rank, so that it is always a value that was measured. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.max(0, Math.ceil(share * values.length) - 1)]!;
}
