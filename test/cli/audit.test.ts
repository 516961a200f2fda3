import { parse } from 'csv-parse/sync';
import { afterAll, expect, test } from 'vitest';
import { runAudit } from '../../src/cli/audit-run';
import { startServer } from '../../src/http/server';
import { captureTerminal, keyWithRole } from '../http/support';
import { apiOf, person } from '../support/api';
import { startTidings } from '../support/app';

const tidings = await startTidings();
const api = apiOf(tidings);
afterAll(() => tidings.stop());

const ada = person(1, { name: 'Ada \u001b[2J=1+1' });
await api.template('receipt', 'transactional');
await api.upsert([ada, person(2), person(3, { phone: person(2).phone })]);
await api.becomes(await api.send('receipt', ada.id, 'EMAIL'), 'SENT');
tidings.clock.set('2022-06-17T12:00:00Z');
await api.prefer(ada.id, false, { category: 'marketing' });
const TYPES = ['ProfileChanged', 'Queued', 'Attempted', 'Sent', 'PreferenceChanged'];

async function audit(options: object) {
  const { terminal, printed } = captureTerminal();
  const exitCode = await runAudit(
    { url: tidings.url, apiKey: tidings.adminKey, format: 'jsonl', ...options },
    terminal,
  );
  return { exitCode, ...printed, lines: printed.stdout.split('\n').slice(0, -1) };
}
const typesOf = async (options: object) => (await audit(options)).lines.map((line) => JSON.parse(line).type);

test('each format gives the whole history in order', async () => {
  const recipient = ada.id;
  expect(await typesOf({ recipient })).toEqual(TYPES);
  const csv = await audit({ recipient, format: 'csv' });
  expect(parse(csv.stdout, { bom: true, columns: true }).map(({ type }: any) => type)).toEqual(TYPES);
  const timeline = await audit({ recipient, format: 'timeline', apiKey: await keyWithRole(tidings, 'AUDITOR') });
  expect([timeline.exitCode, timeline.lines.map((line) => line.split(/ +/)[1])]).toEqual([0, TYPES]);
  expect(timeline.stdout).toContain('name="Ada \\u001b[2J=1+1"');
});

test('a long history is read page by page', async () => {
  const names = Array.from({ length: 600 }, (_, index) => `Name ${index}`);
  await api.upsert(names.map((name) => ({ id: 'restless', name })));
  expect((await audit({ recipient: 'restless' })).lines.map((line) => JSON.parse(line).details.name)).toEqual(names);
});

test('a date stands for the whole day, and a quiet period is no failure', async () => {
  const recipient = ada.id;
  expect(await typesOf({ recipient, until: '2022-06-15' })).toEqual(TYPES.slice(0, -1));
  expect(await typesOf({ recipient, since: '2022-06-17T13:00+02:00' })).toEqual(['PreferenceChanged']);
  expect(await audit({ recipient, since: '2022-06-16', until: '2022-06-16' })).toMatchObject({
    exitCode: 0,
    stdout: '',
  });
});

test('an address finds its one owner', async () => {
  expect(await typesOf({ address: ada.email.toUpperCase() })).toEqual(TYPES);
});

test('what cannot be done is said in one line, with exit code 1', async () => {
  const bare = await startServer(tidings.service, { host: '127.0.0.1', port: 0, version: '1.0.0' });
  async function fails(options: object, words: string) {
    const { exitCode, stdout, stderr } = await audit(options);
    expect([exitCode, stdout, stderr.split('\n')]).toEqual([1, '', [expect.stringContaining(words), '']]);
  }
  const recipient = ada.id;
  await fails({}, 'either a recipient id or --address');
  await fails({ recipient: 'nobody' }, 'Nothing is recorded about "nobody"');
  await fails({ address: 'nobody@example.com' }, 'Nobody has or had');
  await fails({ address: person(2).phone }, `Name one: ${person(2).id}, ${person(3).id}`);
  await fails({ recipient, since: '06/07/2022' }, '--since must be a date');
  await fails({ recipient, apiKey: 'wrong' }, 'Check TIDINGS_API_KEY');
  await fails({ recipient, apiKey: await keyWithRole(tidings, 'VIEWER') }, '[FORBIDDEN]');
  await fails({ recipient, url: bare.url }, '(HTTP 404) is not from the Tidings API');
  await bare.close();
  await fails({ recipient, url: bare.url }, 'Cannot reach Tidings');
});

test('--verify passes, and fails once the index has lost a notification', async () => {
  const verify = () => audit({ recipient: ada.id, verify: true });
  expect(await verify()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('the same 5 entries') });
  await tidings.service.database.urgent.deleteFrom('deliveries').execute();
  expect(await verify()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('gives 5 entries, and the index 2'),
  });
});
