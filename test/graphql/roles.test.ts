import { getIntrospectionQuery } from 'graphql';
import { request } from 'undici';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { servedSchema } from '../../src/graphql/schema';
import { randomId } from '../../src/platform/random';
import { startTidings, Tidings } from '../support/app';
import { codeOf, createKey, issueToken, rawSocket, scheduleJob, seed } from './support';

const HOLDERS = {
  A: 'ADMIN',
  S: 'SENDER',
  M: 'MARKETER',
  U: 'AUDITOR',
  V: 'VIEWER',
  T: "ada's token",
  O: "bob's token",
};

const DRAFT = '{ id: "draft", category: "product", contents: [{ channel: SMS, body: "Hi" }] }';
const TO_ADA = '{ templateId: "hello", recipientId: "ada", channel: EMAIL }';

/** Who may use each field, by the letters of `HOLDERS`. */
const EXPECTED: Record<string, [holders: string, call: string][]> = {
  query: [
    ['ASMUVTO', 'viewer { name }'],
    ['ASMUVTO', 'categories { id }'],
    ['ASMU', 'template(id: "hello") { id layoutId }'],
    ['ASMU', 'templates { nodes { id } }'],
    ['ASMU', 'layouts { id }'],
    ['ASMU', `checkTemplate(input: ${DRAFT}) { field }`],
    ['ASMU', 'previewTemplate(input: { templateId: "hello", channel: EMAIL }) { text }'],
    ['ASU', 'previewTemplate(input: { templateId: "hello", channel: EMAIL, recipientId: "ada" }) { text }'],
    ['ASUT', 'recipient(id: "ada") { id }'],
    ['ASU', 'recipients { nodes { id } }'],
    ['ASU', 'recipientIdsByAddress(address: "ada@example.com")'],
    ['ASU', 'suppression(channel: EMAIL, address: "ada@example.com") { id }'],
    ['ASU', 'suppressions { nodes { id } }'],
    ['ASU', 'notification(id: "none") { id }'],
    ['ASU', 'notifications { nodes { id } }'],
    ['ASU', 'sandboxOutbox { nodes { id } }'],
    ['AMU', 'audienceCount(filter: []) { total }'],
    ['AMUV', 'job(id: "JOB") { id }'],
    ['AMUV', 'jobs { nodes { id } }'],
    ['AMUV', 'totals { at sent }'],
    ['AMUV', 'lanes { name }'],
    ['AMUV', 'providers { name }'],
    ['AMUV', 'deadLetterGroups { count }'],
    ['AU', 'deadLetters { nodes { id } }'],
    ['AU', 'history(recipientId: "ada") { nodes { type } }'],
    ['AU', 'consentAt(recipientId: "ada", at: "2022-01-01T00:00Z") { matrix { enabled } }'],
    ['AU', 'verifyHistory(recipientId: "ada") { agrees }'],
    ['AU', 'staffActions { nodes { type } }'],
    ['AU', 'apiKeys { id }'],
  ],
  subscription: [
    ['AMUV', 'jobProgress(id: "JOB") { id }'],
    ['AMUV', 'totals { sent }'],
    ['AMUV', 'deadLettersAdded { count }'],
  ],
  mutation: [
    ['AM', `createTemplate(input: ${DRAFT}) { id }`],
    [
      'A',
      'createTemplate(input: { id: "otp", category: "security", contents: [{ channel: SMS, body: "Hi" }] }) { id }',
    ],
    ['AM', `reviseTemplate(input: ${DRAFT}) { id }`],
    ['AM', 'archiveTemplate(id: "draft") { id }'],
    ['AM', 'saveLayout(input: { id: "frame", html: "<p>{{content}}</p>" }) { id }'],
    ['AM', 'sendTest(input: { templateId: "hello", channel: EMAIL, to: "me@example.com" }) { duplicate }'],
    [
      'A',
      'sendTest(input: { templateId: "hello", channel: EMAIL, to: "me@example.com", recipientId: "ada" }) { duplicate }',
    ],
    ['AM', 'launchCampaign(input: { campaignId: "c", templateId: "hello", channels: [SMS], filter: [] }) { id }'],
    [
      'A',
      'launchCampaign(input: { campaignId: "FRESH", templateId: "hello", channels: [SMS], filter: [], priority: HIGH }) { id }',
    ],
    ['AM', 'pauseJob(id: "JOB") { id }'],
    ['AM', 'resumeJob(id: "JOB") { id }'],
    ['AM', 'cancelJob(id: "JOB") { id }'],
    ['AS', `sendNotification(input: ${TO_ADA}) { duplicate }`],
    ['AS', `sendNotifications(input: [${TO_ADA}]) { receipt { duplicate } }`],
    ['AS', 'cancelNotification(id: "none") { id }'],
    ['AS', 'upsertRecipients(input: [{ id: "ada" }]) { upserted }'],
    ['AS', 'addSuppressions(input: [{ channel: EMAIL, address: "gone@example.com" }]) { upserted }'],
    ['AS', 'issueRecipientToken(recipientId: "ada")'],
    ['AST', 'setPreference(recipientId: "ada", category: "marketing", enabled: false) { id }'],
    ['AST', 'setQuietHours(recipientId: "ada") { id }'],
    ['AST', 'setDailyDigest(recipientId: "ada", category: "social", enabled: true) { id }'],
    ['AST', 'setRegion(recipientId: "ada", locale: "fr") { id }'],
    ['AST', 'registerDevice(recipientId: "ada", platform: FCM, token: "t") { id }'],
    ['AST', 'unregisterDevice(recipientId: "ada", token: "t") { id }'],
    ['A', 'eraseRecipient(id: "nobody")'],
    ['A', 'liftSuppression(channel: EMAIL, address: "gone@example.com")'],
    ['A', 'replayDeadLetters(filter: { channel: SMS })'],
    ['A', 'discardDeadLetters(filter: { channel: SMS })'],
    ['A', 'saveCategory(input: { id: "news" }) { id }'],
    ['A', 'setProviderEnabled(name: "none", enabled: true) { name }'],
    ['A', 'setLanesPaused(paused: false) { name }'],
    ['A', 'createApiKey(name: "k", role: VIEWER) { id }'],
    ['A', 'revokeApiKey(id: "none") { id }'],
  ],
};

const RECIPIENT_FIELDS = [
  ...['id', 'timeZone', 'locale', 'consent { matrix { enabled } }', 'devices { token }'].map((field) => [
    'ASUT',
    field,
  ]),
  ...['name', 'email', 'phone', 'attributes', 'suppressions { id }', 'notifications { nodes { id } }'].map((field) => [
    'ASU',
    field,
  ]),
];

let tidings: Tidings;
let jobId: string;
const keys: Record<string, string> = {};

beforeAll(async () => {
  tidings = await startTidings();
  await seed(tidings);
  jobId = await scheduleJob(tidings, 'later');
  for (const letter of 'ASMUV') keys[letter] = (await createKey(tidings, HOLDERS[letter])).secret;
  [keys.T, keys.O] = [await issueToken(tidings, 'ada'), await issueToken(tidings, 'bob')];
});
afterAll(() => tidings.stop());

/** Calls that name nothing on purpose get past access to an `UNKNOWN_` refusal. Any other error is a fault. */
async function whoMay(ask: (key: string) => Promise<any>) {
  let letters = '';
  tidings.clock.advance(1000);
  for (const [letter, key] of Object.entries(keys)) {
    const code = codeOf(await ask(key));
    if (code !== 'FORBIDDEN') letters += code === undefined || code.startsWith('UNKNOWN_') ? letter : `(${code})`;
  }
  return letters;
}

async function overSocket(query: string, key: string) {
  const { start, ask, messages, socket } = await rawSocket(tidings.url, key);
  // A refusal comes before the answer to a later request, while an accepted subscription may have nothing to say.
  start('first', query);
  await ask('{ categories { id } }');
  socket.close();
  const { type, payload } = messages.find(({ id }) => id === 'first') ?? {};
  return type === 'error' ? { errors: payload } : payload ?? {};
}

const namesIn = (rows: string[][]) => [...new Set(rows.map(([, call]) => /^\w+/.exec(call)![0]))].sort();

test('the table names every operation, and every field of a recipient', () => {
  const schema = servedSchema();
  for (const [kind, rows] of Object.entries(EXPECTED))
    expect(namesIn(rows)).toEqual(Object.keys(schema.getRootType(kind as any)!.getFields()).sort());
  expect(namesIn(RECIPIENT_FIELDS)).toEqual(Object.keys((schema.getType('Recipient') as any).getFields()).sort());
});

for (const [kind, rows] of Object.entries(EXPECTED)) {
  test(`each ${kind} is open to just the roles in the table, and to nobody without a key`, async () => {
    const found = [];
    for (const [, call] of rows) {
      const query = `${kind} { ${call.replace('JOB', jobId)} }`;
      const ask = (key: string) =>
        kind === 'subscription' ? overSocket(query, key) : tidings.request(query.replace('FRESH', randomId()), {}, key);
      found.push([await whoMay(ask), call]);
      expect(await tidings.request(query, {}, null)).toMatchObject({ status: 401 });
    }
    expect(found).toEqual(rows);
  });
}

test("a token reads only some fields of its own recipient, in a mutation's answer too", async () => {
  for (const [holders, field] of RECIPIENT_FIELDS) {
    const read = await whoMay((key) => tidings.request(`{ recipient(id: "ada") { ${field} } }`, {}, key));
    const changed = await whoMay((key) =>
      tidings.request(`mutation { setRegion(recipientId: "ada") { ${field} } }`, {}, key),
    );
    expect([field, read, changed]).toEqual([field, holders, holders.replace('U', '')]);
  }
});

test('the same roles hold over a socket', async () => {
  const ask = async (key: string) => {
    const client = await rawSocket(tidings.url, key);
    return client.ask('{ apiKeys { id } }').finally(() => client.socket.close());
  };
  expect(await whoMay(ask)).toBe('AU');
});

test('any key or token may introspect, and nobody else', async () => {
  expect(await whoMay((key) => tidings.request(getIntrospectionQuery(), {}, key))).toBe('ASMUVTO');
  expect(codeOf(await tidings.request(getIntrospectionQuery(), {}, null))).toBe('UNAUTHENTICATED');
});

test('of the HTTP routes, import needs a role, and a key makes no difference to the rest', async () => {
  async function statuses(method: string, path: string, body?: string) {
    const found = [];
    for (const key of [...Object.values(keys), undefined]) {
      const headers = key ? { authorization: `Bearer ${key}` } : {};
      const answer = await request(tidings.url + path, { method: method as any, headers, body });
      await answer.body.text();
      found.push(answer.statusCode);
    }
    return found;
  }
  expect(await statuses('POST', '/import?format=jsonl', '{"id":"cy"}\n')).toEqual([
    200, 200, 403, 403, 403, 403, 403, 401,
  ]);
  expect(await statuses('GET', '/graphql?query={viewer{name}}')).toEqual([200, 200, 200, 200, 200, 200, 200, 401]);
  for (const path of ['/healthz', '/readyz', '/metrics'])
    expect(new Set(await statuses('GET', path))).toEqual(new Set([200]));
  for (const path of ['/webhooks/none', '/unsubscribe/none'])
    expect([...new Set(await statuses('POST', path, ''))]).toEqual([404]);
  expect(new Set(await statuses('GET', '/')).size).toBe(1);
});

test('a marketer may not change a layout once an essential template uses it', async () => {
  const save = (key: string) =>
    tidings.request('mutation { saveLayout(input: { id: "shared", html: "<p>{{content}}</p>" }) { id } }', {}, key);
  expect(await whoMay(save)).toBe('AM');
  await tidings.graphql(`mutation { createTemplate(input: { id: "reset", category: "security", layoutId: "shared",
    contents: [{ channel: EMAIL, subject: "Reset", body: "Reset" }] }) { id } }`);
  expect(await whoMay(save)).toBe('A');
});
