import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { rebuildReadModels } from '../../src/cli/rebuild';
import { ALL_EVENTS } from '../../src/domain/events';
import { readAll } from '../../src/platform/log/read-all';
import { PROJECTIONS } from '../../src/projections/all';
import { people, person, phoneOf } from '../support/api';
import { SIZES } from '../support/app';
import { dumpTables, Running, scenarios } from '../support/scenario';
import { withRedis } from '../support/services-servers';
import { eventually } from '../support/wait';

const { start, simulate } = scenarios();
const DAY = 86_400_000;
const { id } = person(1);
const READ_MODELS = PROJECTIONS.flatMap(({ tables }) => tables);
const ALL_TABLES = [...READ_MODELS, 'events', 'recipient_keys', 'system_keys', 'checkpoints'];

const erase = (app: Running, who: string) => app.one('mutation($who: ID!) { eraseRecipient(id: $who) }', { who });
const verify = (app: Running, who: string) =>
  app.one('query($who: ID!) { verifyHistory(recipientId: $who) { agrees indexedEntries } }', { who });
const messageOf = async (app: Running, notificationId: string) =>
  (
    await app.one(
      'query($notificationId: ID!) { notification(id: $notificationId) { message { to content { subject text } } } }',
      { notificationId },
    )
  ).message;

/** All that is stored or logged anywhere, as text. */
async function everythingStored(app: Running) {
  const parts = [JSON.stringify(await dumpTables(app, ALL_TABLES)), ...app.logs];
  for await (const events of readAll(app.service.log, ALL_EVENTS)) parts.push(JSON.stringify(events));
  parts.push(
    ...readdirSync(app.dataDir)
      .filter((name) => name.includes('.db'))
      .map((name) => readFileSync(join(app.dataDir, name), 'latin1')),
  );
  if (app.env.REDIS_URL) {
    await withRedis(app.env.REDIS_URL, async (redis) => {
      for (const key of await redis.keys('*')) parts.push(key, String(await redis.dumpBuffer(key)));
    });
  }
  return parts.join('\n').toLowerCase();
}

describe.each(SIZES)('the audit trail, %s', (size) => {
  it('pages through one person in order, with nothing of anyone else, and agrees with a scan of the log', async () => {
    const app = await start({ size });
    await Promise.all([
      app.template('news', 'product'),
      app.upsert(people(30, (index) => (index === 1 ? { email: 'bounce@sandbox.example.com' } : {}))),
    ]);
    await app.finished((await app.launch('news', ['EMAIL', 'SMS'])).id);
    await eventually(async () => (await app.history(id)).some(({ type }) => type === 'Bounced'));
    for (let count = 0; count < 5; count += 1) await app.becomes(await app.send('news', id, 'SMS'), 'SENT');
    await app.prefer(id, false);

    const whole = await app.history(id);
    expect(whole).toHaveLength(1 + 7 * 3 + 1 + 1);
    expect(await app.history(id, 4)).toEqual(whole);
    expect(whole.map(({ at }) => at)).toEqual(whole.map(({ at }) => at).sort());
    expect(JSON.stringify(whole)).not.toMatch(/person\d+@|u00000(?!01)\d\d/);
    expect(await verify(app, id)).toEqual({ agrees: true, indexedEntries: whole.length });

    await app.service.database.bulk.deleteFrom('mentions').execute();
    expect((await verify(app, id)).agrees).toBe(false);
  });

  it('shows the message as sent, consent as of a date and past addresses, after everything has changed', async () => {
    const app = await start({ size });
    const content = (body: string) => ({
      variables: [{ name: 'code', secret: true }],
      contents: [{ channel: 'EMAIL', subject: 'Code', body }],
    });
    await Promise.all([app.template('code', 'security', content('{{user.name}}: {{code}}')), app.upsert([person(1)])]);
    const sent = await app.send('code', id, 'EMAIL', { variables: { code: 'S3CRET' } });
    await app.becomes(sent, 'SENT');
    const before = new Date(app.clock.now()).toISOString();
    app.clock.advance(DAY);
    await app.template('code', 'security', content('Changed {{code}}'), 'revise');
    await app.upsert([{ id, name: 'Renamed', email: 'moved@example.com', optOuts: [{ channel: 'SMS' }] }]);

    expect(await messageOf(app, sent)).toEqual({
      to: ['person1@example.com'],
      content: { subject: 'Code', text: 'Person 1: ******' },
    });
    const choicesAt = async (at: string) =>
      (
        await app.one(
          'query($id: ID!, $at: DateTime!) { consentAt(recipientId: $id, at: $at) { choices { channel } } }',
          { id, at },
        )
      ).choices;
    expect([await choicesAt(before), await choicesAt('2030-01-01T00:00:00Z')]).toEqual([[], [{ channel: 'SMS' }]]);
    expect(await app.one('{ recipientIdsByAddress(address: "Person1@example.com") }')).toEqual([id]);
    const actions = (await app.one('{ staffActions { nodes { type actor } } }')).nodes;
    expect(actions).toEqual(['TemplateRevised', 'TemplateCreated'].map((type) => ({ type, actor: 'admin' })));
    expect(await everythingStored(app)).not.toContain('s3cret');
  });

  it('leaves no trace of an erased person, even after a rebuild, while their refusals still hold', async () => {
    const refusing = { status: 550, body: '5.1.1 no such user marker-provider-text' };
    const smtp = await simulate('smtp', { script: (to) => (to.startsWith('marker-old') ? refusing : 'OK') });
    const app = await start({ size, providers: [smtp.entry] });
    const note = { variables: [{ name: 'text' }], contents: [{ channel: 'EMAIL', subject: 'Note', body: '{{text}}' }] };
    await Promise.all([
      app.template('note', 'transactional', note),
      app.template('sale', 'marketing'),
      app.upsert(people(300)),
    ]);
    await app.upsert([
      {
        id,
        name: 'Marker-Name',
        email: 'marker-old@example.com',
        phone: '+13039876543',
        attributes: { plan: 'marker-attribute' },
      },
    ]);
    const variables = { text: 'marker-variable' };
    await app.becomes(await app.send('note', id, 'EMAIL', { variables }), 'FAILED');
    await app.upsert([{ id, email: 'marker-new@example.com' }]);
    await app.registerDevice(id, 'FCM', 'marker-token');
    await app.prefer(id, false, { category: 'marketing', evidence: { source: 'marker-evidence' } });
    const sent = await app.send('note', id, 'EMAIL', { variables, to: 'marker-to@example.com' });
    await app.becomes(sent, 'SENT');
    await app.finished(
      (
        await app.launch('sale', ['EMAIL'], { filter: [{ attribute: 'email', value: 'marker-new@example.com' }] })
      ).id,
    );
    const pending = await app.send('note', id, 'EMAIL', {
      variables,
      sendAt: new Date(app.clock.now() + DAY).toISOString(),
    });
    expect(JSON.stringify(await app.history(id))).toContain('marker-provider-text');
    expect(await everythingStored(app)).toContain('marker-name');

    expect([await erase(app, id), await erase(app, id)]).toEqual([true, false]);
    for (const rebuilt of [false, true]) {
      if (rebuilt) await rebuildReadModels(app.service, () => undefined);
      expect((await everythingStored(app)).match(/marker-\w+|3039876543/g)).toBeNull();
      expect(JSON.stringify(await app.history(id))).not.toMatch(/marker|3039876543/i);
    }
    expect([
      await messageOf(app, sent),
      await app.one('query($id: ID!) { recipient(id: $id) { id } }', { id }),
    ]).toEqual([null, null]);
    for (const address of ['marker-new@example.com', 'marker-to@example.com']) {
      expect(
        await app.one('query($address: String!) { recipientIdsByAddress(address: $address) }', { address }),
      ).toEqual([]);
    }

    await app.upsert([{ id, name: 'Returned', email: 'back@example.com' }]);
    expect((await app.becomes(await app.send('sale', id, 'EMAIL'), 'SKIPPED')).reason).toBe('OPTED_OUT_CATEGORY');
    expect(
      (await app.becomes(await app.send('note', 'x', 'EMAIL', { variables, to: 'marker-old@example.com' }), 'SKIPPED'))
        .reason,
    ).toBe('SUPPRESSED');
    app.clock.advance(DAY);
    expect((await app.becomes(pending, 'SKIPPED')).reason).toBe('RECIPIENT_ERASED');
    await app.becomes(await app.send('note', id, 'EMAIL', { variables }), 'SENT');
  });

  it('removes finished batches after the retention period, while totals, consent and suppressions survive a rebuild', async () => {
    const twilio = await simulate('twilio', {
      script: (to) => (to === phoneOf(2) || to === phoneOf(3) ? 'BAD_ADDRESS' : 'OK'),
    });
    const app = await start({ size, providers: [twilio.entry], env: { TIDINGS_RETENTION_DAYS: '7' } });
    await Promise.all([app.template('news', 'product'), app.upsert(people(2600))]);
    await app.prefer(id, false);
    const job = await app.finished((await app.launch('news', ['SMS'])).id);
    await app.graphql('mutation($address: String!) { liftSuppression(channel: SMS, address: $address) }', {
      address: phoneOf(3),
    });
    const old = await app.send('news', person(5).id, 'SMS');
    const waiting = await app.send('news', person(6).id, 'SMS', {
      sendAt: new Date(app.clock.now() + 20 * DAY).toISOString(),
    });
    await app.becomes(old, 'SENT');

    app.clock.advance(8 * DAY);
    await eventually(async () => (await app.notification(old)) === null);
    expect(await app.service.log.read(`page-${job.id}-0`)).toEqual([]);
    await app.restart();
    await rebuildReadModels(app.service, () => undefined);
    expect(await app.job(job.id)).toEqual(job);
    expect((await dumpTables(app, ['deliveries'])).deliveries).toHaveLength(1);
    expect((await app.notification(waiting)).status).toBe('DEFERRED');
    expect((await app.one('{ suppressions { nodes { address } } }')).nodes).toEqual([{ address: phoneOf(2) }]);
    expect((await app.history(id)).map(({ type }) => type)).toEqual(['ProfileChanged', 'PreferenceChanged']);
    expect((await verify(app, id)).agrees).toBe(true);
    expect(twilio.accepted).toHaveLength(2598);
  });
});

describe('an idle server', () => {
  it('stores nothing more and holds no more memory after 30 days', async () => {
    const app = await start({ env: { TIDINGS_RETENTION_DAYS: '365' } });
    await Promise.all([app.template('news', 'product'), app.upsert(people(50))]);
    await app.finished((await app.launch('news', ['EMAIL'])).id);
    await Promise.all(PROJECTIONS.map(app.service.caughtUp));
    const rowCounts = async () => Object.values(await dumpTables(app, ALL_TABLES)).map((rows) => rows.length);
    const [rows, heapBytes] = [await rowCounts(), process.memoryUsage().heapUsed];

    // The scheduler reads the catalog once a tick.
    const { catalog } = app.service;
    let days = 0;
    app.service.catalog = (bulk) => (app.clock.advance(3 * DAY), (days += 3), catalog(bulk));
    await eventually(() => days > 30);
    expect(await rowCounts()).toEqual(rows);
    expect(process.memoryUsage().heapUsed - heapBytes).toBeLessThan(20e6);
  });
});
