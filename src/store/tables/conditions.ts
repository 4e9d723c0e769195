import { type Expression, type SqlBool, sql } from 'kysely';

/** The column holds `text`, in any letter case. `%` and `_` in it are plain characters. */
export function contains(column: string, text: string): Expression<SqlBool> {
  return sql`lower(${sql.ref(column)}) like lower(${`%${text.replace(/[\\%_]/g, '\\$&')}%`}) escape '\\'`;
}
