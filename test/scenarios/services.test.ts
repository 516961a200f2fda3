import { describe, expect, it } from 'vitest';
import { people } from '../support/api';
import { SIZES } from '../support/app';
import { scenarios } from '../support/scenario';

const { start, simulate } = scenarios();

describe.skipIf(SIZES.length === 1)("a provider's rate", () => {
  // A slow machine can only make this easier to pass: it bounds the count from above, from before the launch.
  it('holds across processes', async () => {
    const ratePerSecond = 200;
    const excess: number[] = [];
    let launchedAt = 0;
    const onAccepted = () =>
      void excess.push(excess.length + 1 - ((app.clock.now() - launchedAt) / 1000) * ratePerSecond);
    const twilio = await simulate('twilio', { onAccepted });
    const app = await start({ size: 'services', providers: [{ ...twilio.entry, ratePerSecond }] });
    await app.another();
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(1000))]);
    launchedAt = app.clock.now();
    expect((await app.finished((await app.launch('sale', ['SMS'])).id)).sent).toBe(1000);
    expect(Math.max(...excess)).toBeLessThanOrEqual(ratePerSecond / 5);
  });
});

describe.skipIf(SIZES.length === 1)('while Redis is down', () => {
  it('codes go out under local limits, and bulk messages wait', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size: 'services', providers: [{ ...twilio.entry, ratePerSecond: 100 }] });
    await Promise.all([app.template('sale', 'marketing'), app.template('code', 'security'), app.upsert(people(1))]);
    const { REDIS_URL } = app.env;
    const gone = await simulate('twilio');
    await gone.close();
    await app.restart({ env: { REDIS_URL: `redis://127.0.0.1:${gone.port}` } });
    const [{ id }] = people(1);
    const sale = await app.send('sale', id, 'SMS');
    for (let count = 0; count < 10; count += 1) await app.becomes(await app.send('code', id, 'SMS'), 'SENT');
    expect((await app.becomes(await app.send('code', id, 'SMS'), 'DEFERRED')).reason).toBe('FREQUENCY_CAP');
    expect((await app.notification(sale)).status).toBe('QUEUED');

    await app.restart({ env: { REDIS_URL } });
    await app.becomes(sale, 'SENT');
  });
});

describe.skipIf(SIZES.length === 1)('with a replica', () => {
  it('a job scans there, and only once the launch has reached it', async () => {
    const replica = await start({ size: 'services' });
    await replica.upsert(people(2));
    const app = await start({ size: 'services', env: { DATABASE_REPLICA_URL: replica.env.DATABASE_URL } });
    await Promise.all([app.template('sale', 'marketing'), app.upsert(people(5))]);
    const { id, estimatedRecipients } = await app.launch('sale', ['EMAIL']);
    await app.becomes(
      await app.send('sale', people(1)[0].id, 'SMS', { sendAt: new Date(app.clock.now() + 1500).toISOString() }),
      'SENT',
    );
    expect([estimatedRecipients, (await app.job(id)).scanned]).toEqual([2, 0]);

    const launches = await app.service.database.bulk.selectFrom('jobs').selectAll().execute();
    await replica.service.database.bulk.insertInto('jobs').values(launches).execute();
    expect(await app.finished(id)).toMatchObject({ scanned: 2, sent: 2 });
  });
});
