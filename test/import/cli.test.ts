import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { RequestListener } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { afterAll, expect, it } from 'vitest';
import { ImportFileOptions, runImport } from '../../src/cli/import';
import { importInto, memoryTarget, numberedRows, withServer } from './support';

const folder = mkdtempSync(join(tmpdir(), 'tidings-import-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

function run(listener: RequestListener, options: Omit<ImportFileOptions, 'url' | 'apiKey'>, isTTY = false) {
  const stdout = new PassThrough();
  const stderr = Object.assign(new PassThrough(), { isTTY, columns: 80 });
  return withServer(listener, async (url) => ({
    code: await runImport({ url, apiKey: 'key', ...options }, { stdout, stderr }),
    out: String(stdout.read() ?? ''),
    err: String(stderr.read() ?? ''),
  }));
}

it('sends the key and the options, and names the file in the evidence', async () => {
  const { target, optOuts, profiles } = memoryTarget();
  const keys: unknown[] = [];
  const file = saved('crm.jsonl', '{"No.":"u1","phone":"(202) 555-0100","ads":false}');
  const { code, out, err } = await run(
    (request, response) => {
      keys.push(request.headers.authorization);
      importInto(target)(request, response);
    },
    { file, map: ['No.=id', 'ads=subscribed.marketing'], country: 'US' },
  );
  expect({ code, err, keys }).toEqual({ code: 0, err: '', keys: ['Bearer key'] });
  expect(out).toContain('ads -> subscribed.marketing\n1 row read: 1 recipient imported');
  expect(profiles.u1.phone).toBe('+12025550100');
  expect(optOuts.u1).toEqual([{ category: 'marketing', evidence: { source: 'import: crm.jsonl' } }]);
});

it('lists bad rows by line and exits with 1', async () => {
  const file = saved('bad.csv', 'id,email,\u001b[2Jx\nu1,a@example.com,\nu2,nope,\n');
  const { code, out } = await run(importInto(memoryTarget().target), { file, dryRun: true });
  expect(code).toBe(1);
  expect(out).toMatch(/^Line 3: .*\[INVALID_ADDRESS\]\nDry run, nothing stored\. 2 rows read.*1 row rejected\.$/m);
  expect(out).not.toContain('\u001b');
});

it('draws a progress bar on a terminal', async () => {
  const file = saved('many.csv', `id,email\n${numberedRows(1200)}`);
  const { err } = await run(importInto(memoryTarget().target), { file }, true);
  expect(err).toContain('100% | 1,200 rows');
});

it.each<[string, RequestListener, string]>([
  ['a refused file', importInto(memoryTarget().target), 'No column holds the recipient id'],
  [
    'a refused key',
    (_, response) =>
      response
        .writeHead(401, { 'content-type': 'application/json' })
        .end('{"code":"UNAUTHENTICATED","message":"Bad key."}'),
    'Bad key.',
  ],
  ['a page from a proxy', (_, response) => response.writeHead(502).end('<html>'), 'HTTP 502'],
  [
    'an answer that stops short',
    (_, response) => response.writeHead(200, { 'content-type': 'application/x-ndjson' }).end(),
    'safe to run the import again',
  ],
  ['a broken connection', (request) => request.destroy(), 'safe to run the import again'],
])('explains %s in the middle of a large upload', async (_, listener, message) => {
  const { code, err } = await run(listener, { file: saved('large.csv', 'email\n'.repeat(2_000_000)) });
  expect(code).toBe(1);
  expect(err).toContain(message);
});

it('explains a missing file and a folder', async () => {
  const listener = importInto(memoryTarget().target);
  expect(await run(listener, { file: join(folder, 'none.csv') })).toMatchObject({
    code: 1,
    err: expect.stringContaining('Cannot read'),
  });
  expect(await run(listener, { file: folder })).toMatchObject({ code: 1, err: expect.stringContaining('is a folder') });
});
