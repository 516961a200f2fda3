import { strict as assert } from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import { Timed } from './campaigns';
import { Channel, codeOf, idOf } from './messages';
import { System } from './system';
import { fromClients, latenciesOf, nowMs } from './timing';

export const CLIENTS = 64;
const CODE_INTERVAL_MS = 20;
const WARM_UP_SENDS = 2000;

const SEND = 'mutation($input: SendInput!) { sendNotification(input: $input) { notificationId duplicate } }';
const SEND_MANY = `mutation($input: [SendInput!]!) {
  sendNotifications(input: $input) { receipt { notificationId duplicate } rejection { message } } }`;

function inputOf(templateId: string, tag: string, index: number, channel: Channel = 'SMS') {
  const code = codeOf(tag, index);
  return { templateId, recipientId: idOf(index), channel, variables: { code }, idempotencyKey: code };
}

/** From the first request until the last message reaches the provider. */
export async function runSends(system: System, count: number, perCall = 1): Promise<Timed> {
  const tag = await system.simulator.expect({ channel: 'SMS', count, single: true });
  const startedMs = nowMs();
  await fromClients(CLIENTS, Math.ceil(count / perCall), async (call) => {
    if (perCall === 1) return system.ask(SEND, { input: inputOf('receipt', tag, call) });
    const length = Math.min(perCall, count - call * perCall);
    const input = Array.from({ length }, (_, at) => inputOf('receipt', tag, call * perCall + at));
    for (const { rejection } of await system.ask(SEND_MANY, { input })) assert.equal(rejection, null);
  });
  return { count, elapsedMs: (await system.simulator.arrival(tag, count)).lastAtMs - startedMs };
}

/** Shows that every process is up, and has each load and compile its code before anything is timed. */
export async function warmUp(system: System) {
  const count = Math.min(WARM_UP_SENDS, system.recipients);
  for (const channel of ['SMS', 'EMAIL'] as const) {
    const tag = await system.simulator.expect({ channel, count, single: true });
    await fromClients(CLIENTS, count, (index) => {
      const input = inputOf(index % 2 === 0 ? 'code' : 'receipt', tag, index, channel);
      return system.ask(SEND, { input: index % 4 === 1 ? { ...input, priority: 'BULK' } : input });
    });
    await system.simulator.arrival(tag, count);
  }
  await system.settle();
}

/** Sends 50 codes a second for as long as `work` takes, each to another person and without waiting for the last. */
export async function withCodes<T>(system: System, work: () => Promise<T>) {
  const most = system.recipients;
  const tag = await system.simulator.expect({ channel: 'SMS', count: most, single: true });
  const [sentMs, answers]: [number[], Promise<unknown>[]] = [[], []];
  let working = true;

  async function sendCodes() {
    for (const startedMs = nowMs(); working && sentMs.length < most; ) {
      answers.push(system.ask(SEND, { input: inputOf('code', tag, sentMs.push(nowMs()) - 1) }));
      await delay(Math.max(0, startedMs + sentMs.length * CODE_INTERVAL_MS - nowMs()));
    }
    await Promise.all(answers);
  }

  const [result] = await Promise.all([work().finally(() => (working = false)), sendCodes()]);
  const { arrivalsMs } = await system.simulator.arrival(tag, sentMs.length);
  return { ...result, codes: latenciesOf(sentMs.map((atMs, index) => arrivalsMs[index] - atMs)) };
}
