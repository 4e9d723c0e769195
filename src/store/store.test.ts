import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { scratch } from '../../test/support/scratch.ts';
import { storeContract } from '../../test/support/store-contract.ts';
import { MIGRATIONS, migrate } from './migrations.ts';
import { sqliteBackend } from './sqlite/backend.ts';
import { Store } from './store.ts';

function onFile(path = join(scratch(), 'stet.db')) {
  return (owner) => {
    const backend = sqliteBackend(path);
    onTestFinished(() => backend.db.destroy());
    return Store.open(backend, owner);
  };
}

storeContract('SQLite', () => onFile());

test('a SQLite store is in WAL mode', async () => {
  const { access } = await onFile()();
  expect((await sql`pragma journal_mode`.execute(access.db)).rows).toEqual([{ journal_mode: 'wal' }]);
});

test('a migration that fails half way leaves nothing, and a newer format is refused', async () => {
  const open = onFile();
  const { backend } = (await open()).access;
  await expect(migrate(backend, [...MIGRATIONS, () => ['create table extra (a text)', 'not sql']])).rejects.toThrow(
    'syntax',
  );
  expect(await backend.hasTable(backend.db, 'extra')).toBe(false);
  await migrate(backend, [...MIGRATIONS, () => ['create table extra (a text)']]);
  await expect(open()).rejects.toThrow(
    `This store has format ${MIGRATIONS.length + 1}, and this Stet reads up to format ${MIGRATIONS.length}`,
  );
});
