import { describe, expect, it } from 'vitest';
import { people, person, phoneOf } from '../support/api';
import { SIZES } from '../support/app';
import { addressesOf, Running, scenarios } from '../support/scenario';
import { eventually } from '../support/wait';

const { start, simulate } = scenarios();
const [MINUTE, HOUR] = [60_000, 3_600_000];
const { id } = person(1);

const suppressed = async (app: Running) => (await app.one('{ suppressions { nodes { address reason } } }')).nodes;
const breakers = async (app: Running) =>
  (await app.one('{ providers { breaker } }')).map(({ breaker }: any) => breaker);

/** Moves the clock past each wait of a notification until it has the status. */
const hurry = (app: Running, notificationId: string, status: string) =>
  eventually(async () => {
    const found = await app.notification(notificationId);
    if (found.status === 'DEFERRED')
      app.clock.advance(found.dueAt ? Math.max(0, Date.parse(found.dueAt) - app.clock.now()) : 1000);
    return found.status === status && found;
  });

describe.each(SIZES.slice(0, 2))('providers, %s', (size) => {
  it('fails over while the first is down, and goes back once a probe succeeds', async () => {
    const [first, second] = await Promise.all([
      simulate('twilio', { name: 'first', script: () => 'ERROR' }),
      simulate('twilio', { name: 'second' }),
    ]);
    const app = await start({ size, providers: [first.entry, second.entry] });
    await Promise.all([app.template('news', 'product'), app.upsert(people(1500))]);
    expect(await app.finished((await app.launch('news', ['SMS'])).id)).toMatchObject({ sent: 1500 });
    expect(addressesOf(second)).toEqual(people(1500).map(({ phone }) => phone));
    expect(first.counts.requests).toBeLessThan(600);
    expect((await app.one('{ providers { lastError } }'))[0].lastError).toBe('PROVIDER_ERROR');

    first.script = undefined;
    app.clock.advance(MINUTE);
    expect((await app.becomes(await app.send('news', id, 'SMS'), 'SENT')).provider).toBe('first');
    await eventually(async () => (await breakers(app))[0] === 'CLOSED');
    await app.graphql('mutation { setProviderEnabled(name: "first", enabled: false) { enabled } }');
    expect((await app.becomes(await app.send('news', id, 'SMS'), 'SENT')).provider).toBe('second');
  });

  it('backs off, fails after five rounds, and blames no recipient for our own account', async () => {
    const twilio = await simulate('twilio', { script: () => 'ERROR' });
    const app = await start({ size, providers: [twilio.entry] });
    await Promise.all([app.template('news', 'product'), app.upsert([person(1)])]);
    expect(await hurry(app, await app.send('news', id, 'SMS'), 'FAILED')).toMatchObject({
      attempts: 5,
      reason: 'PROVIDER_ERROR',
    });

    twilio.script = () => 'UNAUTHORIZED';
    app.clock.advance(MINUTE);
    const waiting = await app.send('news', id, 'SMS');
    expect((await app.becomes(waiting, 'DEFERRED')).reason).toBe('PROVIDER_UNAVAILABLE');
    twilio.script = undefined;
    await hurry(app, waiting, 'SENT');
    expect(await suppressed(app)).toEqual([]);
  });

  it('replays dead letters once, through the gate', async () => {
    const twilio = await simulate('twilio', { script: (to) => (Number(to) % 20 < 3 ? 'BAD_CONTENT' : 'OK') });
    const app = await start({ size, providers: [twilio.entry] });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(1000))]);
    const job = await app.finished((await app.launch('sale', ['SMS'])).id);
    expect(await app.one('{ deadLetterGroups { reason channel count } }')).toEqual([
      { reason: 'CONTENT_REJECTED', channel: 'SMS', count: 150 },
    ]);

    twilio.script = undefined;
    await app.prefer(id, false);
    expect([await app.replay({ jobId: job.id }, true), twilio.accepted.length]).toEqual([150, 850]);
    const replayed = await Promise.all([app.replay({ jobId: job.id }), app.replay({ jobId: job.id })]);
    expect(replayed[0] + replayed[1]).toBe(150);
    expect(await app.finished(job.id)).toMatchObject({ sent: 999, skipped: 1, failed: 0 });
    expect(new Set(addressesOf(twilio)).size).toBe(999);
    expect([twilio.accepted.length, await app.replay({ jobId: job.id })]).toEqual([999, 0]);
  });

  it('replays to nobody whom a later job has reached, and discards on request', async () => {
    const twilio = await simulate('twilio', { script: () => 'BAD_CONTENT' });
    const app = await start({ size, providers: [twilio.entry] });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(3))]);
    const first = await app.finished((await app.launch('sale', ['SMS'])).id);
    twilio.script = undefined;
    await app.finished((await app.launch('sale', ['SMS'], { filter: [{ attribute: 'id', value: id }] })).id);
    expect(await app.replay({ jobId: first.id })).toBe(2);
    await app.finished(first.id);
    expect(addressesOf(twilio)).toEqual([0, 1, 2].map(phoneOf));
    expect(await app.one('mutation { discardDeadLetters(filter: {channel: SMS}) }')).toBe(1);
    expect((await app.one('{ deadLetters { nodes { id } } }')).nodes).toEqual([]);
  });

  it('resends and flags a code whose answer never came, but not marketing', async () => {
    const twilio = await simulate('twilio', { script: (_to, request) => (request <= 2 ? 'HANG' : 'OK') });
    const app = await start({ size, providers: [{ ...twilio.entry, timeoutMs: 1500 }] });
    await Promise.all([app.template('code', 'security'), app.template('sale', 'marketing'), app.upsert(people(3))]);
    const [code, sale] = await Promise.all([app.send('code', id, 'SMS'), app.send('sale', person(2).id, 'SMS')]);
    expect(await app.becomes(sale, 'FAILED')).toMatchObject({ reason: 'OUTCOME_UNKNOWN', attempts: 1 });
    expect((await app.becomes(code, 'SENT')).attempts).toBe(2);
    const flags = async (who: string) =>
      (await app.history(who))
        .filter(({ type }) => type === 'Attempted')
        .map(({ details }) => details.possibleDuplicate);
    expect(await flags(id)).toEqual([undefined, true]);

    expect([await app.replay({ ids: [sale] }), await app.replay({ reason: 'OUTCOME_UNKNOWN' })]).toEqual([0, 1]);
    await app.becomes(sale, 'SENT');
    expect(await flags(person(2).id)).toEqual([undefined, true]);
  });

  it('settles each device of a push by itself, across platforms', async () => {
    let busy = true;
    const answers = (to: string) =>
      to === 'dead' ? 'BAD_ADDRESS' : to === 'busy' && busy ? ((busy = false), 'ERROR') : 'OK';
    const [fcm, apns] = await Promise.all([simulate('fcm', { script: answers }), simulate('apns')]);
    const app = await start({ size, providers: [fcm.entry, apns.entry] });
    await Promise.all([app.template('ping', 'chat'), app.upsert([person(1)])]);
    const iphone = 'ab'.repeat(32);
    for (const token of ['good', 'dead', 'busy']) await app.registerDevice(id, 'FCM', token);
    await app.registerDevice(id, 'APNS', iphone);
    const devices = async () =>
      (await app.one('query($id: ID!) { recipient(id: $id) { devices { token } } }', { id })).devices.map(
        ({ token }: any) => token,
      );

    await hurry(app, await app.send('ping', id, 'PUSH'), 'SENT');
    expect([addressesOf(fcm), addressesOf(apns)]).toEqual([['busy', 'good'], [iphone]]);
    await eventually(async () => expect(await devices()).toEqual(['good', 'busy', iphone]) ?? true);

    fcm.script = () => 'UNAUTHORIZED';
    await app.becomes(await app.send('ping', id, 'PUSH'), 'DEFERRED');
    expect([await devices(), apns.accepted.length]).toEqual([['good', 'busy', iphone], 2]);
  });

  it('keeps one platform moving while another hangs', async () => {
    const [fcm, apns] = await Promise.all([simulate('fcm', { script: () => 'HANG' }), simulate('apns')]);
    const app = await start({ size, providers: [{ ...fcm.entry, concurrency: 2, timeoutMs: 60_000 }, apns.entry] });
    await Promise.all([app.template('news', 'product'), app.upsert(people(40))]);
    await Promise.all(
      people(40).map((one, index) =>
        app.registerDevice(one.id, index < 20 ? 'FCM' : 'APNS', `${index}`.padStart(64, 'a')),
      ),
    );
    await app.launch('news', ['PUSH']);
    await eventually(() => apns.accepted.length === 20);
    expect(fcm.accepted.length).toBeLessThanOrEqual(2);
    await fcm.close();
  });

  it('sends 499 of a SendGrid call in which one address is malformed', async () => {
    const sendgrid = await simulate('sendgrid', {
      script: (to) => (to === 'person77@example.com' ? 'BAD_ADDRESS' : 'OK'),
    });
    const app = await start({ size, providers: [sendgrid.entry] });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(500))]);
    expect(await app.finished((await app.launch('sale', ['EMAIL'])).id)).toMatchObject({ sent: 499, failed: 1 });
    expect([sendgrid.accepted.length, sendgrid.counts.requests]).toEqual([499, 2]);
    await eventually(
      async () =>
        expect(await suppressed(app)).toEqual([{ address: 'person77@example.com', reason: 'INVALID_ADDRESS' }]) ?? true,
    );
  });

  it('lets an alert expire visibly in a two-hour outage, and sends the receipt afterwards', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size, providers: [twilio.entry] });
    await Promise.all([app.template('ride', 'transactional'), app.upsert([person(1)])]);
    await twilio.close();
    const [alert, receipt] = await Promise.all([
      app.send('ride', id, 'SMS', { maxAgeSeconds: 300 }),
      app.send('ride', id, 'SMS'),
    ]);
    await eventually(async () => {
      const [one, other] = await Promise.all([alert, receipt].map(app.notification));
      if (one.status === 'DEFERRED' && other.status === 'DEFERRED') app.clock.advance(500);
      return other.reason === 'PROVIDER_UNAVAILABLE';
    });
    for (let step = 0; step < 6; step += 1) {
      const { attempts } = await app.becomes(receipt, 'DEFERRED');
      app.clock.advance(HOUR / 3);
      await eventually(async () => (await app.notification(receipt)).attempts > attempts);
    }
    expect((await app.becomes(alert, 'EXPIRED')).reason).toBe('PROVIDER_UNAVAILABLE');
    expect((await app.one('{ deadLetters { nodes { id } } }')).nodes).toEqual([{ id: alert }]);
    await twilio.reopen();
    await hurry(app, receipt, 'SENT');
    expect(twilio.accepted).toHaveLength(1);
  });

  it('routes SMS by country, and sends to none outside the allow-list', async () => {
    const [british, rest] = await Promise.all([
      simulate('twilio', { name: 'british' }),
      simulate('twilio', { name: 'rest' }),
    ]);
    const app = await start({
      size,
      providers: [{ ...british.entry, countries: ['GB'] }, rest.entry],
      env: { TIDINGS_SMS_COUNTRIES: 'gb,us' },
    });
    await app.template('code', 'security', { contents: [{ channel: 'SMS', body: 'Code' }] });
    const [gb, us, fr] = await Promise.all(
      ['+447400123456', phoneOf(1), '+33612345678'].map((to) => app.send('code', 'someone', 'SMS', { to })),
    );
    expect([(await app.becomes(gb, 'SENT')).provider, (await app.becomes(us, 'SENT')).provider]).toEqual([
      'british',
      'rest',
    ]);
    expect((await app.becomes(fr, 'FAILED')).reason).toBe('COUNTRY_NOT_ALLOWED');
  });

  it('keeps room for a code while a campaign has used up the rate, and stops a lane on request', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size, providers: [{ ...twilio.entry, ratePerSecond: 20 }] });
    await Promise.all([app.template('sale', 'marketing'), app.template('code', 'security'), app.upsert(people(3000))]);
    const job = await app.launch('sale', ['SMS']);
    await app.jobWhen(job.id, ({ sent, enqueued }) => sent > 0 && enqueued === 3000);
    await app.becomes(await app.send('code', id, 'SMS'), 'SENT');
    expect(twilio.accepted.length).toBeLessThan(1000);

    await app.graphql('mutation { setLanesPaused(channel: SMS, paused: true) { name } }');
    const held = await app.send('code', id, 'SMS');
    expect((await app.becomes(held, 'DEFERRED')).reason).toBe('LANE_PAUSED');
    await app.graphql('mutation { setLanesPaused(priority: CRITICAL, paused: false) { name } }');
    await app.becomes(held, 'SENT');
    await app.jobWhen(job.id, ({ queued }) => queued === 0);
  });
});

describe('a relay that answers 454 above 14 messages a second', () => {
  it('gets all 300, and nobody is suppressed', async () => {
    const taken: number[] = [];
    const script = () => {
      if (taken.filter((at) => at > app.clock.now() - 1000).length >= 14)
        return { status: 454, body: '4.7.0 Throttling failure: Maximum sending rate exceeded' };
      return taken.push(app.clock.now()) ? ('OK' as const) : undefined;
    };
    const smtp = await simulate('smtp', { script });
    const app = await start({ providers: [smtp.entry] });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(300))]);
    const { id: jobId } = await app.launch('sale', ['EMAIL']);
    const final = await app.jobWhen(jobId, ({ finishedAt }) => (app.clock.advance(200), finishedAt !== null));
    expect([final.sent, new Set(addressesOf(smtp)).size, await suppressed(app)]).toEqual([300, 300, []]);
    expect(smtp.counts.requests).toBeGreaterThan(300);
  });
});
