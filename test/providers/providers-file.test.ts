import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { PROVIDER_TYPES } from '../../src/dispatch/providers/list';
import { parseProviders } from '../../src/dispatch/providers/providers-file';
import { systemClock } from '../../src/platform/clock';
import { SIMULATORS, startApns, startFcm } from '../simulators';
import { messageFor, useProviders } from './harness';

const { create, onClose } = useProviders();

const SECRET = 'hunter2';
const twilio = { name: 'sms', type: 'twilio', accountSid: 'AC...', authToken: SECRET, from: '+12025550100' };
const sendgrid = {
  name: 'mail',
  type: 'sendgrid',
  apiKey: '${KEY}',
  from: 'hello@example.com',
  webhookPublicKey: '...',
};
const relay = { name: 'relay', type: 'smtp', url: 'smtp://127.0.0.1:2525', from: 'hello@example.com' };

const parse = (file: unknown, env = {}) =>
  parseProviders(Buffer.from(typeof file === 'string' ? file : JSON.stringify(file)), { KEY: SECRET, ...env });

function complaint(file: unknown) {
  try {
    parse(file);
  } catch (error) {
    return (error as Error).message;
  }
  return undefined;
}

it('keeps the order, applies defaults, and starts with placeholders for keys not yet known', async () => {
  const entries = parse([sendgrid, relay, { ...twilio, ratePerSecond: 100 }]);
  expect(entries).toMatchObject([
    { name: 'mail', channel: 'EMAIL', maxBatch: 500, concurrency: 10, timeoutMs: 10_000 },
    { name: 'relay', channel: 'EMAIL', maxBatch: 1, ratePerSecond: undefined },
    { name: 'sms', channel: 'SMS', concurrency: 500, ratePerSecond: 100 },
  ]);
  expect(JSON.stringify(entries)).not.toContain(SECRET);
  for (const entry of entries) await (await entry.create({ clock: systemClock, report: () => undefined })).close();
});

it('reads a file from Windows, numbers from the environment, and codes in any case', () => {
  const entry = { ...twilio, type: 'Twilio', ratePerSecond: '${RATE}', countries: ['us', '${HOME_COUNTRY}'] };
  const file = `\ufeff${JSON.stringify([entry], null, '\t').replace(/\n/g, '\r\n')}`;
  expect(parse(file, { RATE: '0.5\n', HOME_COUNTRY: 'GB' })).toMatchObject([
    { type: 'twilio', ratePerSecond: 0.5, countries: ['US', 'GB'] },
  ]);
});

it('takes a sandbox for each of several channels', () => {
  const entries = parse(['SMS', 'push'].map((channel) => ({ type: 'sandbox', channel })));
  expect(entries).toMatchObject([{ channel: 'SMS' }, { channel: 'PUSH' }]);
});

const MISTAKES: [unknown, RegExp][] = [
  ['', /is empty/],
  [`[\n{"apiKey": ${SECRET}}]`, /not valid JSON at line 2, column 12/],
  [twilio, /must be a JSON array/],
  [[], /one or more/],
  [[SECRET], /^Provider 1: the entry must be an object/],
  [[{ ...twilio, type: 'pigeon' }], /^Provider 1 \(sms\): "type" must be one of sendgrid, /],
  [[relay, { ...twilio, authToken: undefined }], /^Provider 2 \(sms\): "authToken" is required/],
  [
    [{ ...twilio, authToken: undefined, authtoken: SECRET }],
    /"authtoken" is not a field of twilio, which takes .*authToken/,
  ],
  [[{ ...twilio, authToken: '${TOKEN}' }], /"authToken" reads the environment variable TOKEN, which is not set/],
  [[{ ...twilio, authToken: `\${TOKEN:-${SECRET}}` }], /"authToken" has a \$\{...\} that is not just/],
  [[{ ...twilio, authToken: `${SECRET}\r\nx: y` }], /"authToken" must be ASCII with no space or line break/],
  [[{ ...twilio, accountSid: SECRET }], /"accountSid" must start with AC/],
  [[{ ...twilio, name: 'a/b' }], /^Provider 1: "name" must be/],
  [[twilio, twilio], /^Provider 2 \(sms\): "name" is taken/],
  [[{ ...twilio, countries: ['UK'] }], /"countries" must hold ISO 3166 codes/],
  [[{ ...relay, countries: ['GB'] }], /"countries" is not a field of smtp/],
  [[{ ...twilio, concurrency: 1.5 }], /"concurrency" must be an integer/],
  [[{ ...twilio, ratePerSecond: 0 }], /"ratePerSecond" must be more than 0/],
  [[{ ...twilio, baseUrl: 'api.example.com' }], /"baseUrl" must be an http/],
  [[{ ...relay, url: `smtp://user:${SECRET}#@host` }], /"url" must be like smtp:/],
  [[{ ...relay, from: 'Acme' }], /"from" must be like hello@example.com/],
  [[{ type: 'sandbox' }], /"channel" is required/],
  [[{ type: 'fcm', serviceAccount: SECRET }], /"serviceAccount" must be a key, or the path of its file \(ENOENT\)/],
  [[{ type: 'fcm', serviceAccount: { private_key: SECRET } }], /"serviceAccount" must be the JSON key/],
];

for (const [file, expected] of MISTAKES) {
  it(`explains a mistake without quoting a secret: ${expected.source}`, () => {
    expect(complaint(file)).toMatch(expected);
    expect(complaint(file)).not.toContain(SECRET);
  });
}

it('names the field for any value that it refuses', async () => {
  for (const start of Object.values(SIMULATORS)) {
    const simulator = await start();
    await simulator.close();
    // These two would read a random string as the path of a file.
    const fields = Object.keys(simulator.entry).filter((field) => field !== 'key' && field !== 'serviceAccount');
    fc.assert(
      fc.property(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 1 }), (field, value) => {
        const message = complaint([{ ...simulator.entry, [field]: value }]);
        return message === undefined || new RegExp(`^Provider 1.*: "${field}" .*\\.$`).test(message);
      }),
      { seed: 5, numRuns: 50 },
    );
  }
});

it('takes keys as files, and as text with escaped line breaks', async () => {
  const [fcm, apns] = [await startFcm(), await startApns()];
  const folder = mkdtempSync(join(tmpdir(), 'tidings-keys-'));
  onClose(async () => Promise.all([fcm.close(), apns.close(), rmSync(folder, { recursive: true })]));
  const serviceAccount = JSON.stringify(fcm.entry.serviceAccount);
  writeFileSync(join(folder, 'account.json'), serviceAccount);
  writeFileSync(join(folder, 'key.p8'), String(apns.entry.key));
  for (const entry of [
    { ...fcm.entry, serviceAccount },
    { ...fcm.entry, serviceAccount: join(folder, 'account.json') },
    { ...apns.entry, key: join(folder, 'key.p8') },
    { ...apns.entry, key: String(apns.entry.key).replace(/\n/g, '\\n') },
  ]) {
    expect(await (await create(entry)).provider.send([messageFor('PUSH')])).toMatchObject([{ kind: 'ACCEPTED' }]);
  }
});

it('has every field of every type in the manual', () => {
  const rows = readFileSync('docs/providers.md', 'utf8').split('\n');
  for (const [type, { fields }] of Object.entries(PROVIDER_TYPES)) {
    const row = rows.find((line) => line.startsWith(`| \`${type}\``));
    expect(Object.keys(fields).filter((field) => field !== 'baseUrl' && !row?.includes(`\`${field}\``))).toEqual([]);
  }
});
