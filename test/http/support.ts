import { once } from 'node:events';
import { connect } from 'node:net';
import { PassThrough } from 'node:stream';
import { request } from 'undici';
import { Client } from '../support/client';

export async function call(url: string, options: object = {}) {
  const { statusCode, headers, body } = await request(url, options as any);
  const text = await body.text();
  return { status: statusCode, headers, text, json: () => JSON.parse(text) };
}

/** For requests that a client library would not make. */
export async function openSocket(url: string) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  await once(socket, 'connect');
  let received = '';
  socket.on('data', (data) => (received += data)).on('error', () => undefined);
  return { socket, received: () => received, closed: new Promise((resolve) => socket.once('close', resolve)) };
}

export async function rawGet(url: string, target: string, headers = '') {
  const { socket, received, closed } = await openSocket(url);
  socket.write(`GET ${target} HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n${headers}\r\n`);
  await closed;
  return received();
}

export async function keyWithRole({ graphql }: Client, role: string): Promise<string> {
  const query = 'mutation ($role: Role!) { createApiKey(name: "test", role: $role) { secret } }';
  return (await graphql(query, { role })).createApiKey.secret;
}

export function captureTerminal() {
  const printed = { stdout: '', stderr: '' };
  const streamOf = (name: keyof typeof printed) =>
    new PassThrough({ encoding: 'utf8' }).on('data', (text) => (printed[name] += text));
  return { printed, terminal: { stdout: streamOf('stdout'), stderr: streamOf('stderr') } };
}
