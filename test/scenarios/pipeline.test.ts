import { describe, expect, it } from 'vitest';
import { rebuildReadModels } from '../../src/cli/rebuild';
import { PROJECTIONS } from '../../src/projections/all';
import { JOB_FIELDS, people, person, phoneOf } from '../support/api';
import { SIZES } from '../support/app';
import { addressesOf, BALANCED, dumpTables, scenarios, sumsOf } from '../support/scenario';
import { eventually } from '../support/wait';

const { start, simulate } = scenarios();

describe.each(SIZES)('the pipeline, %s', (size) => {
  it('takes a send to the provider once, however often it is repeated, and explains it', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size, providers: [twilio.entry] });
    const variables = [{ name: 'code', secret: true }];
    await app.template('code', 'security', {
      variables,
      contents: [{ channel: 'SMS', body: '{{user.name}}: {{code}}' }],
    });
    await app.upsert([person(1)]);
    const input = {
      templateId: 'code',
      recipientId: person(1).id,
      channel: 'SMS',
      variables: { code: '424242' },
      idempotencyKey: 'k',
    };

    const results = await app.sendMany([
      input,
      input,
      { ...input, variables: { code: '1' } },
      { ...input, recipientId: 'nobody' },
    ]);
    const id = results[0].receipt.notificationId;
    expect(await app.notification(id)).toMatchObject({ recipientId: person(1).id, priority: 'CRITICAL' });
    expect(results.map(({ receipt, rejection }: any) => rejection?.code ?? receipt.duplicate)).toEqual([
      false,
      true,
      'IDEMPOTENCY_CONFLICT',
      'UNKNOWN_RECIPIENT',
    ]);
    expect(await app.becomes(id, 'SENT')).toMatchObject({ provider: 'twilio', attempts: 1 });

    await app.graphql('mutation { archiveTemplate(id: "code") { id } }');
    expect(await app.send('code', person(1).id, 'SMS', input)).toBe(id);
    expect(twilio.accepted.map(({ to, text }) => [to, text])).toEqual([[phoneOf(1), 'Person 1: 424242']]);
    const history = await app.history(person(1).id);
    expect(history.map(({ type }) => type)).toEqual(['ProfileChanged', 'Queued', 'Attempted', 'Sent']);
    expect(history[2].details).toMatchObject({ provider: 'twilio', address: phoneOf(1) });
    expect(JSON.stringify(history)).not.toContain('424242');
  });

  it('sends each of more listed sends than a process holds at once, exactly once', async () => {
    const twilio = await simulate('twilio');
    const app = await start({ size, providers: [{ ...twilio.entry, concurrency: 100 }] });
    await app.template('receipt', 'transactional');
    const everyone = people(1800);
    await app.upsert(everyone);
    const inputs = everyone.map(({ id }) => ({ templateId: 'receipt', recipientId: id, channel: 'SMS' }));

    const lists = await Promise.all([0, 600, 1200].map((from) => app.sendMany(inputs.slice(from, from + 600))));
    expect(lists.flat().filter(({ receipt }) => receipt?.duplicate === false)).toHaveLength(1800);
    await eventually(async () => (await app.one('{ totals { sent } }')).sent === 1800);
    expect(addressesOf(twilio)).toEqual(everyone.map(({ phone }) => phone));
  });

  it('runs a filtered campaign over two channels with live progress, and a relaunch reaches only newcomers', async () => {
    const [sendgrid, twilio] = await Promise.all([simulate('sendgrid'), simulate('twilio')]);
    const app = await start({ size, providers: [sendgrid.entry, twilio.entry] });
    await app.template('sale', 'marketing');
    const everyone = people(2400, (index) => ({
      attributes: { plan: index % 2 ? 'pro' : 'free' },
      ...(index === 1 && { phone: null }),
    }));
    await app.upsert(everyone);
    const pros = everyone.filter((_, index) => index % 2);
    const filter = [{ attribute: 'plan', value: 'pro' }];

    const job = await app.launch('sale', ['EMAIL', 'SMS'], { filter });
    expect(job.estimatedRecipients).toBe(1200);
    const progress = app.subscribe(`subscription($id: ID!) { jobProgress(id: $id) { ${JOB_FIELDS} } }`, { id: job.id });
    expect(await progress.ended).toBeUndefined();
    await progress.close();
    const final = progress.results[progress.results.length - 1].jobProgress;
    expect(final).toMatchObject({
      status: 'COMPLETED',
      scanned: 1200,
      sent: 2399,
      reasons: [{ reason: 'NO_ADDRESS', count: 1 }],
    });
    expect(sumsOf(final, 2)).toEqual(BALANCED);
    expect(addressesOf(sendgrid)).toEqual(pros.map(({ email }) => email).sort());
    expect(sendgrid.counts.requests).toBeLessThan(20);
    expect(addressesOf(twilio)).toEqual(pros.slice(1).map(({ phone }) => phone));

    await app.upsert([person(9000, { attributes: { plan: 'pro' } }), person(1)]);
    const again = await app.finished((await app.launch('sale', ['EMAIL', 'SMS'], { filter })).id);
    expect(again).toMatchObject({ scanned: 1201, sent: 3, skippedDuplicate: 2399 });
    expect(sumsOf(again, 2)).toEqual(BALANCED);
    expect([sendgrid.accepted.length, twilio.accepted.length]).toEqual([1201, 1201]);
  });

  it('rebuilds the same read models, and sends nothing by it', async () => {
    const twilio = await simulate('twilio', { script: (to) => (to === phoneOf(3) ? 'BAD_ADDRESS' : 'OK') });
    const app = await start({ size, providers: [twilio.entry] });
    await app.template('news', 'product');
    await app.upsert(people(600, (index) => (index === 5 ? { optOuts: [{ category: 'product' }] } : {})));
    await app.registerDevice(person(1).id, 'FCM', 'token-1');
    await app.finished((await app.launch('news', ['SMS'])).id);
    await app.becomes(await app.send('news', person(7).id, 'SMS'), 'SENT');
    await app.graphql('mutation($id: ID!) { eraseRecipient(id: $id) }', { id: person(8).id });
    await Promise.all(PROJECTIONS.map(app.service.caughtUp));
    const tables = PROJECTIONS.flatMap((projection) => projection.tables);
    const before = await dumpTables(app, tables);

    await rebuildReadModels(app.service, () => undefined);
    expect(await dumpTables(app, tables)).toEqual(before);
    expect([before.deliveries.length, before.suppressions.length]).toEqual([601, 2]);
    await app.becomes(await app.send('news', person(9).id, 'SMS'), 'SENT');
    expect(twilio.accepted).toHaveLength(600);
  });

  it('carries a campaign on after a restart, reaching each address once', async () => {
    const twilio = await simulate('twilio', { delayMs: 20 });
    const app = await start({ size, providers: [{ ...twilio.entry, concurrency: 50 }] });
    await app.template('sale', 'marketing');
    await app.upsert(people(1500));
    const { id } = await app.launch('sale', ['SMS']);
    await eventually(() => twilio.accepted.length > 100);
    await app.restart();
    expect(await app.finished(id)).toMatchObject({ sent: 1500, failed: 0 });
    expect(addressesOf(twilio)).toEqual(people(1500).map(({ phone }) => phone));
  });
});

describe('bad input', () => {
  it('is refused with a code and the name of the field, and appends nothing', async () => {
    const app = await start({ providers: [{ type: 'sandbox', channel: 'SMS' }] });
    const sms = (body: string) => ({ contents: [{ channel: 'SMS', body }] });
    await app.template('order', 'transactional', { variables: [{ name: 'number' }], ...sms('Order {{number}}') });
    await app.template('everywhere', 'product');
    await app.upsert([person(1)]);
    const { id } = person(1);
    const variables = { number: 1 };
    const before = await dumpTables(app, ['events']);

    const refusals: [() => Promise<unknown>, string, string][] = [
      [() => app.send('nope', id, 'SMS'), 'UNKNOWN_TEMPLATE', 'templateId'],
      [() => app.send('order', 'nobody', 'SMS', { variables }), 'UNKNOWN_RECIPIENT', 'recipientId'],
      [() => app.send('order', id, 'PUSH', { variables }), 'UNKNOWN_CHANNEL', 'channel'],
      [() => app.send('everywhere', id, 'PUSH'), 'NO_PROVIDER', 'channel'],
      [() => app.send('order', id, 'SMS'), 'MISSING_VARIABLE', 'variables.number'],
      [
        () => app.send('order', id, 'SMS', { variables: { number: 1, extra: 2 } }),
        'UNDECLARED_VARIABLE',
        'variables.extra',
      ],
      [() => app.send('order', id, 'SMS', { variables, to: '555' }), 'INVALID_ADDRESS', 'to'],
      [() => app.send('order', id, 'SMS', { variables, maxAgeSeconds: 0 }), 'INVALID_INPUT', 'maxAgeSeconds'],
      [() => app.template('bad', 'product', sms('{{#if}')), 'INVALID_TEMPLATE', 'contents[0].body'],
      [() => app.template('bad', 'product', sms('{{undeclared}}')), 'INVALID_TEMPLATE', 'undeclared'],
      [() => app.template('bad', 'nope'), 'UNKNOWN_CATEGORY', 'category'],
      [() => app.template('order', 'product'), 'TEMPLATE_EXISTS', 'id'],
      [
        () => app.launch('everywhere', ['SMS'], { filter: [{ attribute: 'a', op: 'IN', value: 1 }] }),
        'INVALID_FILTER',
        'filter[0].value',
      ],
      [
        () => app.launch('everywhere', ['SMS'], { fallbackTimeZone: 'Mars/Base' }),
        'INVALID_TIME_ZONE',
        'fallbackTimeZone',
      ],
      [() => app.launch('everywhere', ['SMS'], { priority: 'CRITICAL' }), 'INVALID_INPUT', 'priority'],
      [() => app.prefer(id, false, { category: 'security' }), 'OPT_OUT_NOT_ALLOWED', 'category'],
      [() => app.replay({}), 'INVALID_INPUT', 'filter'],
    ];
    for (const [attempt, code, field] of refusals) {
      const error: any = await attempt().catch((refusal) => refusal);
      expect([error.code, error.message]).toEqual([code, expect.stringContaining(field)]);
    }
    const input = [
      { id: 'a', email: 'a@' },
      { id: 'b', timeZone: 'Mars/Base' },
      { id: '' },
      { id: 'c', attributes: [1] },
    ];
    const { rejected } = await app.one(
      'mutation($input: [RecipientInput!]!) { upsertRecipients(input: $input) { rejected { index code } } }',
      { input },
    );
    expect(rejected.map(({ code }: any) => code)).toEqual([
      'INVALID_ADDRESS',
      'INVALID_TIME_ZONE',
      'INVALID_INPUT',
      'INVALID_INPUT',
    ]);
    expect(await dumpTables(app, ['events'])).toEqual(before);
  });

  it('refuses opt-out mail for a real provider until there is a public URL and a postal address', async () => {
    const smtp = await simulate('smtp');
    const app = await start({ providers: [smtp.entry], env: { TIDINGS_POSTAL_ADDRESS: '' } });
    await Promise.all([
      app.template('sale', 'marketing'),
      app.template('receipt', 'transactional'),
      app.upsert([person(1)]),
    ]);
    await expect(app.launch('sale', ['EMAIL'])).rejects.toMatchObject({ code: 'UNSUBSCRIBE_NOT_CONFIGURED' });
    await app.becomes(await app.send('receipt', person(1).id, 'EMAIL'), 'SENT');
    expect(smtp.accepted[0].headers['list-unsubscribe']).toBeUndefined();

    await app.restart({ env: { TIDINGS_POSTAL_ADDRESS: '2 Other Road' } });
    await app.becomes(await app.send('sale', person(1).id, 'EMAIL'), 'SENT');
    expect(smtp.accepted[1].headers['list-unsubscribe']).toContain('https://tidings.example.com/unsubscribe/');
    expect(smtp.accepted[1].text).toContain('2 Other Road');
  });
});
