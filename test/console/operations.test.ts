import { expect, test } from 'vitest';
import { person } from '../support/api';
import { choose, confirm, describeConsole, field, fill, press, sees, stat } from './support';

describeConsole('running the service from the console', (stage) => {
  stage.seed(async () => {
    await stage.api.template('receipt', 'transactional');
    await stage.api.upsert([person(0), person(1, { email: 'invalid@sandbox.example.com' })]);
  });

  test('finds a failure, replays its dead letter, and lifts the suppression that it left', async () => {
    const id = await stage.api.send('receipt', 'u0000001', 'EMAIL');
    await stage.api.becomes(id, 'FAILED');
    const page = await stage.open('/notifications?status=FAILED');
    await sees(page, /u0000001.*Invalid address/, 'tbody tr:only-child');
    await choose(page, 'Channel', 'SMS');
    await sees(page, 'No notifications found');

    await stage.api.upsert([person(1)]);
    await press(page, 'Dead letters');
    await press(page, 'Replay');
    await sees(page, '1 message will be queued again', 'dialog');
    expect((await stage.api.notification(id)).status).toBe('FAILED');
    await confirm(page, 'Replay');
    await sees(page, 'No dead letters');
    await stage.api.becomes(id, 'SENT');

    await press(page, 'Suppressions');
    await fill(page, 'Look up', 'invalid@sandbox.example.com');
    await sees(page, 'invalid@sandbox.example.com', 'table');
    await press(page, 'Lift');
    await confirm(page, 'Lift');
    await sees(page, 'This address is not suppressed');
    await press(page, 'Suppress addresses');
    await fill(page, 'Addresses', 'invalid@sandbox.example.com\nnonsense');
    await press(page, 'Suppress');
    await sees(page, /Suppressed 1 address.*nonsense/s, 'dialog [role=alert]');
  });

  test('pauses a lane and disables a provider, and records why', async () => {
    const page = await stage.open('/');
    await press(page, 'Pause high.sms');
    await fill(page, 'Reason', 'Wrong prices');
    await confirm(page, 'Pause');
    const id = await stage.api.send('receipt', 'u0000000', 'SMS');
    await stage.api.becomes(id, 'DEFERRED');
    await press(page, 'Resume high.sms');
    await confirm(page, 'Resume');
    await stage.api.becomes(id, 'SENT');

    await press(page, 'Disable sandbox');
    await confirm(page, 'Disable');
    await sees(page, 'Disabled', '.badge');
    await press(page, 'Enable sandbox');
    await confirm(page, 'Enable');
    await press(page, 'Staff actions');
    await sees(page, /lane:high.sms.*Wrong prices/, '.timeline li');
  });

  test('says when the server is away, and follows it again after a restart', async () => {
    const page = await stage.open('/');
    await sees(page, 'Live', '.badge');
    await stage.tidings.restart({ env: { PORT: new URL(stage.tidings.url).port } }, async () => {
      await sees(page, 'Reconnecting', '.badge');
      await sees(page, 'could not be reached', '[role=alert]');
    });
    await sees(page, 'Live', '.badge');

    // With polling cut off, only the subscription can bring the new total.
    await page.route('**/graphql', (route) => route.abort());
    await stage.api.becomes(await stage.api.send('receipt', 'u0000000', 'EMAIL'), 'SENT');
    await stat(page, 'Sent', String((await stage.api.one('{ totals { sent } }')).sent));
  });

  test('adds a category, and issues a key whose holder is signed out when it is revoked', async () => {
    const page = await stage.open('/categories');
    await press(page, 'New category');
    await fill(page, 'Category id', 'tips');
    await fill(page, 'Name', 'Tips');
    await fill(page, 'Cap per person and channel', '2');
    await confirm(page, 'Save category');
    await sees(page, /Tips.*2 in 1 hour/, 'tr');

    await press(page, 'API keys');
    await press(page, 'New key');
    await fill(page, 'Name', 'Wallboard');
    await press(page, 'Create key');
    const holder = await stage.open('/', await field(page, 'Key').inputValue());
    await sees(holder, 'Wallboard', '.account');
    await confirm(page, 'Done');
    await press(page, 'Revoke Wallboard');
    await confirm(page, 'Revoke');
    await sees(holder, 'does not accept this key');
  });

  test('explores the schema, and runs queries, subscriptions and confirmed mutations', async () => {
    const page = await stage.open('/explorer');
    await press(page, 'Try lanes');
    await press(page, 'Run');
    await sees(page, 'bulk.email', 'pre');
    await fill(page, 'Operation', '{\n  nothing\n}');
    await sees(page, 'Line 2: Cannot query field "nothing"');

    await fill(page, 'Operation', 'subscription { totals { deadLetters } }');
    await press(page, 'Run');
    await sees(page, '"deadLetters": 0', 'pre');
    await press(page, 'Stop');

    await fill(page, 'Operation', 'mutation($id: ID!) { saveCategory(input: { id: $id }) { name } }');
    await fill(page, 'Variables', '{"id": "explored"}');
    await press(page, 'Run');
    await confirm(page, 'Run it');
    await sees(page, '"name": "explored"', 'pre');
  });
});
