import { once } from 'node:events';
import { createServer, RequestListener } from 'node:http';
import { AddressInfo } from 'node:net';
import { request } from 'undici';
import { normaliseAddress } from '../../src/domain/address';
import { mergeProfile, OptOutInput, Profile } from '../../src/domain/profile';
import { refusalOf } from '../../src/domain/refusal';
import { handleImport, ImportTarget } from '../../src/http/import/route';

function eachAlone<T>(rows: T[], write: (row: T) => void) {
  const rejected = rows.flatMap((row, index) => {
    try {
      write(row);
      return [];
    } catch (error) {
      const { code, message } = refusalOf(error);
      return { index, code, message };
    }
  });
  return { upserted: rows.length - rejected.length, rejected };
}

export function memoryTarget() {
  const profiles: Record<string, Profile> = {};
  const optOuts: Record<string, OptOutInput[]> = {};
  const suppressions: Record<string, string | undefined> = {};
  const target: ImportTarget = {
    categoryIds: ['marketing', 'product', 'social', 'order-updates'],
    upsert: async (rows, dryRun) =>
      eachAlone(rows, (row) => {
        const profile = mergeProfile(profiles[row.id], row);
        if (dryRun) return;
        profiles[row.id] = profile;
        if (row.optOuts) (optOuts[row.id] ??= []).push(...row.optOuts);
      }),
    optOut: async (rows, dryRun) =>
      eachAlone(rows, (row) => dryRun || (optOuts[row.id] ??= []).push(...(row.optOuts ?? []))),
    suppress: async (rows, dryRun) =>
      eachAlone(rows, ({ channel, address, note }) => {
        const key = `${channel} ${normaliseAddress(channel, address, 'address')}`;
        if (!dryRun) suppressions[key] = note;
      }),
  };
  return { target, profiles, optOuts, suppressions };
}

export async function withServer<T>(listener: RequestListener, use: (url: string) => Promise<T>): Promise<T> {
  const server = createServer(listener).listen(0, '127.0.0.1');
  server.on('connection', (socket) => server.once('finished', () => socket.destroy()));
  await once(server, 'listening');
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  } finally {
    server.close().emit('finished');
  }
}

export function importInto(target: ImportTarget, thrown: unknown[] = []): RequestListener {
  return (incoming, response) => void handleImport(incoming, response, target).catch((error) => thrown.push(error));
}

export function parseAnswer(text: string) {
  const lines: any[] = text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  return { lines, last: lines[lines.length - 1], rejected: lines.filter(({ type }) => type === 'rejected') };
}

/** Uploads a file through a real server, and gives the answer with what was stored. */
export async function upload(file: string | Buffer, query = '', store = memoryTarget()) {
  const thrown: unknown[] = [];
  return withServer(importInto(store.target, thrown), async (url) => {
    const { statusCode, body } = await request(`${url}/import?${query}`, { method: 'POST', body: file });
    return { ...store, ...parseAnswer(await body.text()), status: statusCode, thrown };
  });
}

export function numberedRows(count: number, row = (index: number) => `u${index},u${index}@example.com`) {
  return Array.from({ length: count }, (_, index) => `${row(index)}\n`).join('');
}
