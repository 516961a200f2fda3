import { EventEmitter } from 'node:events';
import { Accepted, startSendGrid, startTwilio } from '../simulators';

/** Short, since a lease lasts this and 15 seconds more. */
export const TIMEOUT_MS = 2000;
/** Long enough that a campaign always has calls on the wire. */
const ANSWER_DELAY_MS = 120;

/** A primary and a fallback for email and for SMS, and what arrived at any of them. */
export async function startProviders(timeoutMs: number) {
  const arrivals = new Map<string, number>();
  /** Addresses whose next message is taken and then left without an answer. */
  const unanswered = new Set<string>();
  const events = new EventEmitter().setMaxListeners(0);
  const options = {
    record: false,
    delayMs: ANSWER_DELAY_MS,
    script: (to: string) => (unanswered.delete(to) ? ('DROP' as const) : undefined),
    onAccepted({ to }: Accepted) {
      arrivals.set(to, (arrivals.get(to) ?? 0) + 1);
      events.emit('accepted', to);
    },
  };
  const pair = (rank: string) =>
    Promise.all([
      startSendGrid({ ...options, name: `${rank}-email` }),
      startTwilio({ ...options, name: `${rank}-sms` }),
    ]);
  const [primary, fallback] = [await pair('primary'), await pair('fallback')];
  const all = [...primary, ...fallback];
  return {
    primary,
    fallback,
    arrivals,
    unanswered,
    events,
    entries: all.map(({ entry }) => ({ ...entry, timeoutMs })),
    requests: () => all.reduce((sum, { counts }) => sum + counts.requests, 0),
    close: () => Promise.all(all.map((simulator) => simulator.close())),
  };
}

export type Providers = Awaited<ReturnType<typeof startProviders>>;
