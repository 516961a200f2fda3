import { describe, expect, it } from 'vitest';
import { rebuildReadModels } from '../../src/cli/rebuild';
import { call } from '../http/support';
import { people, person } from '../support/api';
import { SIZES } from '../support/app';
import { testClock } from '../support/clock';
import { Running, scenarios } from '../support/scenario';
import { eventually } from '../support/wait';

const { start, simulate } = scenarios();
const DAY = 86_400_000;
const { id } = person(0);

const quiet = (app: Running, who: string, from: string, to: string) =>
  app.graphql(
    'mutation($who: ID!, $from: String!, $to: String!) { setQuietHours(recipientId: $who, window: {start: $from, end: $to}) { id } }',
    { who, from, to },
  );

describe.each(SIZES.slice(0, 2))('features that meet, %s', (size) => {
  /** A job in which the first person waits for a digest at 09:00, and the second keeps it running until 23:00. */
  async function jobWithDigest(env = {}) {
    const twilio = await simulate('twilio');
    const app = await start({ size, env, providers: [twilio.entry], clock: testClock('2022-06-15T08:00:00Z') });
    await Promise.all([app.template('news', 'product'), app.upsert(people(2, () => ({ timeZone: 'UTC' })))]);
    await app.graphql(
      'mutation($id: ID!) { setDailyDigest(recipientId: $id, category: "product", enabled: true) { id } }',
      { id },
    );
    await quiet(app, person(1).id, '07:00', '23:00');
    const job = await app.launch('news', ['SMS']);
    await app.jobWhen(job.id, ({ digested, deferred }) => digested === 1 && deferred === 1);
    return { twilio, app, job };
  }

  /** Resolves once the scheduler has done all that is due now. */
  async function schedulerHasRun(app: Running) {
    await app.template('probe', 'security', { contents: [{ channel: 'SMS', body: 'probe' }] });
    for (let ticks = 0; ticks < 2; ticks += 1) {
      await app.becomes(
        await app.send('probe', id, 'SMS', { sendAt: new Date(app.clock.now() + 300).toISOString() }),
        'SENT',
      );
    }
  }
  const news = ({ accepted }: any) => accepted.filter(({ text }: any) => text !== 'probe');

  it("keeps a paused job's messages out of digests until it is resumed", async () => {
    const { twilio, app, job } = await jobWithDigest();
    await app.control('pause', job.id);
    app.clock.set('2022-06-15T09:00:00Z');
    await schedulerHasRun(app);
    expect(news(twilio)).toEqual([]);
    await app.control('resume', job.id);
    await eventually(() => news(twilio).length === 1);
  });

  it('relaunches to those whom a cancelled job had only put in a digest', async () => {
    const { twilio, app, job } = await jobWithDigest();
    await app.control('cancel', job.id);
    const again = await app.launch('news', ['SMS']);
    expect((await app.jobWhen(again.id, ({ digested }) => digested === 1)).skippedDuplicate).toBe(0);
    app.clock.set('2022-06-15T09:00:00Z');
    await eventually(() => twilio.accepted.length === 1);
    await app.jobWhen(job.id, ({ cancelled }) => cancelled === 2);
  });

  it('ends a member visibly when it lapses while its digest waits', async () => {
    const { twilio, app, job } = await jobWithDigest();
    await quiet(app, id, '08:30', '10:00');
    app.clock.set('2022-06-15T09:00:00Z');
    await eventually(async () => (await app.history(id)).some(({ type }) => type === 'Deferred'));
    await app.control('cancel', job.id);
    app.clock.set('2022-06-15T10:05:00Z');
    await app.jobWhen(job.id, ({ cancelled }) => cancelled === 2);
    await eventually(async () => (await app.history(id)).some(({ details }) => details.reason === 'EMPTY_DIGEST'));
    expect(twilio.accepted).toEqual([]);
  });

  it('repeats no digest in a rebuild after retention, and a relaunch still skips whom a removed job reached', async () => {
    const { twilio, app, job } = await jobWithDigest({ TIDINGS_RETENTION_DAYS: '2' });
    app.clock.set('2022-06-15T09:00:00Z');
    await eventually(async () => (await app.history(id)).some(({ type }) => type === 'Sent'));
    await app.control('pause', job.id);
    await app.template('old', 'security');
    const old = await app.send('old', id, 'SMS');
    await app.becomes(old, 'SENT');
    app.clock.set('2022-06-20T00:00:00Z');
    await eventually(async () => (await app.notification(old)) === null);
    await rebuildReadModels(app.service, () => undefined);
    await app.control('resume', job.id);
    await app.finished(job.id);
    await schedulerHasRun(app);
    expect(news(twilio)).toHaveLength(3);

    app.clock.advance(3 * DAY);
    await eventually(async () => (await app.history(person(1).id)).every(({ notificationId }) => !notificationId));
    await rebuildReadModels(app.service, () => undefined);
    expect(await app.finished((await app.launch('news', ['SMS'])).id)).toMatchObject({
      skippedDuplicate: 2,
      enqueued: 0,
    });
  });

  it('settles a cancelled job in a paused lane', async () => {
    const { app, job } = await jobWithDigest();
    await app.graphql('mutation { setLanesPaused(paused: true) { name } }');
    await app.control('cancel', job.id);
    expect((await app.finished(job.id)).cancelled).toBe(1);
  });

  it('finds the one free minute of quiet hours that last all day', async () => {
    const app = await start({ size });
    await Promise.all([app.template('note', 'transactional'), app.upsert([person(0, { timeZone: 'UTC' })])]);
    await quiet(app, id, '00:00', '23:59');
    for (const sent of await Promise.all(Array.from({ length: 10 }, () => app.send('note', id, 'SMS')))) {
      expect((await app.becomes(sent, 'DEFERRED')).dueAt).toBe('2022-06-15T23:59:00.000Z');
    }
  });

  it('loses no field when requests create the same recipients at once', async () => {
    const app = await start({ size });
    const everyone = people(300);
    const singly = async () => {
      for (const one of everyone.slice(-60)) await app.upsert([{ id: one.id, phone: one.phone }]);
    };
    await Promise.all([
      singly(),
      app.upsert(everyone.map((one) => ({ id: one.id, email: one.email }))),
      app.upsert(everyone.map((one) => ({ id: one.id, timeZone: 'UTC' }))),
    ]);
    const counts = await app.one('{ audienceCount(filter: []) { total withoutEmail withoutPhone withoutTimeZone } }');
    expect(counts).toEqual({ total: 300, withoutEmail: 0, withoutPhone: 240, withoutTimeZone: 0 });
  });
});

it('logs a failure with its notification id and reason, and without the address', async () => {
  const app = await start();
  await Promise.all([
    app.template('code', 'security'),
    app.upsert([{ ...person(0), email: 'invalid@sandbox.example.com' }]),
  ]);
  const sent = await app.send('code', id, 'EMAIL');
  const { reason } = await app.becomes(sent, 'FAILED');
  const line = await eventually(() => app.logs.find((text) => text.includes('Notifications: Failed')));
  expect(JSON.parse(line)).toMatchObject({ notifications: [sent], reason });
  expect(app.logs.join()).not.toContain('invalid@');
});

it('honours the opt-out of an imported row whose profile is refused, and lists nobody new', async () => {
  const app = await start();
  await Promise.all([app.template('news', 'product'), app.upsert([person(0)])]);
  const body = `id,time_zone,unsubscribed\n${id},Mars/Olympus,yes\nnew,Mars/Olympus,yes\n`;
  const { text } = await call(`${app.url}/import`, {
    method: 'POST',
    headers: { authorization: `Bearer ${app.adminKey}` },
    body,
  });
  expect(text).toContain('"imported":0,"rejected":2');
  expect((await app.becomes(await app.send('news', id, 'SMS'), 'SKIPPED')).reason).toBe('OPTED_OUT_GLOBAL');
  expect(await app.one('{ recipient(id: "new") { id } }')).toBe(null);
});
