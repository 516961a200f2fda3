import { constants } from 'node:http2';
import { expect, it } from 'vitest';
import { startApns, startFcm } from '../simulators';
import { stoppedClock } from '../support/clock';
import { messageFor, useProviders } from './harness';

const { start, create, onClose } = useProviders();

for (const type of ['fcm', 'apns', 'onesignal'] as const) {
  it(`${type} carries the title, link, data and collapse key`, async () => {
    const { simulator, message, sendOne } = await start(type);
    const extras = { link: 'https://example.com/ride/1', data: { ride: '1' }, collapseKey: 'ride-1' };
    await sendOne(message(0, { title: 'Your ride', ...extras }));
    expect(simulator.accepted).toMatchObject([{ subject: 'Your ride', text: 'Hello 0', ...extras }]);
    expect((await sendOne(message(1, { collapseKey: 'поездка\n'.repeat(20) }))).kind).toBe('ACCEPTED');
  });
}

for (const type of ['onesignal', 'resend'] as const) {
  it(`${type} recognises a repeat by its idempotency key`, async () => {
    const { simulator, message, sendOne } = await start(type);
    expect(await sendOne(message(0))).toEqual(await sendOne(message(0)));
    await sendOne({ ...message(0), idempotencyKey: 'replayed' });
    expect(simulator.accepted).toHaveLength(2);
  });
}

async function withClock<S extends { entry: object; close(): Promise<void> }>(simulator: S) {
  onClose(simulator.close);
  const clock = stoppedClock();
  const { provider } = await create(simulator.entry, { clock });
  const sendThree = async () => {
    const outcomes = await Promise.all([0, 1, 2].map((number) => provider.send([messageFor('PUSH', number)])));
    return outcomes.map(([{ kind }]) => kind);
  };
  return { simulator, clock, sendThree };
}

it('FCM shares one access token, and renews it before it expires or once it is refused', async () => {
  const { simulator, clock, sendThree } = await withClock(await startFcm());
  await sendThree();
  expect(simulator.accessTokens.size).toBe(1);
  clock.advance(56 * 60_000);
  await sendThree();
  expect(simulator.accessTokens.size).toBe(2);
  simulator.accessTokens.clear();
  expect(await sendThree()).toEqual(['ACCOUNT', 'ACCOUNT', 'ACCOUNT']);
  expect(await sendThree()).toEqual(['ACCEPTED', 'ACCEPTED', 'ACCEPTED']);
});

it('APNs renews its token after 20 minutes and before 60', async () => {
  const { simulator, clock, sendThree } = await withClock(await startApns());
  const counts = [];
  for (const minutes of [0, 20, 35]) {
    clock.advance(minutes * 60_000);
    await sendThree();
    counts.push(simulator.providerTokens.size);
  }
  expect(counts).toEqual([1, 1, 2]);
});

it('APNs is sure that a refused stream was not sent', async () => {
  const { simulator, sendThree } = await withClock(await startApns());
  simulator.server.removeAllListeners('stream').on('stream', (stream) => {
    stream.on('error', () => undefined).close(constants.NGHTTP2_REFUSED_STREAM);
  });
  expect(await sendThree()).toEqual(['RETRY', 'RETRY', 'RETRY']);
});

it('APNs goes on over a new connection after the server retires one', async () => {
  const { simulator, sendThree } = await withClock(await startApns());
  const retired = new Promise((resolve) => {
    simulator.server.once('session', (session) =>
      session.once('close', resolve).once('stream', () => setImmediate(() => session.close())),
    );
  });
  expect(await sendThree()).not.toContain('UNKNOWN');
  await retired;
  expect(await sendThree()).toEqual(['ACCEPTED', 'ACCEPTED', 'ACCEPTED']);
  expect(simulator.counts.connections).toBe(2);
});
