import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { sql } from 'kysely';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { isUnavailable } from '../../src/platform/sql/errors';
import { scratchSqlite } from './databases';

let scratch: Awaited<ReturnType<typeof scratchSqlite>>;
beforeEach(async () => {
  scratch = await scratchSqlite();
  await sql`create table notes (id text primary key, note text)`.execute(scratch.database.urgent);
});
afterEach(() => scratch.dispose());

const files = () => readdirSync(scratch.folder).map((name) => join(scratch.folder, name));

it('syncs every commit, in files that only their owner can read', async () => {
  const { rows } = await sql`select * from pragma_journal_mode, pragma_synchronous`.execute(scratch.database.urgent);
  expect(rows).toEqual([{ journal_mode: 'wal', synchronous: 2 }]);
  expect(files().map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
});

it('refuses a second process until the first has closed the file', async () => {
  const script = `require('./src/platform/sql/sqlite').openSqlite({ file: process.argv[1] })`;
  const second = () =>
    spawnSync(process.execPath, ['-r', 'esbuild-register', '-e', script, scratch.file], { encoding: 'utf8' });
  expect(second().stderr).toContain(`${scratch.file} is in use by another process`);
  await scratch.database.close();
  expect(second().status).toBe(0);
});

it('serves an urgent caller before bulk ones that came earlier', async () => {
  const order: string[] = [];
  const lanes = ['bulk', 'bulk', 'urgent'] as const;
  await Promise.all(lanes.map((lane) => sql`select 1`.execute(scratch.database[lane]).then(() => order.push(lane))));
  expect(order).toEqual(['urgent', 'bulk', 'bulk']);
});

it('lets timers and bulk work run during endless urgent queries', async () => {
  const { urgent, bulk } = scratch.database;
  let finished = false;
  setTimeout(() => sql`select 1`.execute(bulk).then(() => (finished = true)));
  async function flood() {
    for (let n = 0; n < 500_000 && !finished; n++) await sql`select 1`.execute(urgent);
  }
  await Promise.all([flood(), flood(), flood()]);
  expect(finished).toBe(true);
});

it('looks up keys through the index', async () => {
  const { urgent, dialect } = scratch.database;
  for (const query of [
    sql`select * from notes where ${dialect.isIn('id', ['a'])}`,
    sql`select * from notes join ${dialect.rows({ id: 'text' }, [{ id: 'a' }])} as r on r.id = notes.id`,
  ]) {
    const { rows } = await sql`explain query plan ${query}`.execute(urgent);
    expect(JSON.stringify(rows)).toContain('SEARCH notes USING INDEX');
  }
});

it('counts a full disk as worth retrying', async () => {
  const { urgent } = scratch.database;
  await sql`pragma max_page_count = 10`.execute(urgent);
  const error = await urgent
    .transaction()
    .execute((transaction) => sql`insert into notes values ('a', ${'x'.repeat(100_000)})`.execute(transaction))
    .catch((caught) => caught);
  expect([error.code, isUnavailable(error)]).toEqual(['SQLITE_FULL', true]);
});

it('leaves no deleted text in its files after a scrub, even of rows that moved between pages', async () => {
  const { bulk, dialect } = scratch.database;
  const sizes = fc.sample(fc.nat(300).noBias(), { seed: 1, numRuns: 12_000 });
  const write = (rows: { id: string; note: string }[]) =>
    sql`insert into notes select * from ${dialect.rows({ id: 'text', note: 'text' }, rows)} where true
      on conflict (id) do update set note = excluded.note`.execute(bulk);
  const note = (n: number, round: number) => ({
    id: String((n * 7919) % 4000),
    note: `${n % 10 === 0 ? 'secret' : 'public'}${'x'.repeat(sizes[round * 4000 + n])}`,
  });
  for (const round of [0, 1, 2]) await write(Array.from({ length: 4000 }, (_, n) => note((n * 1237) % 4000, round)));
  const holds = (text: string) => files().some((file) => readFileSync(file).includes(text));
  expect(holds('secret')).toBe(true);

  await sql`delete from notes where note like 'secret%'`.execute(bulk);
  await dialect.scrub(bulk);
  expect([holds('secret'), holds('public')]).toEqual([false, true]);
});
