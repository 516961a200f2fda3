import { afterAll, beforeAll, expect, test } from 'vitest';
import { SANDBOX_ADDRESSES } from '../../src/dispatch/providers/sandbox';
import { createFeed } from '../../src/graphql/live/feed';
import { PROJECTED } from '../../src/projections/checkpoints';
import { startTidings, Tidings } from '../support/app';
import { eventually } from '../support/wait';
import { rawSocket, scheduleJob, SEND, seed, tablesReadBy } from './support';

const PROGRESS = 'subscription ($id: ID!) { jobProgress(id: $id) { status sent finishedAt } }';

let tidings: Tidings;
beforeAll(async () => {
  tidings = await startTidings();
  await seed(tidings);
});
afterAll(() => tidings.stop());

test('jobProgress gives the current state, then changes, and ends after the final one', async () => {
  const id = await scheduleJob(tidings, 'watched');
  const { results, ended } = tidings.subscribe(PROGRESS, { id });
  await eventually(() => results.length > 0);
  expect(results).toEqual([{ jobProgress: { status: 'SCHEDULED', sent: 0, finishedAt: null } }]);
  tidings.clock.advance(86_400_000);
  expect(await ended).toBe(undefined);
  expect(results[results.length - 1].jobProgress).toEqual({
    status: 'COMPLETED',
    sent: 2,
    finishedAt: expect.stringMatching(/Z$/),
  });

  const late = tidings.subscribe(PROGRESS, { id });
  await late.ended;
  expect(late.results).toEqual(results.slice(-1));
});

test('jobProgress refuses an unknown job', async () => {
  expect(await tidings.subscribe(PROGRESS, { id: 'none' }).ended).toMatchObject([
    { extensions: { code: 'UNKNOWN_JOB' } },
  ]);
});

test('a thousand subscribers to one job share each query', async () => {
  const id = await scheduleJob(tidings, 'popular');
  const { start, messages, socket } = await rawSocket(tidings.url, tidings.adminKey);
  const told = (status: string) => messages.filter(({ payload }) => payload?.data.jobProgress.status === status).length;
  for (let index = 0; index < 1000; index += 1) start(`${index}`, PROGRESS, { id });
  await eventually(() => told('SCHEDULED') === 1000);
  const tables = await tablesReadBy(tidings, async () => {
    await tidings.graphql('mutation ($id: ID!) { pauseJob(id: $id) { id } }', { id });
    await eventually(() => told('PAUSED') === 1000);
  });
  const jobQueries = tables.filter((table) => table === 'jobs').length;
  socket.close();
  expect(jobQueries).toBeGreaterThan(0);
  expect(jobQueries).toBeLessThan(20);
});

test('deadLettersAdded tells only of new ones, and totals follow', async () => {
  const die = (channel: 'EMAIL' | 'SMS') =>
    tidings.graphql(SEND, {
      input: { templateId: 'hello', recipientId: 'ada', channel, to: SANDBOX_ADDRESSES.invalid[channel] },
    });
  await die('EMAIL');
  await eventually(async () => (await tidings.graphql('{ totals { deadLetters } }')).totals.deadLetters === 1);
  const { start, messages, socket } = await rawSocket(tidings.url, tidings.adminKey);
  const updates = (name: string) => messages.filter(({ id }) => id === name).map(({ payload }) => payload.data[name]);
  start('deadLettersAdded', 'subscription { deadLettersAdded { channel reason count } }');
  start('totals', 'subscription { totals { deadLetters } }');
  await eventually(() => updates('totals').length > 0);
  await die('SMS');
  await eventually(() => updates('deadLettersAdded').length > 0 && updates('totals').pop().deadLetters === 2);
  socket.close();
  expect(updates('deadLettersAdded')).toEqual([[{ channel: 'SMS', reason: 'INVALID_ADDRESS', count: 1 }]]);
  expect(updates('totals')[0]).toEqual({ deadLetters: 1 });
});

test('a slow subscriber gets only the latest state, and a feed stops listening when the last one leaves', async () => {
  let state = 0;
  const listeners = new Set<(payload: string) => void>();
  const listen = (topic: string, listener: any) => (
    topic === PROJECTED && listeners.add(listener), () => listeners.delete(listener)
  );
  const feed = createFeed<number>({ ...tidings.service, coordination: { listen } } as any, {
    followers: [{ name: 'watched', types: [] }],
    everyMs: 1,
    read: async () => new Map([['key', state]]),
    signature: String,
  });
  const [quick, slow] = [(await feed('key', Number))!, (await feed('key', Number))!];
  expect([(await quick.next()).value, (await slow.next()).value]).toEqual([0, 0]);
  for (state of [1, 2, 3]) {
    listeners.forEach((listener) => listener('watched 1'));
    expect((await quick.next()).value).toBe(state);
  }
  expect((await slow.next()).value).toBe(3);
  const waiting = slow.next();
  await Promise.all([quick.return!(), slow.return!()]);
  expect([(await waiting).done, await feed('none', Number), listeners.size]).toEqual([true, undefined, 0]);
});

test('stopping the server tells subscribers that it is going away', async () => {
  const { results, ended } = tidings.subscribe('subscription { totals { sent } }');
  await eventually(() => results.length > 0);
  await tidings.restart();
  expect((await ended).code).toBe(1001);
});
