import { afterEach } from 'vitest';
import { ProviderContext } from '../../src/dispatch/providers/provider';
import { parseProviders } from '../../src/dispatch/providers/providers-file';
import { Content, EmailContent, Message, NOTHING_SHARED, Receipt } from '../../src/domain/message';
import { Channel } from '../../src/domain/vocabulary';
import { systemClock } from '../../src/platform/clock';
import { SIMULATORS } from '../simulators';

export type Type = keyof typeof SIMULATORS;

export const WEBHOOK_URL = 'https://tidings.example.com/webhooks/main';

/** Call it once in a test file. What it starts is closed after each test. */
export function useProviders() {
  const closers: (() => Promise<unknown>)[] = [];
  afterEach(async () => {
    for (const close of closers.splice(0).reverse()) await close();
  });

  async function create(fields: object, context: Partial<ProviderContext> = { webhookUrl: WEBHOOK_URL }) {
    const [entry] = parseProviders(Buffer.from(JSON.stringify([fields])), {});
    const reported: Receipt[] = [];
    const provider = await entry.create({ clock: systemClock, report: (all) => reported.push(...all), ...context });
    closers.push(() => provider.close());
    return { entry, provider, reported };
  }

  async function start(type: Type, overrides: object = {}) {
    const simulator = await SIMULATORS[type]();
    closers.push(() => simulator.close());
    const { entry, provider } = await create({ ...simulator.entry, ...overrides });
    const message = (number = 0, content: object = {}) => messageFor(entry.channel, number, content);
    const sendOne = async (one = message()) => (await provider.send([one]))[0];
    return { simulator, entry, provider, message, sendOne };
  }

  return { create, start, onClose: (close: () => Promise<unknown>) => closers.push(close) };
}

export const whole = (text: string) => ({ shared: NOTHING_SHARED, own: [text] });

export function messageFor(channel: Channel, number = 0, overrides: object = {}): Message {
  const text = `Hello ${number}`;
  const email: EmailContent = { channel: 'EMAIL', subject: `Subject ${number}`, text: whole(text) };
  const to = {
    EMAIL: `user${number}@example.com`,
    SMS: `+1202555${String(100 + number).padStart(4, '0')}`,
    PUSH: number.toString(16).padStart(64, 'a'),
  };
  return {
    notificationId: `n_${number}-A`,
    idempotencyKey: `key:${number}`,
    to: to[channel],
    priority: 'HIGH',
    expiresAt: Date.now() + 600_000,
    content: { ...(channel === 'EMAIL' ? email : { channel, body: text }), ...overrides } as Content,
  };
}
