// Import this only when a table is to be printed: measuring text takes a while to load.
import stringWidth from 'string-width';

export type Cell = string | number;

/** Lines whose columns align in a terminal, where a Han character is two cells wide. Numbers go to the right. */
export function table(rows: Cell[][]): string[] {
  const texts = rows.map((row) => row.map((cell) => (typeof cell === 'number' ? cell.toLocaleString('en') : cell)));
  const columns = (rows[0] ?? []).map((_, column) => column);
  const numeric = columns.map((column) => rows.some((row) => typeof row[column] === 'number'));
  // Nothing follows the last column, and it is often the longest to measure.
  const widths = texts.map((row) =>
    row.map((text, column) => (column === row.length - 1 && !numeric[column] ? 0 : stringWidth(text))),
  );
  const widest = columns.map((column) => widths.reduce((most, row) => Math.max(most, row[column]!), 0));
  return texts.map((row, line) =>
    row
      .map((text, column) => {
        const gap = ' '.repeat(widest[column]! - widths[line]![column]!);
        return numeric[column] ? gap + text : text + gap;
      })
      .join('  ')
      .trimEnd(),
  );
}
