import { createServer, Socket } from 'node:net';
import { expect, it } from 'vitest';
import { listen, SIMULATORS } from '../simulators';
import { eventually } from '../support/wait';
import { messageFor, Type, useProviders } from './harness';

const { create, start, onClose } = useProviders();

/** A provider of this type, pointed at a server that behaves as the test says. */
async function against(type: Type, behave: (socket: Socket) => void, fields: object = {}) {
  const model = await SIMULATORS[type]();
  await model.close();
  const server = createServer((socket) => behave(socket.on('error', () => undefined)));
  const { simulator, sockets } = await listen(server, {});
  onClose(simulator.close);
  const moved = JSON.parse(JSON.stringify(model.entry).replaceAll(`:${model.port}"`, `:${simulator.port}"`));
  const { entry, provider } = await create({ ...moved, timeoutMs: 800, ...fields });
  return { sockets, sendOne: async () => (await provider.send([messageFor(entry.channel)]))[0] };
}

const CREATED = 'HTTP/1.1 201 Created\r\ncontent-length: 2\r\nkeep-alive: timeout=600\r\n\r\n';

for (const type of ['smtp', 'apns', 'fcm'] as const) {
  it(`${type} is sure that nothing was sent to a server that never speaks`, async () => {
    const { sendOne } = await against(type, (socket) => socket.resume());
    expect(await sendOne()).toMatchObject({ kind: 'RETRY', reason: 'PROVIDER_UNREACHABLE' });
  });
}

it('gives up on a reply that trickles for ever', async () => {
  const { sendOne, sockets } = await against('twilio', (socket) => {
    socket.resume().write('HTTP/1.1 201 Created\r\nx-slow: ');
    const drip = setInterval(() => socket.write('x'), 20);
    socket.once('close', () => clearInterval(drip));
  });
  expect((await sendOne()).kind).toBe('UNKNOWN');
  await eventually(() => sockets.size === 0);
});

it('believes a status whose body was cut off only where the status is enough', async () => {
  const cutOff = (socket: Socket) => socket.once('data', () => socket.end(`${CREATED}{`));
  expect((await (await against('twilio', cutOff)).sendOne()).kind).toBe('ACCEPTED');
  expect((await (await against('msg91', cutOff)).sendOne()).kind).toBe('UNKNOWN');
});

it('closes an idle connection itself, however long the server offers to keep it', async () => {
  const { sendOne, sockets } = await against('twilio', (socket) =>
    socket.on('data', () => socket.write(`${CREATED}{}`)),
  );
  expect((await sendOne()).kind).toBe('ACCEPTED');
  await eventually(() => sockets.size === 0, 20_000);
});

it('is sure that nothing was sent when an SMTP server hangs up before DATA', async () => {
  const { sendOne } = await against('smtp', (socket) => {
    socket.write('220 Ready\r\n');
    socket.on('data', (line) => (String(line).startsWith('DATA') ? socket.end() : socket.write('250 OK\r\n')));
  });
  expect(await sendOne()).toMatchObject({ kind: 'RETRY', reason: 'PROVIDER_UNREACHABLE' });
});

it('sends neither password nor mail in the clear when STARTTLS is required', async () => {
  const { simulator, sendOne } = await start('smtp', { startTls: 'required' });
  expect(await sendOne()).toMatchObject({ kind: 'ACCOUNT', detail: expect.stringContaining('"startTls"') });
  expect(simulator.counts.requests).toBe(0);
});

it('renews an SMTP connection after a hundred mails', async () => {
  const { simulator, message, sendOne } = await start('smtp');
  for (let number = 0; number < 101; number++) await sendOne(message(number));
  expect(simulator.counts).toMatchObject({ accepted: 101, connections: 2 });
});
