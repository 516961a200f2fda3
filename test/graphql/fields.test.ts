import { afterAll, beforeAll, expect, test } from 'vitest';
import { startTidings, Tidings } from '../support/app';
import { eventually } from '../support/wait';
import { SEND, seed, tablesReadBy, UPSERT } from './support';

let tidings: Tidings;
beforeAll(async () => {
  tidings = await startTidings();
  await seed(tidings);
});
afterAll(() => tidings.stop());

test('a send is in the lists as soon as it is acknowledged, with its times in UTC', async () => {
  const input = { templateId: 'hello', recipientId: 'bob', channel: 'EMAIL', sendAt: '2030-01-01T02:00:00+02:00' };
  const { notificationId: id } = (await tidings.graphql(SEND, { input })).sendNotification;
  const found = await tidings.graphql(`{
    notifications(first: null) { nodes { id } }
    recipient(id: "bob") { notifications { nodes { id dueAt message { at } } } }
  }`);
  expect(found.notifications.nodes).toEqual([{ id }]);
  expect(found.recipient.notifications.nodes).toEqual([{ id, dueAt: '2030-01-01T00:00:00.000Z', message: null }]);
});

test('the sandbox outbox has each message as sent, with secrets masked', async () => {
  await tidings.graphql(SEND, {
    input: { templateId: 'hello', recipientId: 'ada', channel: 'EMAIL', variables: { code: '918273' } },
  });
  const query =
    '{ sandboxOutbox { nodes { message { to content { text } } first: message(attempt: 1) { to } second: message(attempt: 2) { to } } } }';
  const sent = await eventually(async () => (await tidings.graphql(query)).sandboxOutbox.nodes[0]);
  expect(sent).toMatchObject({
    message: { to: ['ada@example.com'] },
    first: { to: ['ada@example.com'] },
    second: null,
  });
  expect(sent.message.content.text).toMatch(/^Hello [^\d]/);
});

test('suppressed devices are left out, and the matrix shows a channel with nowhere to go', async () => {
  const suppress = (channel: string, address: string) =>
    `addSuppressions(input: { channel: ${channel}, address: "${address}" }) { upserted }`;
  const state = async () => {
    const { recipient } = await tidings.graphql(
      '{ recipient(id: "ada") { devices { token } consent { matrix { category channel blockedBy } } } }',
    );
    const blocked = recipient.consent.matrix.filter(
      (row) => row.category === 'security' && row.blockedBy === 'SUPPRESSED',
    );
    return [recipient.devices.map(({ token }) => token), blocked.map(({ channel }) => channel)];
  };
  for (const token of ['one', 'two'])
    await tidings.graphql(`mutation { registerDevice(recipientId: "ada", platform: FCM, token: "${token}") { id } }`);
  await tidings.graphql(`mutation { a: ${suppress('PUSH', 'one')} b: ${suppress('EMAIL', 'ada@example.com')} }`);
  expect(await state()).toEqual([['two'], ['EMAIL']]);
  await tidings.graphql(`mutation { ${suppress('PUSH', 'two')} }`);
  expect(await state()).toEqual([[], ['EMAIL', 'PUSH']]);
});

test("a later mutation of one request sees the earlier one's change", async () => {
  const { a, b } = await tidings.graphql(`mutation {
    a: setRegion(recipientId: "bob", locale: "fr", timeZone: "Europe/Paris") { locale timeZone }
    b: setRegion(recipientId: "bob", locale: null) { locale timeZone }
  }`);
  expect([a, b]).toEqual([
    { locale: 'fr', timeZone: 'Europe/Paris' },
    { locale: null, timeZone: 'Europe/Paris' },
  ]);
});

test('a page of recipients takes a few queries, not some for each row', async () => {
  await tidings.graphql(UPSERT, {
    input: Array.from({ length: 300 }, (_, n) => ({ id: `u${n}`, email: `u${n}@example.com` })),
  });
  const { length: count } = await tablesReadBy(tidings, async () => {
    const { recipients } = await tidings.graphql(
      '{ recipients(first: 300) { nodes { devices { token } suppressions { id } consent { matrix { enabled } } } } }',
    );
    expect(recipients.nodes).toHaveLength(300);
  });
  expect(count).toBeGreaterThan(0);
  expect(count).toBeLessThan(30);
});
