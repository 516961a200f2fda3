import { afterAll, expect, test } from 'vitest';
import { unsubscribeToken } from '../../src/platform/keys/unsubscribe-token';
import { startSendGrid } from '../simulators/sendgrid';
import { apiOf, person } from '../support/api';
import { startTidings } from '../support/app';
import { eventually } from '../support/wait';
import { call } from './support';

const sendgrid = await startSendGrid();
const tidings = await startTidings({ providers: [sendgrid.entry] });
const api = apiOf(tidings);
await api.template('news', 'product', { contents: [{ channel: 'EMAIL', subject: 'News', body: 'Hello' }] });
afterAll(async () => {
  await tidings.stop();
  await sendgrid.close();
});

const ONE_CLICK = 'List-Unsubscribe=One-Click';
const post = (url: string, body: string, type = 'application/x-www-form-urlencoded') =>
  call(url, { method: 'POST', body, headers: { 'content-type': type } });
const linkOf = (recipientId: string, category = 'product') =>
  `${tidings.url}/unsubscribe/${unsubscribeToken(tidings.service.keyring, { recipientId, category })}`;
const buttonsOf = (html: string) =>
  [...html.matchAll(/<button[^>]* name="([^"]+)" value="([^"]+)"/g)].map(([, name, value]) => `${name}=${value}`);
const changesOf = async (id: string) =>
  (await api.history(id)).filter(({ type }) => type === 'PreferenceChanged').map(({ details }) => details);
const saveCategory = (input: object) =>
  api.one('mutation ($input: CategoryInput!) { saveCategory(input: $input) { id } }', { input });

async function blockedFor(id: string) {
  const query = 'query ($id: ID!) { recipient(id: $id) { consent { matrix { category channel enabled } } } }';
  const { matrix } = (await api.one(query, { id })).consent;
  return matrix.filter((cell: any) => !cell.enabled).map((cell: any) => `${cell.category} ${cell.channel}`);
}

let made = 0;
async function someone() {
  const recipient = person(++made);
  await api.upsert([recipient]);
  return { ...recipient, link: linkOf(recipient.id) };
}

test("a scanner's GET of an email's link changes nothing, and a one-click POST that arrives twice opts out once", async () => {
  const { id, email } = await someone();
  await api.send('news', id, 'EMAIL');
  const { headers } = await eventually(() => sendgrid.accepted.find(({ to }) => to === email));
  const link = tidings.url + new URL(headers['list-unsubscribe'].slice(1, -1)).pathname;

  expect((await call(`${link}?stop=product`)).text).toContain('Unsubscribe from Product news emails?');
  expect(await changesOf(id)).toEqual([]);

  const answers = [...(await Promise.all([post(link, ONE_CLICK), post(link, ONE_CLICK)])), await post(link, ONE_CLICK)];
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(await changesOf(id)).toEqual([
    { category: 'product', channel: 'EMAIL', enabled: false, evidence: { source: 'one-click unsubscribe' } },
  ]);
  expect((await api.becomes(await api.send('news', id, 'EMAIL'), 'SKIPPED')).reason).toBe('OPTED_OUT_CATEGORY_CHANNEL');
});

test('a one-click POST may be multipart', async () => {
  const { id, link } = await someone();
  const body = '--b\r\nContent-Disposition: form-data; name="List-Unsubscribe"\r\n\r\nOne-Click\r\n--b--\r\n';
  expect((await post(link, body, 'multipart/form-data; boundary=b')).status).toBe(200);
  expect(await blockedFor(id)).toEqual(['product EMAIL']);
});

test('the page has no script or personal data, and is neither cached nor named to other sites', async () => {
  const { id, name, email, link } = await someone();
  const { text, headers } = await call(link);
  for (const absent of [id, name, email, '<script']) expect(text).not.toContain(absent);
  expect(headers).toMatchObject({ 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' });
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; style-src 'sha256-/);
  expect(buttonsOf(text)).toEqual(['stop=product', 'stop=marketing', 'stop=social', 'stop=chat', 'stop-all=yes']);
});

test('each button changes one choice, and undoing "all" leaves the others as they were', async () => {
  const { id, link } = await someone();
  expect(buttonsOf((await post(link, 'stop=chat')).text)).toContain('resume=chat');
  const stopped = await post(link, 'stop-all=yes');
  expect(buttonsOf(stopped.text)).toEqual(['resume-all=yes']);
  expect(stopped.text).toContain('turns these back on: Marketing, Product news, Social.');
  expect(await blockedFor(id)).toEqual(['marketing EMAIL', 'product EMAIL', 'social EMAIL', 'chat EMAIL']);

  await post(link, 'resume-all=yes');
  expect(await blockedFor(id)).toEqual(['chat EMAIL']);
  await post(link, 'resume=chat');
  await post(link, 'resume=chat');
  expect([await blockedFor(id), (await changesOf(id)).length]).toEqual([[], 4]);
});

test('an opt-out from every channel is shown, and the page cannot lift it', async () => {
  const { id, link } = await someone();
  await post(link, ONE_CLICK);
  await api.prefer(id, false, { category: 'product' });
  expect(buttonsOf((await call(link)).text)).not.toContain('resume=product');
  expect((await post(link, 'resume=product')).text).toContain('you stopped this kind on every channel');
  expect(await blockedFor(id)).toEqual(['product EMAIL', 'product SMS', 'product PUSH']);
});

test('a suppressed address is told that nothing reaches it', async () => {
  const { email, link } = await someone();
  await api.one(`mutation { addSuppressions(input: [{ channel: EMAIL, address: "${email}" }]) { upserted } }`);
  expect((await call(link)).text).toContain('no email at all goes to your address');
});

test('the link works for someone without a profile, and for someone erased', async () => {
  const { id } = await someone();
  await api.one('mutation ($id: ID!) { eraseRecipient(id: $id) }', { id });
  await api.becomes(await api.send('news', 'stranger', 'EMAIL', { to: 'stranger@example.com' }), 'SENT');
  for (const recipientId of [id, 'stranger']) {
    expect((await post(linkOf(recipientId), ONE_CLICK)).text).toContain('You are unsubscribed from Product news');
    await api.becomes(await api.send('news', recipientId, 'EMAIL', { to: 'back@example.com' }), 'SKIPPED');
  }
});

test('altered links, bad fields and large bodies change nothing, and a preview link explains itself', async () => {
  const [{ id, link }, other] = [await someone(), await someone()];
  const spliced = link.replace(/[^.]+$/, other.link.split('.').pop()!);
  for (const bad of [spliced, link.slice(0, -1), `${tidings.url}/unsubscribe/%`]) {
    expect((await post(bad, ONE_CLICK)).status).toBe(404);
  }
  expect((await post(link, 'stop=nonsense')).status).toBe(400);
  expect((await post(link, 'stop=security')).text).toContain('cannot be turned off');
  expect((await post(link, 'x'.repeat(100_000))).status).toBe(413);
  expect(await changesOf(id)).toEqual([]);
  expect((await call(`${tidings.url}/unsubscribe/masked`)).text).toContain('This link is from a preview');
});

test("a category that needs an opt-in cannot be joined here, and a category's name stays text", async () => {
  await saveCategory({ id: 'beta', name: '<b>Beta</b>', requiresOptIn: true });
  const { id, link } = await someone();
  const { text } = await post(link, 'resume=beta');
  expect(text).toContain('&lt;b&gt;Beta&lt;/b&gt;<small>Off until you sign up');
  await post(link, 'stop=beta');
  expect(buttonsOf((await post(link, 'resume=beta')).text)).not.toContain('resume=beta');
  expect(await blockedFor(id)).toContain('beta EMAIL');

  await post(linkOf(id, 'beta'), 'resume=beta');
  expect(await blockedFor(id)).not.toContain('beta EMAIL');
});
