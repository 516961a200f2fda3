import { afterEach, describe, expect, it } from 'vitest';
import { systemClock } from '../../src/platform/clock';
import { Coordination } from '../../src/platform/coordination/coordination';
import { createMemoryCoordination } from '../../src/platform/coordination/memory';
import { NO_STREAM, START } from '../../src/platform/log/event-log';
import { createLogTables } from '../../src/platform/log/log-tables';
import { createSqlLog } from '../../src/platform/log/sql-log';
import { Database } from '../../src/platform/sql/database';
import { migrate } from '../../src/platform/sql/migrate';
import { openPostgres } from '../../src/platform/sql/postgres';
import { servicesWanted, startPostgres } from '../support/services';
import { eventually } from '../support/wait';
import { logger, Scratch, scratchPostgres, scratchSqlite } from './databases';
import { describeEventLog, envelope, follower, startStream, uniqueStream, written } from './event-log.contract';

const newCoordination = () => createMemoryCoordination({ clock: systemClock });

async function logOn(database: Database, coordination: Coordination = newCoordination()) {
  await migrate(database, { '001': createLogTables });
  return createSqlLog({ database, coordination, logger });
}

const cleanups: (() => Promise<unknown>)[] = [];
afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

function describeSqlLog(name: string, scratch: () => Promise<Scratch>) {
  describeEventLog(name, async () => {
    const { database, dispose } = await scratch();
    const log = await logOn(database);
    return { ...log, close: () => log.close().then(dispose) };
  });

  describe(`the SQL log on ${name}`, () => {
    async function fresh(coordination?: Coordination) {
      const { database, dispose } = await scratch();
      const log = await logOn(database, coordination);
      cleanups.push(dispose, log.close);
      return log;
    }

    it('commits concurrent appends together, apart from bulk ones, with one signal a commit', async () => {
      const signals: string[] = [];
      const log = await fresh({ ...newCoordination(), signal: (_topic, payload) => void signals.push(payload) });
      await Promise.all(
        Array.from({ length: 100 }, (_, n) => {
          const events = [envelope(n % 2 ? 'Bulk' : 'Urgent')];
          return written(log, { stream: uniqueStream(), expectedRevision: NO_STREAM, events, bulk: n % 2 === 1 });
        }),
      );
      expect(signals.sort()).toEqual(['["Bulk"]', '["Urgent"]']);
    });

    it('takes consecutive appends to one stream that are made at once', async () => {
      const [log, stream] = [await fresh(), uniqueStream()];
      const results = await Promise.all(
        [NO_STREAM, 0, 1].map((expectedRevision) =>
          written(log, { stream, expectedRevision, events: [envelope('A')] }),
        ),
      );
      expect(results.map(({ revision }) => revision)).toEqual([0, 1, 2]);
    });

    it('fails a malformed append or read alone', async () => {
      const log = await fresh();
      const results = await Promise.allSettled([
        startStream(log, [envelope('A')], 'good'),
        startStream(log, [envelope('A')], 'nul\0'),
        startStream(log, [{ ...envelope('A'), at: null as any }]),
        startStream(log, []),
      ]);
      expect(results.map(({ status }) => status)).toEqual(['fulfilled', 'rejected', 'rejected', 'rejected']);
      expect(await Promise.all([log.read('good'), log.read('good\0')])).toMatchObject([[{ type: 'A' }], []]);
    });

    it('still reaches a follower when signals are lost, and moves it past events of other types', async () => {
      const log = await fresh({ ...newCoordination(), signal: () => undefined });
      await startStream(log, [envelope('A')]);
      const following = follower(log, { types: ['A'] });
      await following.seen(1);
      await startStream(log, [envelope('A')]);
      const { position } = await startStream(log, [envelope('B')]);
      await eventually(() => following.pages.some(({ through }) => through === position));
      expect(following.events()).toHaveLength(2);
      await following.stop();
    });

    it("holds nothing at a position from another log's numbering", async () => {
      const [log, event] = [await fresh(), envelope('A')];
      await startStream(log, [event]);
      for (const position of [START, '9'.repeat(15).padStart(16, '0'), '12/34']) {
        expect(await log.holds(position, event.id)).toBe(false);
      }
    });
  });
}

describeSqlLog('SQLite', scratchSqlite);
if (servicesWanted()) describeSqlLog('PostgreSQL', scratchPostgres);

describe.skipIf(!servicesWanted())('the SQL log on a PostgreSQL server', () => {
  it('skips nothing and keeps streams whole when several processes race', async () => {
    const { url, dispose } = await scratchPostgres();
    const databases = [0, 1, 2, 3].map(() => openPostgres({ url, logger }));
    cleanups.push(dispose, ...databases.map(({ close }) => close));
    const coordination = newCoordination();
    const logs = await Promise.all(databases.map((database) => logOn(database, coordination)));
    const following = follower(logs[0], { types: ['A'] });

    const accepted: string[] = [];
    let conflicts = 0;
    async function contend(writer: number) {
      const [log, stream] = [logs[writer % 4], `shared-${writer % 5}`];
      for (let round = 0; round < 40; round++) {
        const events = Array.from({ length: 1 + (writer % 3) }, () => envelope('A'));
        const expectedRevision = (await log.read(stream)).length - 1;
        const { conflict } = await log.append({ stream, expectedRevision, events, bulk: writer >= 10 });
        if (conflict) conflicts++;
        else accepted.push(...events.map(({ id }) => id));
      }
    }
    await Promise.all(Array.from({ length: 20 }, (_, writer) => contend(writer)));

    const { position } = await startStream(logs[0], [envelope('End')]);
    await eventually(() => following.pages.some(({ through }) => through >= position));
    await following.stop();
    expect(conflicts).toBeGreaterThan(0);
    expect(
      following
        .events()
        .map(({ id }) => id)
        .sort(),
    ).toEqual(accepted.sort());
    const revisions = following.events().flatMap(({ stream, revision }) => (stream === 'shared-0' ? [revision] : []));
    expect(revisions).toEqual(revisions.map((_, index) => index));
  });

  it('refuses appends during an outage, and goes on afterwards with its followers', async () => {
    const server = await startPostgres();
    const database = openPostgres({ url: server.url, logger });
    cleanups.push(server.dispose, database.close);
    const log = await logOn(database);
    const following = follower(log, { types: ['A'] });
    await startStream(log, [envelope('A', { n: 1 })]);
    await following.seen(1);

    await server.stop();
    const append = { stream: uniqueStream(), expectedRevision: NO_STREAM, events: [envelope('A', { n: 2 })] };
    for (const call of [() => log.append(append), () => log.read('any'), log.ping]) {
      await expect(call()).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    }
    const late = follower(log, { types: ['A'] });

    await server.restart();
    await written(log, append);
    for (const one of [following, late]) {
      expect((await one.seen(2)).map(({ data }) => data)).toEqual([{ n: 1 }, { n: 2 }]);
      await one.stop();
    }
  });
});
