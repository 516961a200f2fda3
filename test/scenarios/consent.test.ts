import { describe, expect, it } from 'vitest';
import { people, person, phoneOf } from '../support/api';
import { SIZES } from '../support/app';
import { testClock } from '../support/clock';
import { Running, scenarios } from '../support/scenario';
import { eventually } from '../support/wait';

const { start, simulate } = scenarios();
const [MINUTE, HOUR] = [60_000, 3_600_000];
const { id } = person(1);

const reasonOf = async (app: Running, sending: Promise<string>, status = 'SKIPPED') =>
  (await app.becomes(await sending, status)).reason;
const statuses = async (app: Running, ids: string[]) => {
  const counts: Record<string, number> = {};
  for (const { status } of await Promise.all(ids.map(app.notification))) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
};

describe.each(SIZES.slice(0, 2))('consent, %s', (size) => {
  it('skips for the widest opt-out, spares categories that have none, and an upsert opts nobody back in', async () => {
    const app = await start({ size });
    await Promise.all([
      app.template('sale', 'marketing'),
      app.template('receipt', 'transactional'),
      app.upsert([person(1)]),
    ]);
    await app.prefer(id, false, { category: 'marketing', channel: 'SMS' });
    expect(await reasonOf(app, app.send('sale', id, 'SMS'))).toBe('OPTED_OUT_CATEGORY_CHANNEL');
    await app.becomes(await app.send('sale', id, 'EMAIL'), 'SENT');

    await app.prefer(id, false, { evidence: { source: 'settings page', policyVersion: '3' } });
    await app.prefer(id, true, { category: 'marketing' });
    await app.upsert([person(1, { optOuts: [] })]);
    expect(await reasonOf(app, app.send('sale', id, 'EMAIL'))).toBe('OPTED_OUT_GLOBAL');
    expect(await reasonOf(app, app.send('sale', id, 'EMAIL', { to: 'other@example.com' }))).toBe('OPTED_OUT_GLOBAL');
    await app.becomes(await app.send('receipt', id, 'EMAIL'), 'SENT');

    const history = await app.history(id);
    expect(history.filter(({ type }) => type === 'PreferenceChanged')[1].details.evidence).toEqual({
      source: 'settings page',
      policyVersion: '3',
    });
    expect(history.filter(({ type }) => type === 'Skipped')[1].details.consent.choices).toContainEqual({
      category: null,
      channel: null,
      enabled: false,
    });
  });

  it('holds a category that needs an opt-in until there is one', async () => {
    const app = await start({ size });
    await app.graphql('mutation { saveCategory(input: {id: "partners", requiresOptIn: true}) { id } }');
    await Promise.all([app.template('offer', 'partners'), app.upsert([person(1)])]);
    await app.prefer(id, true);
    expect(await reasonOf(app, app.send('offer', id, 'EMAIL'))).toBe('OPT_IN_REQUIRED');
    await app.prefer(id, true, { category: 'partners' });
    await app.becomes(await app.send('offer', id, 'EMAIL'), 'SENT');
  });

  it('releases after quiet hours across a change of daylight saving, and decides anew if the recipient changes meanwhile', async () => {
    const app = await start({ size, clock: testClock('2022-03-13T03:00:00Z') });
    await Promise.all([
      app.template('sale', 'marketing'),
      app.upsert(people(4, () => ({ timeZone: 'America/New_York' }))),
    ]);
    const ids = await Promise.all([0, 1, 2, 3].map((index) => app.send('sale', person(index).id, 'SMS')));
    for (const deferred of await Promise.all(ids.map((one) => app.becomes(one, 'DEFERRED')))) {
      expect(deferred.reason).toBe('QUIET_HOURS');
      expect(deferred.dueAt >= '2022-03-13T12:00' && deferred.dueAt <= '2022-03-13T12:02').toBe(true);
    }

    await app.history(id);
    await app.upsert([
      { id: person(1).id, timeZone: 'Asia/Tokyo' },
      { id: person(2).id, timeZone: 'America/Anchorage' },
    ]);
    await app.becomes(ids[1], 'SENT');
    await app.becomes(ids[2], 'SENT');
    await app.prefer(person(3).id, false, { category: 'marketing' });
    expect((await app.notification(ids[0])).status).toBe('DEFERRED');

    app.clock.set('2022-03-13T12:02:00Z');
    await app.becomes(ids[0], 'SENT');
    expect((await app.becomes(ids[3], 'SKIPPED')).reason).toBe('OPTED_OUT_CATEGORY');
  });

  it('sends 10 of 400 runaway notifications, then one digest of the rest', async () => {
    const smtp = await simulate('smtp');
    const app = await start({ size, providers: [smtp.entry] });
    await Promise.all([app.template('like', 'social'), app.upsert([person(1)])]);
    const sends = Array.from({ length: 400 }, (_, key) => ({
      templateId: 'like',
      recipientId: id,
      channel: 'EMAIL',
      idempotencyKey: `${key}`,
    }));
    await app.sendMany(sends);
    await eventually(
      async () => (await app.history(id)).filter(({ type }) => type === 'Sent' || type === 'Digested').length === 400,
    );
    expect(smtp.accepted).toHaveLength(10);

    app.clock.advance(HOUR + MINUTE);
    await eventually(() => smtp.accepted.length === 11);
    expect(smtp.accepted[10].subject).toContain('390');
    expect(smtp.accepted[10].text.length).toBeLessThan(2000);
    const digests = (await app.history(id)).filter(({ type, details }) => type === 'Queued' && details.digestOf);
    expect(digests.map(({ details }) => details.digestOf.length)).toEqual([390]);
  });

  it('gathers a daily digest, leaving out what was cancelled or has expired', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size, providers: [twilio.entry], clock: testClock('2022-06-15T12:00:00Z') });
    const note = { variables: [{ name: 'text' }], contents: [{ channel: 'SMS', body: '{{text}}' }] };
    await Promise.all([app.template('note', 'social', note), app.upsert([person(1, { timeZone: 'Europe/Paris' })])]);
    await app.graphql(
      'mutation($id: ID!) { setDailyDigest(recipientId: $id, category: "social", enabled: true) { id } }',
      { id },
    );
    const ids = await Promise.all(
      [{}, {}, { maxAgeSeconds: 60 }].map((more, index) =>
        app.send('note', id, 'SMS', { variables: { text: `text-${index}` }, ...more }),
      ),
    );
    for (const one of ids) expect((await app.becomes(one, 'DIGESTED')).dueAt).toBe('2022-06-16T07:00:00.000Z');
    await app.graphql('mutation($id: ID!) { cancelNotification(id: $id) { id } }', { id: ids[1] });

    app.clock.set('2022-06-16T07:00:00Z');
    await eventually(() => twilio.accepted.length === 1);
    expect(twilio.accepted[0].text.match(/text-\d/g)).toEqual(['text-0']);
    expect(await statuses(app, ids)).toEqual({ DIGESTED: 1, CANCELLED: 1, EXPIRED: 1 });
    await expect(
      app.graphql('mutation($id: ID!) { cancelNotification(id: $id) { id } }', { id: ids[0] }),
    ).rejects.toMatchObject({ code: 'TOO_LATE' });
  });

  it('skips marketing over its cap, and delays codes over theirs', async () => {
    const app = await start({ size });
    await Promise.all([app.template('sale', 'marketing'), app.template('code', 'security'), app.upsert([person(1)])]);
    const sales = await Promise.all(Array.from({ length: 7 }, () => app.send('sale', id, 'SMS')));
    const codes = await Promise.all(Array.from({ length: 12 }, () => app.send('code', id, 'SMS')));
    await eventually(async () => expect(await statuses(app, sales)).toEqual({ SENT: 5, SKIPPED: 2 }) ?? true);
    await eventually(async () => expect(await statuses(app, codes)).toEqual({ SENT: 10, DEFERRED: 2 }) ?? true);
    app.clock.advance(MINUTE);
    await Promise.all(codes.map((code) => app.becomes(code, 'SENT')));
  });

  it('waits for sendAt, can be cancelled until then, and sends to someone who has no profile', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size, providers: [twilio.entry] });
    await app.template('verify', 'transactional', { contents: [{ channel: 'SMS', body: 'Welcome' }] });
    const later = { sendAt: new Date(app.clock.now() + 48 * HOUR).toISOString() };
    const [kept, dropped] = await Promise.all(
      [1, 2].map((index) => app.send('verify', `new-${index}`, 'SMS', { to: phoneOf(index), ...later })),
    );
    expect(await app.notification(kept)).toMatchObject({
      status: 'DEFERRED',
      reason: 'SCHEDULED',
      dueAt: later.sendAt,
    });
    await app.graphql('mutation($id: ID!) { cancelNotification(id: $id) { id } }', { id: dropped });

    app.clock.advance(48 * HOUR);
    await app.becomes(kept, 'SENT');
    expect((await app.notification(dropped)).status).toBe('CANCELLED');
    expect(twilio.accepted.map(({ to }) => to)).toEqual([phoneOf(1)]);
    expect((await app.graphql('{ audienceCount(filter: []) { total } }')).audienceCount.total).toBe(0);
  });

  it('holds a suppression for every category and spelling of the address, until it is lifted', async () => {
    const app = await start({ size });
    await Promise.all([app.template('code', 'security'), app.upsert([person(1)])]);
    await app.graphql(
      'mutation { addSuppressions(input: [{channel: EMAIL, address: " PERSON1@Example.com"}]) { upserted } }',
    );
    expect(await reasonOf(app, app.send('code', id, 'EMAIL'))).toBe('SUPPRESSED');
    expect(await reasonOf(app, app.send('code', 'other', 'EMAIL', { to: 'person1@example.com' }))).toBe('SUPPRESSED');
    expect((await app.one('{ suppressions { nodes { address reason } } }')).nodes).toEqual([
      { address: 'person1@example.com', reason: 'MANUAL' },
    ]);

    expect(
      await app.one('mutation { liftSuppression(channel: EMAIL, address: "person1@example.com", note: "asked") }'),
    ).toBe(true);
    await app.becomes(await app.send('code', id, 'EMAIL'), 'SENT');
    expect((await app.history(id)).find(({ type }) => type === 'SuppressionLifted')).toMatchObject({
      actor: 'admin',
      details: { note: 'asked' },
    });
  });

  it('gives a device token one owner', async () => {
    const app = await start({ size });
    await Promise.all([app.template('ping', 'chat'), app.upsert(people(3))]);
    await app.registerDevice(person(1).id, 'FCM', 'shared-token');
    await app.registerDevice(person(2).id, 'FCM', 'shared-token');
    expect(await reasonOf(app, app.send('ping', person(1).id, 'PUSH'))).toBe('NO_ADDRESS');
    await app.becomes(await app.send('ping', person(2).id, 'PUSH'), 'SENT');
    const lost = (await app.history(person(1).id)).find(({ type }) => type === 'DeviceUnregistered');
    expect(lost.details).toEqual({ token: 'shared-token', reason: 'TAKEN_OVER' });
  });

  it('fails a recipient who lacks a value, rather than greet nobody', async () => {
    const app = await start({ size });
    await Promise.all([app.template('hello', 'product'), app.upsert([person(1, { name: null })])]);
    expect(await reasonOf(app, app.send('hello', id, 'EMAIL'), 'FAILED')).toBe('MISSING_VALUE');
    expect((await app.history(id)).pop().details.detail).toContain('user.name');
  });
});

describe.skipIf(SIZES.length === 1)('two processes', () => {
  it('make one digest of 50 notifications that are over the cap at once', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size: 'services', providers: [twilio.entry] });
    const other = await app.another();
    await Promise.all([app.template('like', 'social'), app.upsert([person(1)])]);
    await Promise.all(Array.from({ length: 10 }, async () => app.becomes(await app.send('like', id, 'SMS'), 'SENT')));
    const query =
      'mutation($id: ID!) { sendNotification(input: {templateId: "like", recipientId: $id, channel: SMS}) { notificationId } }';
    const sent = await Promise.all(
      Array.from({ length: 50 }, (_, index) => (index % 2 ? app : other).graphql(query, { id })),
    );
    await Promise.all(sent.map(({ sendNotification }) => app.becomes(sendNotification.notificationId, 'DIGESTED')));

    app.clock.advance(HOUR + MINUTE);
    const history = await eventually(async () => {
      const entries = await app.history(id);
      return entries.filter(({ type }) => type === 'Sent').length === 11 && entries;
    });
    expect(
      (history as any[]).flatMap(({ type, details }) => (type === 'Queued' && details.digestOf?.length) || []),
    ).toEqual([50]);
    expect(twilio.accepted).toHaveLength(11);
  });
});
