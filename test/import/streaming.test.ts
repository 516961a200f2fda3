import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { expect, it } from 'vitest';
import { LIMITS } from '../../src/domain/limits';
import { Refusal } from '../../src/domain/refusal';
import { handleImport } from '../../src/http/import/route';
import { eventually } from '../support/wait';
import { importInto, memoryTarget, numberedRows, parseAnswer, upload, withServer } from './support';

/** Holds every write until `release`, which finishes the newest first. */
function heldTarget() {
  const store = memoryTarget();
  const { upsert } = store.target;
  const held: (() => void)[] = [];
  const calls: { rows: number; running: number }[] = [];
  store.target.upsert = async (rows, dryRun) => {
    await new Promise<void>((resolve) => calls.push({ rows: rows.length, running: held.push(resolve) }));
    return upsert(rows, dryRun);
  };
  return { store, held, calls, release: () => held.pop()!() };
}

/** As a browser does: reads nothing until all is sent. */
function uploadThenRead(listener: ReturnType<typeof importInto>, file: string) {
  return withServer(listener, async (url) => {
    const socket = connect(Number(new URL(url).port), '127.0.0.1').pause();
    const head = `POST /import HTTP/1.0\r\nContent-Length: ${file.length}\r\n\r\n`;
    await new Promise((resolve) => socket.write(head + file, resolve));
    let text = '';
    for await (const chunk of socket) text += chunk;
    return parseAnswer(text.split('\r\n\r\n')[1]);
  });
}

it('writes two chunks at a time and reports them in the order of the file', async () => {
  const { store, held, calls, release } = heldTarget();
  const rows = numberedRows(1500, (index) => `u${index},${index % 500 ? 'a@example.com' : 'bad'}`);
  const answer = upload(`id,email\n${rows}last,a@example.com`, '', store);
  for (const expected of [1, 2, 1, 1]) {
    await eventually(() => held.length >= expected);
    release();
  }
  expect((await answer).rejected.map(({ line }) => line)).toEqual([2, 502, 1002]);
  expect(calls.map(({ rows }) => rows)).toEqual([500, 500, 500, 1]);
  expect(Math.max(...calls.map(({ running }) => running))).toBe(2);
});

it('applies rows with one id in order across chunks', async () => {
  const { store, held, calls, release } = heldTarget();
  const rows = numberedRows(1500, (index) => `${index % 500 ? `u${index}` : 'same'},${index}`);
  const answer = upload(`id,step\n${rows}`, '', store);
  for (let chunk = 0; chunk < 3; chunk++) {
    await eventually(() => held.length > 0);
    release();
  }
  expect((await answer).profiles.same.attributes).toEqual({ step: 1000 });
  expect(calls.map(({ running }) => running)).toEqual([1, 1, 1]);
});

it('checks every row in a dry run and stores none', async () => {
  const result = await upload('id,email,bounced\nu1,a@example.com,yes\nu2,bad,no', 'dryRun=true');
  expect(result.last).toMatchObject({ imported: 1, rejected: 1, suppressed: 1, dryRun: true });
  expect([result.profiles, result.suppressions]).toEqual([{}, {}]);
});

it('finishes for a client that reads only after uploading, with a capped list of rejections', async () => {
  const count = LIMITS.importListedRejections + 5000;
  const rows = numberedRows(count, (index) => `u${index},${'?'.repeat(1000)}`);
  const { rejected, last } = await uploadThenRead(importInto(memoryTarget().target), `id,status\n${rows}`);
  expect(rejected).toHaveLength(LIMITS.importListedRejections);
  expect(last).toMatchObject({ type: 'done', rows: count, rejected: count, unlisted: 5000 });
});

it('lets such a client see an early error in a large file', async () => {
  const file = `email\n${'a@example.com\n'.repeat(1_000_000)}`;
  const { last } = await uploadThenRead(importInto(memoryTarget().target), file);
  expect(last.message).toContain('No column holds the recipient id');
});

it('gives the status of a refusal by the target while nothing is stored', async () => {
  const store = memoryTarget();
  store.target.upsert = () => Promise.reject(new Refusal('FORBIDDEN', 'Not with this key.'));
  const { status, lines } = await upload(`id,email\n${numberedRows(1200)}`, '', store);
  expect({ status, lines }).toEqual({
    status: 403,
    lines: [{ type: 'error', code: 'FORBIDDEN', message: 'Not with this key.' }],
  });
});

it('ends with an error line when the target fails midway, and leaves the cause to the log', async () => {
  const store = memoryTarget();
  const { upsert } = store.target;
  const failure = new Error('disk full');
  store.target.upsert = (rows, dryRun) => (rows[0].id === 'u0' ? upsert(rows, dryRun) : Promise.reject(failure));
  const { status, last, thrown } = await upload(`id,email\n${numberedRows(3000)}`, '', store);
  expect([status, last.type, last.code]).toEqual([200, 'error', 'INTERNAL']);
  expect(last.message).not.toContain('disk');
  expect(thrown).toEqual([failure]);
});

it('stores rows while the upload goes on, but not the half row of one that breaks off', async () => {
  const { target, profiles } = memoryTarget();
  let handled: Promise<void> | undefined;
  await withServer(
    (incoming, response) => void (handled = handleImport(incoming, response, target)),
    async (url) => {
      const client = request(`${url}/import`, { method: 'POST' }).on('error', () => undefined);
      client.write(`id,email\n${numberedRows(500)}cut,ann@example.co`);
      await once(client, 'response');
      client.destroy();
      await handled;
    },
  );
  expect(Object.keys(profiles)).toHaveLength(500);
  expect(profiles.cut).toBeUndefined();
});
