import { EventEmitter, setMaxListeners } from 'node:events';
import { Content, Message, Outcome, Receipt } from '../../domain/message';
import { Channel, CHANNELS } from '../../domain/vocabulary';
import { pause } from '../../platform/clock';
import { addressFault, providerError } from './common/outcomes';
import { receiptsOf } from './common/webhooks';
import { Provider, ProviderContext, ProviderSettings, ProviderType } from './provider';

const BOUNCE_AFTER_MS = 200;
const ACCEPTED: Outcome = { kind: 'ACCEPTED' };

/** The addresses that the sandbox does not simply accept. */
export const SANDBOX_ADDRESSES = {
  invalid: { EMAIL: 'invalid@sandbox.example.com', SMS: '+12025550191', PUSH: 'sandbox-invalid' },
  unavailable: { EMAIL: 'unavailable@sandbox.example.com', SMS: '+12025550192', PUSH: 'sandbox-unavailable' },
  bounce: { EMAIL: 'bounce@sandbox.example.com', SMS: '+12025550193', PUSH: 'sandbox-bounce' },
  hang: { EMAIL: 'hang@sandbox.example.com', SMS: '+12025550194', PUSH: 'sandbox-hang' },
} as const;

const FATES = new Map<string, string>(
  Object.entries(SANDBOX_ADDRESSES).flatMap(([fate, addresses]) =>
    CHANNELS.map((channel) => [addresses[channel], fate] as const),
  ),
);

/** Sends nothing and stores nothing. */
export function sandbox(channel: Channel): ProviderType {
  return { channel, maxBatch: 500, defaultConcurrency: 10, fields: {}, create };
}

async function create({ timeoutMs }: ProviderSettings, { clock, report }: ProviderContext): Promise<Provider> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal as unknown as EventEmitter);

  function bounceOf({ notificationId, idempotencyKey, to, content }: Message): Receipt[] {
    return receiptsOf({
      key: [idempotencyKey],
      kind: 'HARD_BOUNCE',
      notificationId,
      address: content.channel === 'PUSH' ? undefined : to,
      occurredAt: clock.now(),
      detail: 'The sandbox bounces this address.',
    });
  }

  return {
    async send(messages) {
      if (messages.every(({ to }) => FATES.get(to) === 'hang')) {
        await pause(timeoutMs, closing.signal);
        return messages.map(() => ({ kind: 'UNKNOWN', detail: 'The sandbox never answers for this address.' }));
      }
      const bouncing = messages.filter(({ to }) => FATES.get(to) === 'bounce');
      if (bouncing.length > 0) {
        void pause(BOUNCE_AFTER_MS, closing.signal).then(() => {
          if (!closing.signal.aborted) report(bouncing.flatMap(bounceOf));
        });
      }
      return messages.map(outcomeOf);
    },
    close: async () => closing.abort(),
  };
}

function outcomeOf({ to, content }: Message<Content>): Outcome {
  switch (FATES.get(to)) {
    case 'invalid':
      return addressFault(content.channel === 'PUSH' ? 'DEAD_TOKEN' : 'INVALID_ADDRESS', 'The sandbox refuses this.');
    case 'unavailable':
      return providerError('The sandbox is never available for this address.');
    case 'hang':
      // It hangs in a call of its own, so as not to hold up the others.
      return { kind: 'NOT_TRIED', alone: true };
    default:
      return ACCEPTED;
  }
}
