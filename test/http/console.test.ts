import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeEach, expect, test } from 'vitest';
import { consoleRoute } from '../../src/http/console';
import { call, rawGet } from './support';

const root = mkdtempSync(join(tmpdir(), 'tidings-console-'));
const folder = join(root, 'console');
const route = consoleRoute(folder);
const server = createServer((request, response) => route(request, response, request.url!.split('?')[0]));
await once(server.listen(0, '127.0.0.1'), 'listening');
const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

beforeEach(() => {
  mkdirSync(join(folder, 'assets'), { recursive: true });
  writeFileSync(join(folder, 'index.html'), '<title>Console</title>');
  writeFileSync(join(folder, 'assets', 'index.abc123.js'), 'start()');
  writeFileSync(join(root, 'private.js'), 'not for the web');
});

afterAll(() => {
  server.close();
  rmSync(root, { recursive: true });
});

test('every route of the console gets its page, never cached, under a policy that allows only its own scripts', async () => {
  for (const path of ['/', '/jobs/42?tab=all', '/recipients/ada.lovelace']) {
    const { status, text, headers } = await call(url + path);
    expect([status, text, headers['cache-control']]).toEqual([200, '<title>Console</title>', 'no-cache']);
    expect(String(headers['content-security-policy']).split('; ')).toEqual(
      expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]),
    );
  }
});

test('an asset is cached for good, and a missing one is not answered with the page', async () => {
  const asset = await call(`${url}/assets/index.abc123.js`);
  expect([asset.text, asset.headers['cache-control']]).toEqual(['start()', 'public, max-age=31536000, immutable']);
  const missing = await call(`${url}/assets/index.old.js`);
  expect([missing.status, missing.json().code]).toEqual([404, 'NOT_FOUND']);
});

test('odd paths and ranges are answered, and reach nothing outside the folder', async () => {
  for (const path of ['/%', '/%00', '/../private.js', '/%2e%2e/private.js', `/${'a.a'.repeat(60)}!`]) {
    expect(await rawGet(url, path)).toContain('<title>Console</title>');
  }
  expect(await rawGet(url, '/assets/index.abc123.js', 'range: bytes=5-2\r\n')).toContain('start()');
});

test('without a build it says how to make one', async () => {
  rmSync(folder, { recursive: true });
  expect((await call(url)).text).toContain('npm run build');
});
