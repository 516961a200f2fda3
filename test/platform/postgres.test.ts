import { sql } from 'kysely';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Sql } from '../../src/platform/sql/database';
import { isUnavailable } from '../../src/platform/sql/errors';
import { migrate } from '../../src/platform/sql/migrate';
import { openPostgres } from '../../src/platform/sql/postgres';
import { servicesWanted } from '../support/services';
import { eventually } from '../support/wait';
import { logger, scratchPostgres } from './databases';

const createNotes = async (db: Sql) =>
  void (await sql`create table notes (id text collate "C" primary key, note text) with (autovacuum_enabled = off)`.execute(
    db,
  ));

describe.skipIf(!servicesWanted())('PostgreSQL', () => {
  let scratch: Awaited<ReturnType<typeof scratchPostgres>>;
  beforeEach(async () => void (scratch = await scratchPostgres()));
  afterEach(() => scratch.dispose());

  it('migrates once when several processes start together', async () => {
    const databases = Array.from({ length: 6 }, () => openPostgres({ url: scratch.url, logger }));
    let runs = 0;
    const migrations = { '001': (db: Sql) => createNotes(db).then(() => void runs++) };
    await Promise.all(databases.map((database) => migrate(database, migrations).finally(database.close)));
    expect(runs).toBe(1);
  });

  it('looks up keys through the index, with statements prepared on an empty table and before any analysis', async () => {
    const { urgent, dialect } = scratch.database;
    const ids = Array.from({ length: 1000 }, (_, n) => String(n * 7 + 1));
    const keys = dialect.rows(
      { id: 'text' },
      ids.map((id) => ({ id })),
    );
    const lookups = [
      sql`select note from notes where ${dialect.isIn('id', ids)}`,
      sql`select note from notes join ${keys} as r on r.id = notes.id`,
    ];
    await createNotes(urgent);
    await urgent.transaction().execute(async (transaction) => {
      async function rowsRead() {
        const { rows } = await sql<{ n: number }>`
          select seq_tup_read + idx_tup_fetch as n from pg_stat_xact_user_tables where relname = 'notes'`.execute(
          transaction,
        );
        return rows[0].n;
      }
      for (let n = 0; n < 10; n++) for (const lookup of lookups) await lookup.execute(transaction);
      await sql`insert into notes select n, 'x' from generate_series(1, 50000) as n`.execute(transaction);
      for (const prepare of [sql`select 1`, sql`discard plans`, sql`analyze notes`]) {
        await prepare.execute(transaction);
        for (const lookup of lookups) {
          const before = await rowsRead();
          expect((await lookup.execute(transaction)).rows).toHaveLength(1000);
          expect((await rowsRead()) - before).toBeLessThan(1100);
        }
      }
    });
  });

  it('serves urgent queries while every bulk connection is taken', async () => {
    const { urgent, bulk } = scratch.database;
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const holders = Array.from({ length: 20 }, () => bulk.connection().execute(() => released));
    expect((await sql`select 1 as n`.execute(urgent)).rows).toEqual([{ n: 1 }]);
    release();
    await Promise.all(holders);
  });

  it("frees an idle transaction's locks, and tells its owner that the failure is worth retrying", async () => {
    const { urgent, bulk } = scratch.database;
    const failure = bulk.transaction().execute(async (transaction) => {
      const { rows } = await sql`show idle_in_transaction_session_timeout`.execute(transaction);
      expect(rows).toEqual([{ idle_in_transaction_session_timeout: '10s' }]);
      await sql`select pg_advisory_xact_lock(1), set_config('idle_in_transaction_session_timeout', '50', true)`.execute(
        transaction,
      );
      await sql`select pg_advisory_xact_lock(1)`.execute(urgent);
      await sql`select 1`.execute(transaction);
    });
    expect(isUnavailable(await failure.catch((error) => error))).toBe(true);
    expect((await sql`select 1 as n`.execute(bulk)).rows).toEqual([{ n: 1 }]);
  });

  it('replaces idle connections that the server ends', async () => {
    const { urgent, bulk } = scratch.database;
    const backend = async () => (await sql<{ pid: number }>`select pg_backend_pid() as pid`.execute(bulk)).rows[0].pid;
    const first = await backend();
    await sql`select pg_terminate_backend(${first})`.execute(urgent);
    expect(await eventually(async () => (await backend()) !== first)).toBe(true);
  });

  it('closes even while a statement has no answer', async () => {
    const database = openPostgres({ url: scratch.url, logger });
    const outcome = sql`select pg_sleep(600)`.execute(database.bulk).catch((error) => error);
    const sleeping = sql`select 1 from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()`;
    await eventually(async () => (await sleeping.execute(scratch.database.urgent)).rows.length > 0);
    await database.close();
    expect(await outcome).toBeInstanceOf(Error);
  });

  it('does not report a commit that the server turned into a rollback', async () => {
    const swallowing = scratch.database.urgent
      .transaction()
      .execute((transaction) => sql`select 1 / 0`.execute(transaction).catch(() => undefined));
    await expect(swallowing).rejects.toThrow('rolled back');
  });

  it('sends only scans to the replica, and does not count a wrong password as an outage', async () => {
    const replicaUrl = Object.assign(new URL(scratch.url), { password: 'wrong' }).href;
    const database = openPostgres({ url: scratch.url, replicaUrl, logger });
    await sql`select 1`.execute(database.bulk);
    const error = await sql`select 1`.execute(database.replica).catch((caught) => caught);
    await database.close();
    expect([error.code, isUnavailable(error)]).toEqual(['28P01', false]);
  });
});
