import { describe, expect, it } from 'vitest';
import { UNREADABLE_QUEUE } from '../../src/platform/broker/broker';
import { declarationOf } from '../../src/platform/broker/rabbitmq-link';
import { Client } from '../support/client';
import { servicesWanted, startPostgres } from '../support/services';
import { queryPostgres, withRabbitmq } from '../support/services-servers';
import { eventually } from '../support/wait';
import { addRecipients, addressOf, addTemplate, launchCampaign, readJob, SEND, singleOf } from './audience';
import { send, serve, serveReady, statusOf, untilSent, useSites } from './support';

const { site, later } = useSites();
const ALL_BUT_DISPATCH = ['--roles', 'api,projector,iterator,scheduler'];
const DISPATCH = ['--roles', 'dispatcher', '--lanes', 'bulk.sms'];

async function campaignOf(api: Client, recipients: number, ratePerSecond?: number) {
  await Promise.all([addTemplate(api, 'marketing'), addRecipients(api, recipients)]);
  return launchCampaign(api, 'SMS', ratePerSecond);
}

const completed = (api: Client, id: string) =>
  eventually(() => readJob(api, id).then((job) => job.status === 'COMPLETED' && job), 80_000);

it('drains calls in flight on SIGTERM, and leaves none unknown', async () => {
  const { env, provider, arrivals } = await site('embedded', { delayMs: 500 }, { concurrency: 50 });
  const first = await serve(env);
  const jobId = await campaignOf(first, 400);
  await eventually(() => provider.accepted.length > 0);
  expect(await first.stop()).toBe(0);
  expect(provider.accepted.length).toBeLessThan(400);

  provider.delayMs = 0;
  expect(await completed(await serve(env), jobId)).toMatchObject({ sent: 400, failed: 0 });
  expect([arrivals().length, new Set(arrivals()).size]).toEqual([400, 400]);
});

describe.skipIf(!servicesWanted())('several processes', () => {
  it.concurrent('lose only the calls in flight when a dispatcher is killed', async () => {
    const { env, provider, arrivals } = await site('services', { delayMs: 200 }, { timeoutMs: 3000 });
    const [api, doomed] = await Promise.all([serve(env, ALL_BUT_DISPATCH), serve(env, DISPATCH)]);
    provider.script = (_to, request) => void (request === 100 && doomed.signal('SIGKILL'));
    const jobId = await campaignOf(api, 5000);
    await doomed.exited;
    await serve(env, DISPATCH);

    const job = await completed(api, jobId);
    expect(job.sent + job.failed).toBe(5000);
    expect(job.reasons).toEqual([{ status: 'FAILED', reason: 'OUTCOME_UNKNOWN', count: job.failed }]);
    expect(job.failed).toBeLessThanOrEqual(500);
    expect(new Set(arrivals()).size).toBe(arrivals().length);
    expect(arrivals().length).toBeGreaterThanOrEqual(job.sent);
  });

  it.concurrent('start together on an empty database, share progress, and each drain on SIGTERM', async () => {
    const { env, provider, arrivals } = await site('services', { delayMs: 500 }, { concurrency: 50 });
    const roles = [ALL_BUT_DISPATCH, ['--roles', 'api'], DISPATCH];
    const [worker, watcher, dispatcher] = await Promise.all(roles.map((args) => serve(env, args)));
    const id = await campaignOf(worker, 400);
    const progress = watcher.subscribe('subscription($id: ID!) { jobProgress(id: $id) { status sent failed } }', {
      id,
    });
    await eventually(() => provider.accepted.length > 0 && progress.results.length > 0);
    expect(await dispatcher.stop()).toBe(0);
    expect(provider.accepted.length).toBeLessThan(400);
    provider.delayMs = 0;
    const successor = await serve(env, DISPATCH);

    expect(await progress.ended).toBeUndefined();
    expect(progress.results[0].jobProgress.status).not.toBe('COMPLETED');
    expect(progress.results.at(-1).jobProgress).toEqual({ status: 'COMPLETED', sent: 400, failed: 0 });
    expect(arrivals()).toHaveLength(400);
    expect(await Promise.all([worker, watcher, successor].map((one) => one.stop()))).toEqual([0, 0, 0]);
  });

  it.concurrent('take over from a projector and a scheduler that are killed', async () => {
    const { env, arrivals } = await site('services');
    const LEAD = ['--roles', 'projector,scheduler'];
    const [leader, api] = await Promise.all([
      serve(env, LEAD),
      serve(env, ['--roles', 'api,dispatcher', '--lanes', 'high.sms']),
    ]);
    await addTemplate(api, 'transactional');
    // Only a scheduler releases these, and only a projector shows it.
    const sendLater = (number: number) => send(api, number, { sendAt: new Date(Date.now() + 1000).toISOString() });
    await untilSent(api, await sendLater(1));
    await serve(env, LEAD);
    await leader.stop('SIGKILL');
    await untilSent(api, await sendLater(2));
    expect(arrivals()).toEqual([addressOf('SMS', 1), addressOf('SMS', 2)]);
  });

  it.concurrent('refuse a send while the log is unreachable, and take it afterwards', async () => {
    const [{ env, arrivals }, postgres] = await Promise.all([site('services'), startPostgres()]);
    later(postgres.dispose);
    const api = await serveReady({ ...env, DATABASE_URL: postgres.url }, ['--lanes', 'high.sms']);
    await untilSent(api, await send(api, 1));
    await postgres.stop();
    const { data, errors } = await api.request(SEND, { input: singleOf(2) });
    expect([data ?? null, errors[0].extensions.code]).toEqual([null, 'UNAVAILABLE']);

    await postgres.restart();
    await untilSent(api, await eventually(() => send(api, 3)));
    expect(arrivals()).toEqual([addressOf('SMS', 1), addressOf('SMS', 3)]);
  });

  it.concurrent('set aside an unreadable message, and wait at an event that cannot be applied', async () => {
    const { env } = await site('services');
    const api = await serveReady(env, ['--lanes', 'high.sms']);
    const first = await send(api, 1);
    await untilSent(api, first);
    const setAside = await withRabbitmq(env.AMQP_URL!, async (connection) => {
      const channel = await connection.acquire();
      await channel.basicPublish({ routingKey: declarationOf('high.sms').queue }, 'not a pointer');
      await channel.queueDeclare(declarationOf(UNREADABLE_QUEUE));
      return eventually(() => channel.basicGet({ queue: declarationOf(UNREADABLE_QUEUE).queue, noAck: true }));
    });
    expect(String(setAside.body)).toBe('not a pointer');

    const query = (text: string) => queryPostgres(env.DATABASE_URL!, text);
    await query(`
      with head as (update log_head set position = position + 100 returning position)
      insert into events (position, at, revision, schema_version, id, stream, type, actor, data)
      select position, 0, 0, 99, 'id', 'batch-odd', 'Discarded', 'admin', '{"items":[0]}' from head`);
    const second = await send(api, 2);
    const report = await eventually(() => api.stderr.split('\n').find((line) => line.includes('cannot be applied')));
    expect(JSON.parse(report)).toMatchObject({ projection: 'deliveries', stream: 'batch-odd', revision: 0 });
    expect(await query('select 1 from deliveries')).toHaveLength(1);
    expect(await statusOf(api, first)).toBe('SENT');

    await query(`update events set schema_version = 1 where stream = 'batch-odd'`);
    await eventually(async () => (await query('select 1 from deliveries')).length === 2);
    await untilSent(api, second);
  });
});
