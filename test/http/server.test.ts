import { afterAll, expect, test, vi } from 'vitest';
import { startServer } from '../../src/http/server';
import { apiOf } from '../support/api';
import { startTidings } from '../support/app';
import { eventually } from '../support/wait';
import { call, keyWithRole, openSocket, rawGet } from './support';

const LISTED = 'https://app.example.com';
const tidings = await startTidings({ env: { TIDINGS_CORS_ORIGINS: LISTED } });
const { url, service, adminKey } = tidings;
const api = apiOf(tidings);
afterAll(() => tidings.stop());

const LOCAL = { host: '127.0.0.1', port: 0, version: '1.0.0' };
const CSV =
  'id,email,plan,unsubscribed,suppressed\na,a@example.com,pro,yes,\nb,nonsense,free,,\nc,c@example.com,,,yes\n';
const QUERY = '{"query":"{ viewer { role } }"}';
const upload = (key: string, query = '') =>
  call(`${url}/import${query}`, { method: 'POST', body: CSV, headers: { authorization: `Bearer ${key}` } });
const headOf = (path: string, bytes: number, more = '') =>
  `POST ${path} HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${adminKey}\r\n` +
  `content-type: application/json\r\ncontent-length: ${bytes}\r\n${more}\r\n`;

test('importing needs a key that may manage recipients', async () => {
  const { status, json } = await upload('wrong');
  expect([status, json().code]).toEqual([401, 'UNAUTHENTICATED']);
  const statuses: Record<string, number> = {};
  for (const role of ['ADMIN', 'SENDER', 'MARKETER', 'AUDITOR', 'VIEWER']) {
    statuses[role] = (await upload(await keyWithRole(tidings, role), '?dryRun=true')).status;
  }
  expect(statuses).toEqual({ ADMIN: 200, SENDER: 200, MARKETER: 403, AUDITOR: 403, VIEWER: 403 });
  expect(await api.one('{ recipients { nodes { id } } }')).toEqual({ nodes: [] });
  expect(await api.one('{ suppressions { nodes { id } } }')).toEqual({ nodes: [] });
});

test('an import stores profiles, opt-outs and suppressions, and names its bad rows', async () => {
  const lines = (await upload(adminKey)).text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.filter(({ type }) => type === 'rejected')).toMatchObject([{ line: 3, code: 'INVALID_ADDRESS' }]);
  expect(lines.pop()).toMatchObject({ type: 'done', imported: 2, rejected: 1, suppressed: 1 });
  const { nodes } = await api.one(
    '{ recipients { nodes { id attributes consent { choices { enabled } } suppressions { reason } } } }',
  );
  expect(nodes).toMatchObject([
    { id: 'a', attributes: { plan: 'pro' }, consent: { choices: [{ enabled: false }] }, suppressions: [] },
    { id: 'c', consent: { choices: [] }, suppressions: [{ reason: 'MANUAL' }] },
  ]);
  const token = await api.one('mutation { issueRecipientToken(recipientId: "a") }');
  expect((await upload(token)).status).toBe(403);
});

test('only listed origins may call the API from a browser', async () => {
  for (const path of ['/graphql', '/import']) {
    for (const method of ['OPTIONS', 'POST']) {
      const from = async (origin: string) => (await call(url + path, { method, headers: { origin } })).headers;
      expect((await from(LISTED))['access-control-allow-origin']).toBe(LISTED);
      expect(await from(`${LISTED}.example.org`)).not.toHaveProperty('access-control-allow-origin');
    }
  }
  const preflight = await call(`${url}/graphql`, { method: 'OPTIONS', headers: { origin: LISTED } });
  expect([preflight.status, preflight.headers['access-control-allow-headers']]).toEqual([
    204,
    expect.stringContaining('authorization'),
  ]);
});

test('a client that offers HTTP/2 by upgrade is answered in HTTP/1.1', async () => {
  const { socket, received } = await openSocket(url);
  socket.write(headOf('/graphql', QUERY.length, 'connection: Upgrade\r\nupgrade: h2c\r\n') + QUERY);
  await eventually(() => received().includes('viewer'));
  expect(received()).toMatch(/^HTTP\/1.1 200[^]*"role":"ADMIN"/);
  socket.destroy();
});

test('malformed and abandoned requests leave the server answering, with no error logged', async () => {
  for (const target of ['/%', '/webhooks/%E0%A4%A', '/unsubscribe/%ff', '//', '*', 'http://[', '/graphql?%=%']) {
    expect(await rawGet(url, target)).toMatch(/^HTTP\/1.1 [24]\d\d/);
  }
  expect(await rawGet(url, '/healthz', 'connection: upgrade\r\nupgrade: websocket\r\n')).toMatch(/^HTTP\/1.1 404/);
  for (const path of ['/graphql', '/import']) {
    const { socket, received, closed } = await openSocket(url);
    socket.write(headOf(path, 1000, 'expect: 100-continue\r\n'));
    await eventually(() => received().includes('100 Continue'));
    socket.end('id,email\n');
    await closed;
  }
  expect((await call(`${url}/readyz`)).status).toBe(200);
  expect((await call(`${url}/import`)).status).toBe(405);
  expect(tidings.logs.filter((line) => JSON.parse(line).level === 'error')).toEqual([]);
});

test('an unexpected error is logged and not shown', async () => {
  const catalog = vi.spyOn(service, 'catalog').mockRejectedValue(new Error('select private from secrets'));
  const { status, json } = await upload(adminKey).finally(() => catalog.mockRestore());
  expect([status, json()]).toEqual([500, { code: 'INTERNAL', message: 'The request failed inside the server.' }]);
  expect(tidings.logs.join()).toContain('select private from secrets');
});

test('without the API only health and metrics are served', async () => {
  const server = await startServer(service, LOCAL);
  const paths = ['/healthz', '/readyz', '/metrics', '/graphql', '/', '/unsubscribe/masked'];
  const answers = await Promise.all(paths.map((path) => call(server.url + path)));
  await server.close();
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 404, 404, 404]);
});

test('a port in use is refused in one line', async () => {
  const port = Number(new URL(url).port);
  await expect(startServer(service, { ...LOCAL, port })).rejects.toThrow(`127.0.0.1:${port}: the port is in use`);
});

test('closing drops idle connections and lets a request in flight finish', async () => {
  const server = await startServer(service, {
    ...LOCAL,
    api: { adminKey, requestsPerSecond: 100, corsOrigins: [], providers: [] },
  });
  const [idle, busy] = [await openSocket(server.url), await openSocket(server.url)];
  idle.socket.write('GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n');
  busy.socket.write(headOf('/graphql', QUERY.length, 'expect: 100-continue\r\n'));
  await eventually(() => idle.received().includes('alive') && busy.received().includes('100 Continue'));

  const closing = server.close();
  await idle.closed;
  await expect(openSocket(server.url)).rejects.toThrow('ECONNREFUSED');
  busy.socket.write(QUERY);
  await Promise.all([closing, busy.closed]);
  expect(busy.received()).toMatch(/connection: close[^]*"role":"ADMIN"/i);
  expect(tidings.logs.join()).not.toContain('cut off at shutdown');
});
