import { describe, expect, it } from 'vitest';
import { ALL_EVENTS } from '../../src/domain/events';
import { START } from '../../src/platform/log/event-log';
import { createEventStoreLog } from '../../src/platform/log/eventstore-log';
import { readAll } from '../../src/platform/log/read-all';
import { createLogger } from '../../src/platform/logger';
import { Client } from '../support/client';
import { servicesWanted } from '../support/services';
import { queryPostgres } from '../support/services-servers';
import { eventually } from '../support/wait';
import { addRecipients, addressOf, recipientOf, SEND, singleOf } from './audience';
import { Env, launch } from './processes';
import { expectRefusal, expectSuccess, historyOf, send, serve, serveReady } from './support';
import { setPaused, untilSent, useSites } from './support';

const { site, later } = useSites();
const SMS_ONLY = ['--lanes', 'high.sms'];
const addresses = (...numbers: number[]) => numbers.map((number) => addressOf('SMS', number));

function eventStoreOf({ EVENTSTORE_URL }: Env) {
  const log = createEventStoreLog({ url: EVENTSTORE_URL!, logger: createLogger('silent') });
  later(log.close);
  return log;
}

/** Leaves this notification waiting, for the next home of the log to send. */
async function leaveWaiting(server: Client, number: number) {
  await setPaused(server, true);
  return send(server, number);
}

describe.skipIf(!servicesWanted())('migrate-log', () => {
  it.concurrent('moves a folder to PostgreSQL and then to EventStoreDB, and sends nothing twice', async () => {
    const [small, large] = await Promise.all([site('embedded'), site('full')]);
    const embedded = { ...small.env, TIDINGS_SECRET: '' };
    const full: Env = { ...large.env, TIDINGS_PROVIDERS: small.env.TIDINGS_PROVIDERS };
    const services = { ...full, EVENTSTORE_URL: '' };

    let server = await serveReady(embedded);
    await addRecipients(server, 2);
    await untilSent(server, await send(server, 1));
    const history = await historyOf(server, recipientOf(1));
    expect(JSON.stringify(history)).toContain(addressOf('EMAIL', 1));
    let waiting = await leaveWaiting(server, 2);
    async function arrive(env: Env) {
      server = await serve(env, SMS_ONLY);
      expect(await historyOf(server, recipientOf(1))).toEqual(history);
      expect((await server.graphql(SEND, { input: singleOf(1) })).sendNotification.duplicate).toBe(true);
      await setPaused(server, false);
      await untilSent(server, waiting);
    }

    await expectRefusal(['migrate-log', small.dataDir], services, /in use by another process/);
    await server.stop();
    await expectSuccess(['migrate-log', small.dataDir], services);
    await expectRefusal(['serve'], embedded, /has moved this log/);
    await arrive(services);
    expect(small.arrivals()).toEqual(addresses(1, 2));

    waiting = await leaveWaiting(server, 3);
    await expectRefusal(['migrate-log'], full, /The source is in use/);
    await server.stop();
    await Promise.all([
      expectRefusal(['serve'], full, /the log is still in DATABASE_URL/),
      expectRefusal(['rebuild'], full, /the log is still in DATABASE_URL/),
    ]);
    await expectRefusal(['migrate-log', small.dataDir], services, /holds events that the source does not/);
    await expectSuccess(['migrate-log'], full);
    const copies = [];
    for await (const events of readAll(eventStoreOf(full), ALL_EVENTS))
      copies.push(...events.map(({ id, stream, revision, at }) => ({ id, stream, revision, at: String(at) })));
    expect(copies).toEqual(
      await queryPostgres(full.DATABASE_URL!, 'select id, stream, revision, at from events order by position'),
    );
    await expectRefusal(['serve'], services, /has moved this log.*Set EVENTSTORE_URL/);
    await arrive(full);
    expect(small.arrivals()).toEqual(addresses(1, 2, 3));
  });

  it.concurrent('resumes after a kill, keeps servers off half a copy, and refuses an occupied target', async () => {
    const [small, other, { env }] = await Promise.all([site('embedded'), site('embedded'), site('full')]);
    const [source, stranger] = await Promise.all([serve(small.env), serveReady(other.env)]);
    await addRecipients(source, 1500);
    await Promise.all([source.stop(), stranger.stop()]);

    const [log, interrupted] = [eventStoreOf(env), launch(['migrate-log', small.dataDir], env)];
    await eventually(async () => (await log.read(`recipient-${recipientOf(0)}`)).length > 0 || interrupted.ended);
    await interrupted.stop('SIGKILL');
    expect(await log.latest(ALL_EVENTS, START)).toBeDefined();
    await expectRefusal(['serve'], env, /has not finished copying/);
    await expectRefusal(['migrate-log', other.dataDir], env, /The target holds other data/);

    const erasing = await serve(small.env);
    await erasing.graphql('mutation($id: ID!) { eraseRecipient(id: $id) }', { id: recipientOf(0) });
    await erasing.stop();
    const [, copied, total] = /Copied (\d+) of (\d+)/.exec(await expectSuccess(['migrate-log', small.dataDir], env))!;
    expect(Number(copied)).toBeLessThan(Number(total));
    const server = await serve(env, ['--roles', 'api']);
    expect((await server.graphql('{ audienceCount(filter: []) { total } }')).audienceCount.total).toBe(1499);
    expect(await queryPostgres(env.DATABASE_URL!, 'select 1 from recipient_keys')).toHaveLength(1499);
  });
});
