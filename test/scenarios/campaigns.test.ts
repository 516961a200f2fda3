import { describe, expect, it } from 'vitest';
import { people, person, phoneOf } from '../support/api';
import { SIZES } from '../support/app';
import { testClock } from '../support/clock';
import { addressesOf, BALANCED, scenarios, sumsOf } from '../support/scenario';
import { eventually } from '../support/wait';

const { start, simulate } = scenarios();

describe.each(SIZES.slice(0, 2))('campaigns, %s', (size) => {
  it('reaches each of 10,000 addresses once, though it is paused and resumed three times', async () => {
    const twilio = await simulate('twilio', { delayMs: 30 });
    const app = await start({ size, providers: [twilio.entry] });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(10_000))]);
    const { id } = await app.launch('sale', ['SMS']);
    for (let pauses = 0, before = 0; pauses < 3; pauses += 1) {
      await eventually(() => twilio.accepted.length > before + 200);
      expect((await app.control('pause', id)).status).toBe('PAUSED');
      const acknowledged = twilio.accepted.length;
      const held = await app.jobWhen(
        id,
        ({ queued, sent, scanned }) => queued === 0 && sent === twilio.accepted.length && scanned > 0,
      );
      expect(held.sent - acknowledged).toBeLessThanOrEqual(400);
      expect(await app.launch('sale', ['SMS'])).toMatchObject({ id, status: 'PAUSED' });
      await expect(app.launch('sale', ['SMS'], { dedupe: false })).rejects.toMatchObject({ code: 'CAMPAIGN_RUNNING' });
      before = held.sent;
      await app.control('resume', id);
    }
    expect(await app.finished(id)).toMatchObject({ status: 'COMPLETED', sent: 10_000, deferred: 0 });
    expect(addressesOf(twilio)).toEqual(people(10_000).map(({ phone }) => phone));
    await expect(app.control('pause', id)).rejects.toMatchObject({ code: 'JOB_FINISHED' });
  });

  it('filters by every operator', async () => {
    const app = await start({ size, clock: testClock('2022-06-15T12:00:00Z') });
    await app.upsert([
      {
        id: 'a',
        locale: 'pt-br',
        attributes: {
          plan: 'pro',
          seats: 5,
          beta: true,
          tags: ['x', 7],
          seen: '2022-06-14T23:00:00-05:00',
          home: { city: 'Oslo' },
        },
      },
      {
        id: 'b',
        attributes: { plan: 'free', seats: 10.5, beta: false, tags: ['xy'], seen: '2022-01-01', 'odd "key\'': 1 },
      },
      { id: 'c', attributes: { plan: 'Pro 100%', seats: '5', beta: 'true', seen: 'never' } },
      { id: 'd' },
    ]);
    const count = async (filter: object[], anyOf?: object[]) =>
      (
        await app.one(
          'query($filter: [Condition!]!, $anyOf: [ConditionGroup!]) { audienceCount(filter: $filter, anyOf: $anyOf) { total } }',
          { filter, anyOf },
        )
      ).total;
    const cases: [string, string, unknown, string][] = [
      ['plan', 'EQ', 'pro', 'a'],
      ['seats', 'EQ', 5, 'a'],
      ['seats', 'EQ', '5', 'c'],
      ['beta', 'EQ', true, 'a'],
      ['plan', 'NEQ', 'pro', 'bcd'],
      ['seats', 'IN', [10.5, '5'], 'bc'],
      ['seats', 'IN', [], ''],
      ['plan', 'NOT_IN', ['pro', 'free'], 'cd'],
      ['tags', 'CONTAINS', 'x', 'a'],
      ['tags', 'CONTAINS', 7, 'a'],
      ['plan', 'CONTAINS', '%', 'c'],
      ['plan', 'CONTAINS', 's:', ''],
      ['seats', 'GT', 5, 'b'],
      ['seats', 'GTE', 5, 'ab'],
      ['seats', 'LT', 10.5, 'a'],
      ['seen', 'LTE', '2022-06-15T03:59:00Z', 'b'],
      ['seen', 'GT', '2022-06-15', 'a'],
      ['seen', 'WITHIN_DAYS', 7, 'a'],
      ['tags', 'EXISTS', true, 'ab'],
      ['tags', 'EXISTS', false, 'cd'],
      ['home.city', 'EQ', 'Oslo', 'a'],
      ['odd "key\'', 'EQ', 1, 'b'],
      ['locale', 'EQ', 'pt-BR', 'a'],
    ];
    for (const [attribute, op, value, expected] of cases) {
      const matches = await Promise.all(
        [...'abcd'].map(async (id) =>
          (await count([
            { attribute, op, value },
            { attribute: 'id', value: id },
          ]))
            ? id
            : '',
        ),
      );
      expect([attribute, op, value, matches.join('')]).toEqual([attribute, op, value, expected]);
    }
    const anyOf = [{ all: [{ attribute: 'plan', value: 'free' }] }, { all: [{ attribute: 'beta', value: true }] }];
    expect([await count([], anyOf), await count([{ attribute: 'seats', op: 'GT', value: 6 }], anyOf)]).toEqual([2, 1]);
  });

  it('counts who lacks an address or zone, and refuses an audience over its guard', async () => {
    const app = await start({ size });
    await Promise.all([
      app.template('sale', 'marketing'),
      app.upsert(people(6000, (index) => (index % 3 ? { timeZone: 'UTC' } : { phone: null }))),
    ]);
    await app.registerDevice(person(5500).id, 'FCM', 'token');
    const counts = await app.one(
      '{ audienceCount(filter: []) { total withoutEmail withoutPhone withoutDevice withoutTimeZone } }',
    );
    expect(counts).toEqual({
      total: 6000,
      withoutEmail: 0,
      withoutPhone: 2000,
      withoutDevice: 5999,
      withoutTimeZone: 2000,
    });
    await expect(app.launch('sale', ['SMS'], { maxRecipients: 5999 })).rejects.toMatchObject({
      code: 'AUDIENCE_TOO_LARGE',
    });
    const filter = [{ attribute: 'id', op: 'IN', value: [person(1).id, person(5999).id] }];
    expect(await app.finished((await app.launch('sale', ['EMAIL'], { filter })).id)).toMatchObject({
      scanned: 2,
      sent: 2,
    });
  });

  it("starts when scheduled, sends at each recipient's local time, and expires what is too late", async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size, providers: [twilio.entry], clock: testClock('2022-06-15T00:00:00Z') });
    const zones = ['Asia/Tokyo', 'Europe/Paris', 'America/Los_Angeles', undefined];
    await Promise.all([
      app.template('sale', 'marketing'),
      app.upsert(people(4, (index) => ({ timeZone: zones[index] }))),
    ]);
    const schedule = {
      localSendAt: '2022-06-16T10:00',
      fallbackTimeZone: 'Europe/Paris',
      expiresAt: '2022-06-16T12:00:00Z',
    };
    const { id, status } = await app.launch('sale', ['SMS'], schedule);
    expect(status).toBe('SCHEDULED');

    app.clock.set('2022-06-16T01:00:00Z');
    await app.jobWhen(id, ({ sent, deferred }) => sent === 1 && deferred === 3);
    app.clock.set('2022-06-16T08:00:00Z');
    await app.jobWhen(id, ({ sent }) => sent === 3);
    app.clock.set('2022-06-16T12:00:00Z');
    expect(await app.finished(id)).toMatchObject({ sent: 3, expired: 1 });
    expect(addressesOf(twilio)).toEqual([0, 1, 3].map(phoneOf));
  });

  it('cancels what waits out quiet hours, and a new job then reaches those people', async () => {
    const app = await start({ size, clock: testClock('2022-06-15T23:00:00Z') });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(700))]);
    const { id } = await app.launch('sale', ['EMAIL'], { fallbackTimeZone: 'UTC' });
    await app.jobWhen(id, ({ deferred }) => deferred === 700);
    expect((await app.control('cancel', id)).status).toBe('CANCELLED');
    const next = await app.launch('sale', ['EMAIL']);
    expect(await app.finished(id)).toMatchObject({ status: 'CANCELLED', cancelled: 700 });
    expect(await app.finished(next.id)).toMatchObject({ sent: 700, skippedDuplicate: 0 });
    expect((await app.one('{ jobs(first: 1) { nodes { id } pageInfo { hasNextPage } } }')).nodes).toEqual([
      { id: next.id },
    ]);
  });

  it('pauses by itself when failures spike', async () => {
    const twilio = await simulate('twilio', { script: () => 'BAD_CONTENT', delayMs: 100 });
    const app = await start({ size, providers: [{ ...twilio.entry, concurrency: 100 }] });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(8000))]);
    const { id } = await app.launch('sale', ['SMS']);
    const paused = await app.jobWhen(id, ({ status, queued }) => status === 'PAUSED' && queued === 0);
    expect(paused.pauseReason).toBe('FAILURE_SPIKE');
    Object.assign(twilio, { script: undefined, delayMs: 0 });
    await app.control('resume', id);
    const final = await app.finished(id);
    expect([final.sent, sumsOf(final)]).toEqual([8000 - final.failed, BALANCED]);
    expect(final.failed).toBeLessThan(8000);
  });

  it('lets a small campaign finish while a large one that started first still runs', async () => {
    const twilio = await simulate('twilio', { delayMs: 50 });
    const app = await start({ size, providers: [{ ...twilio.entry, concurrency: 25 }] });
    await Promise.all([
      app.template('large', 'product'),
      app.template('small', 'marketing'),
      app.upsert(people(8000, (index) => ({ attributes: { index } }))),
    ]);
    const large = await app.launch('large', ['SMS']);
    await app.jobWhen(large.id, ({ enqueued }) => enqueued === 8000);
    await app.finished(
      (
        await app.launch('small', ['SMS'], { filter: [{ attribute: 'index', op: 'LT', value: 100 }] })
      ).id,
    );
    expect((await app.control('cancel', large.id)).sent).toBeLessThan(4000);
  });

  it('queues a job with a rate little by little', async () => {
    const app = await start({ size });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(2000))]);
    const { id } = await app.launch('sale', ['SMS'], { ratePerSecond: 20 });
    expect((await app.jobWhen(id, ({ sent }) => sent >= 20)).enqueued).toBeLessThan(200);
  });
});

describe('a job of 100,000', () => {
  it('starts no attempt once it is cancelled, and its counts add up', async () => {
    const twilio = await simulate('twilio', { record: false });
    const app = await start({ providers: [twilio.entry] });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(100_000))]);
    const { id } = await app.launch('sale', ['SMS']);
    await eventually(() => twilio.counts.accepted >= 10_000);
    await app.control('cancel', id);
    const acknowledged = twilio.counts.accepted;
    const final = await app.finished(id);
    expect(final).toMatchObject({ status: 'CANCELLED', sent: twilio.counts.accepted });
    expect(final.sent - acknowledged).toBeLessThanOrEqual(400);
    expect(final.scanned).toBeLessThan(100_000);
    expect(sumsOf(final)).toEqual(BALANCED);
  }, 180_000);
});
