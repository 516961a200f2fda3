import { randomUUID } from 'node:crypto';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Coordination } from '../../src/platform/coordination/coordination';
import { createMemoryCoordination } from '../../src/platform/coordination/memory';
import { createCounters } from '../../src/platform/coordination/memory-counters';
import { createRedisCoordination } from '../../src/platform/coordination/redis';
import { createLogger } from '../../src/platform/logger';
import { stoppedClock } from '../support/clock';
import { isolatedRedis, Service, servicesWanted, startRedis } from '../support/services';
import { withRedis } from '../support/services-servers';
import { eventually } from '../support/wait';

const logger = createLogger('silent');
const clock = stoppedClock();
const HOUR_MS = 3_600_000;

function hear(coordination: Coordination, topic: string) {
  const heard: string[] = [];
  return { heard, stop: coordination.listen(topic, (payload) => heard.push(payload)) };
}

function describeCoordination(name: string, open: () => Promise<Coordination>) {
  describe(`coordination in ${name}`, () => {
    let shared: Coordination;
    beforeAll(async () => void (shared = await open()));
    afterAll(() => shared.close());

    it('grants tokens from a full bucket, leaves the reserve, and says how long to wait', async () => {
      const bucket = { bucket: randomUUID(), ratePerSecond: 0.001, burst: 10 };
      const take = (wanted: number, reserve: number) => shared.takeTokens({ ...bucket, wanted, reserve });
      expect(await take(3, 2)).toEqual({ granted: 3, waitMs: 0 });
      expect(await take(100, 2)).toEqual({ granted: 5, waitMs: 0 });
      clock.advance(HOUR_MS);
      const { granted, waitMs } = await take(1, 2);
      expect([granted, Math.ceil(waitMs / 100_000)]).toEqual([0, 10]);
      expect((await take(100, 0)).granted).toBe(2);
    });

    it('refills a bucket as real time passes, up to its burst', async () => {
      const request = { bucket: randomUUID(), ratePerSecond: 50, burst: 2, wanted: 9, reserve: 0 };
      expect((await shared.takeTokens(request)).granted).toBe(2);
      expect(await eventually(async () => (await shared.takeTokens(request)).granted || undefined)).toBeLessThan(3);
    });

    it('admits up to the limit, counts a member once, and says when there is room', async () => {
      const [counter, start] = [randomUUID(), clock.now()];
      const admit = (...members: string[]) =>
        shared.admit(members.map((member) => ({ counter, member, limit: 2, windowMs: HOUR_MS })));
      expect(await admit()).toEqual([]);
      expect(await admit('a')).toEqual([null]);
      clock.advance(1000);
      expect(await admit('a', 'b', 'c', 'b')).toEqual([null, null, start + HOUR_MS, null]);
      clock.advance(HOUR_MS - 1000);
      expect(await admit('d', 'a')).toEqual([null, start + 1000 + HOUR_MS]);
    });

    it('admits exactly as a plain list of admissions would', async () => {
      const step = fc.record({ hours: fc.nat(2), counter: fc.nat(1), member: fc.nat(5), limit: fc.nat(3) });
      const windowMs = 4 * HOUR_MS;
      const property = fc.asyncProperty(fc.array(step, { minLength: 25, maxLength: 40 }), async (steps) => {
        const run = randomUUID();
        const admitted: { counter: number; member: number; at: number }[] = [];
        for (const { hours, counter, member, limit } of steps) {
          clock.advance(hours * HOUR_MS);
          const now = clock.now();
          const live = admitted.filter((one) => one.counter === counter && one.at > now - windowMs);
          const known = live.some((one) => one.member === member);
          const refused = !known && live.length >= limit;
          if (!known && !refused) admitted.push({ counter, member, at: now });
          expect(await shared.admit([{ counter: run + counter, member: `m${member}`, limit, windowMs }])).toEqual([
            refused ? (live[live.length - limit]?.at ?? now) + windowMs : null,
          ]);
        }
      });
      await fc.assert(property, { seed: 1, numRuns: 40 });
    });

    it('lets only its owner renew or release a lock', async () => {
      const lock = randomUUID();
      expect(await shared.lock(lock, 'a', HOUR_MS)).toBe(true);
      await shared.unlock(lock, 'b');
      expect([await shared.lock(lock, 'b', HOUR_MS), await shared.lock(lock, 'a', HOUR_MS)]).toEqual([false, true]);
      await shared.unlock(lock, 'a');
      expect(await shared.lock(lock, 'b', HOUR_MS)).toBe(true);
    });

    it('keeps a copy of a value, and lets values and locks expire', async () => {
      const [key, value] = [randomUUID(), Buffer.from([0, 255, 128])];
      expect(await shared.get(key)).toBeUndefined();
      await shared.put(key, value, HOUR_MS);
      value.fill(1);
      expect([...(await shared.get(key))!]).toEqual([0, 255, 128]);

      await shared.put(key, value, 20);
      await shared.lock(key, 'a', 20);
      await eventually(async () => (await shared.get(key)) === undefined && shared.lock(key, 'b', HOUR_MS));
    });

    it("signals a topic's listeners until they stop, even when one of them fails", async () => {
      const topic = randomUUID();
      shared.listen(topic, () => JSON.parse('{'));
      const [first, second, other] = [hear(shared, topic), hear(shared, topic), hear(shared, 'other')];
      shared.signal(topic, 'one');
      first.stop();
      shared.signal(topic, 'two');
      await shared.ping();
      expect([first.heard, second.heard, other.heard]).toEqual([['one'], ['one', 'two'], []]);
    });
  });
}

describeCoordination('the process', async () => createMemoryCoordination({ clock }));

if (servicesWanted()) {
  describeCoordination('Redis', async () => {
    const { url, dispose } = await isolatedRedis();
    const coordination = createRedisCoordination({ url, clock, logger });
    return { ...coordination, close: () => coordination.close().then(dispose) };
  });
}

it('keeps every live counter in the process, and drops expired ones', () => {
  const counters = createCounters();
  const admitAll = (member: string, now: number) =>
    Array.from({ length: 20_000 }, (_, n) =>
      counters.admit({ counter: `c${n}`, member, limit: 1, windowMs: n % 2 ? 100 : 200 }, now),
    );
  const sweepAll = (now: number) => Array.from({ length: 16 }, () => counters.sweep(now));
  expect(new Set(admitAll('a', 0))).toEqual(new Set([null]));
  sweepAll(99);
  expect(new Set(admitAll('b', 99))).toEqual(new Set([100, 200]));
  sweepAll(100);
  expect(counters.size()).toBe(10_000);
  sweepAll(200);
  expect(counters.size()).toBe(0);
});

describe.skipIf(!servicesWanted())('a Redis server', () => {
  let server: Service;
  const opened: Coordination[] = [];
  const connect = (db = 0) =>
    opened[opened.push(createRedisCoordination({ url: `${server.url}/${db}`, clock, logger })) - 1];
  const request = { counter: 'c', member: 'm', limit: 1, windowMs: HOUR_MS };
  beforeAll(async () => void (server = await startRedis()));
  afterAll(() => Promise.all(opened.map(({ close }) => close())).then(server.dispose));

  /** Signals until one arrives, since those before the subscription are lost. */
  const reach = (from: Coordination, heard: string[], payload: string) =>
    eventually(() => heard.includes(payload) || (from.signal('t', payload), false));

  it('signals each process once, and none on another database', async () => {
    const [one, two, stranger] = [connect(1), connect(1), connect(2)];
    const [own, remote, apart] = [one, two, stranger].map((coordination) => hear(coordination, 't').heard);
    await Promise.all([reach(one, remote, 'a'), reach(two, own, 'b'), reach(connect(2), apart, 'c')]);
    one.signal('t', 'once');
    await Promise.all([reach(one, remote, 'd'), reach(two, own, 'e'), reach(connect(2), apart, 'f')]);
    expect([own, remote, apart].map((heard) => heard.filter((payload) => payload === 'once').length)).toEqual([
      1, 1, 0,
    ]);
  });

  it('writes only prefixed keys that expire', async () => {
    const coordination = connect(3);
    await coordination.admit([request]);
    await coordination.takeTokens({ bucket: 'b', ratePerSecond: 0.001, burst: 5, wanted: 1, reserve: 0 });
    await coordination.lock('l', 'a', HOUR_MS);
    await coordination.put('v', Buffer.from('x'), HOUR_MS);
    await withRedis(`${server.url}/3`, async (redis) => {
      expect(await redis.keys('tidings:*')).toHaveLength(4);
      expect(await redis.info('keyspace')).toContain('db3:keys=4,expires=4');
    });
  });

  it('refuses calls while down, still signals within the process, and goes on after a restart or a wipe', async () => {
    const [one, two] = [connect(), connect()];
    const [own, remote] = [hear(one, 't').heard, hear(two, 't').heard];
    expect(await one.admit([request])).toEqual([null]);

    await server.stop();
    const late = connect();
    for (const coordination of [one, late]) {
      await expect(coordination.admit([request])).rejects.toMatchObject({ code: 'UNAVAILABLE' });
    }
    one.signal('t', 'down');
    expect(own).toEqual(['down']);

    await server.restart();
    await reach(late, remote, 'restarted');
    const another = [{ ...request, member: 'another' }];
    expect(await eventually(() => one.admit(another))).toEqual([clock.now() + HOUR_MS]);

    await server.wipe();
    await reach(one, remote, 'wiped');
    expect(await one.admit(another)).toEqual([null]);
    await withRedis(server.url, (redis) => redis.script('FLUSH'));
    expect(await one.admit(another)).toEqual([null]);
  });
});
