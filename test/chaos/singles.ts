import { setTimeout as delay } from 'node:timers/promises';
import { SEND, singleOf } from '../operations/audience';
import { Client } from '../support/client';
import { Providers } from './providers';
import { seeded } from './random';

/** After an unknown outcome the first two are sent again, and the last fails. */
export const SINGLE_CATEGORIES = ['security', 'transactional', 'chat'];

const RETRYABLE = ['UNAVAILABLE', 'RATE_LIMITED'];
const GAP_MS = 40;
const RETRY_MS = 500;
const PATIENCE_MS = 90_000;
/** Past every member of the audience. */
const FIRST_NUMBER = 5_000_000;

export interface Single {
  input: ReturnType<typeof singleOf> & { maxAgeSeconds?: number };
  /** Set once it is acknowledged. */
  notificationId?: string;
  /** Why it never was. */
  problem?: string;
}

/** Sends as a careful backend would: with an idempotency key, again and again until there is a clear answer. */
export function startSingles(seed: number, api: Client, providers: Providers, outage: boolean) {
  const { next, pick } = seeded(seed, 'singles');
  const sending: Promise<Single>[] = [];

  async function send(input: Single['input']): Promise<Single> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await delay(RETRY_MS)) {
      const answer = await api.request(SEND, { input }).catch(() => undefined);
      if (answer?.data) return { input, notificationId: answer.data.sendNotification.notificationId };
      const error = answer?.errors?.[0];
      if (answer && !RETRYABLE.includes(error?.extensions?.code)) return { input, problem: JSON.stringify(error) };
    }
    return { input, problem: 'no clear answer' };
  }

  const timer = setInterval(() => {
    const input = singleOf(FIRST_NUMBER + sending.length, pick(SINGLE_CATEGORIES), pick(['EMAIL', 'SMS'] as const));
    const draw = next();
    if (!outage && draw < 0.02) providers.unanswered.add(input.to);
    sending.push(send({ ...input, ...(outage && draw < 0.2 && { maxAgeSeconds: 4 }) }));
  }, GAP_MS);

  return {
    stop() {
      clearInterval(timer);
      return Promise.all(sending);
    },
  };
}
