import { Message, Outcome } from '../domain/message';
import { Instant, MINUTE_MS, PRIORITIES, Priority, SECOND_MS } from '../domain/vocabulary';
import { pause } from '../platform/clock';
import { Health } from '../projections/provider-health';
import { Service } from '../projections/service';
import { createBreaker } from './breaker';
import { ConnectedProvider } from './connect';
import { ProviderEntry } from './providers/provider';
import { underLimits } from './shared-limits';

/** Each priority may fill this share of a provider's calls, which leaves the rest to more urgent ones. */
const SHARE_OF_CALLS: Record<Priority, number> = { CRITICAL: 1, HIGH: 0.9, BULK: 0.8 };
/** Seconds' worth of the rate that the bucket holds, and that each priority must leave in it. */
const BURST_SECONDS = 0.1;
const RESERVE_SECONDS: Record<Priority, number> = { CRITICAL: 0, HIGH: 0.02, BULK: 0.05 };
/** Larger claims cost less each, but leave fewer of them overlapping. */
const CALLS_PER_CLAIM = 200;
const MESSAGES_PER_CLAIM = 500;
const LONGEST_WAIT_MS = 200;
const SHORTEST_TOKEN_WAIT_MS = 20;
/** Messages wait out a shorter throttle in memory. */
const BRIEF_MS = 5 * SECOND_MS;
const LONGEST_COOLDOWN_MS = 15 * MINUTE_MS;

/** Quota and connections in hand. */
export interface Reservation {
  messages: number;
  perCall: number;
  /** Whether a failure now would be news, and so counts against the message. */
  trusted: boolean;
  /** Says what is really going out, which may be nothing, or more for recipients with several devices. */
  use(messages: number, calls: number): void;
  send(messages: Message[]): Promise<Outcome[]>;
  /** Call it once outcomes are recorded: calls in flight bound what a crash leaves unknown. */
  release(calls: number): void;
}

/** One provider as this process sees it. All of its channel's lanes share it. */
export interface Outlet {
  entry: ProviderEntry;
  /** `BUSY`: it will soon be known to be one of the other two. */
  availability(priority: Priority): 'READY' | 'BUSY' | 'DOWN';
  /** Gives nothing, after a short wait, when there is no room. */
  reserve(priority: Priority, wanted: number, perCall: number): Promise<Reservation | undefined>;
  health(): Health;
}

export function createOutlet(service: Service, { entry, provider }: ConnectedProvider, onChange: () => void): Outlet {
  const { clock } = service;
  const breaker = createBreaker(clock, onChange);
  const cooldownUntil: Record<Priority, Instant> = { CRITICAL: 0, HIGH: 0, BULK: 0 };
  /** Tokens taken for messages that the gate then stopped. */
  const credit: Record<Priority, number> = { CRITICAL: 0, HIGH: 0, BULK: 0 };
  const waiting = new Map<() => void, Priority>();
  let [inFlight, limit, probing] = [0, entry.concurrency, false];

  function availability(priority: Priority): ReturnType<Outlet['availability']> {
    const [state, cooldownMs] = [breaker.state(), cooldownUntil[priority] - clock.now()];
    if (state === 'OPEN' || cooldownMs > BRIEF_MS) return 'DOWN';
    return cooldownMs > 0 || probing ? 'BUSY' : 'READY';
  }

  function wake(): void {
    for (const priority of PRIORITIES) for (const [resume, own] of waiting) if (own === priority) resume();
  }

  function untilRelease(priority: Priority): Promise<undefined> {
    return new Promise((resolve) => {
      const timer = setTimeout(done, LONGEST_WAIT_MS);
      function done(): void {
        clearTimeout(timer);
        waiting.delete(done);
        resolve(undefined);
      }
      waiting.set(done, priority);
    });
  }

  async function takeTokens(priority: Priority, wanted: number, ratePerSecond: number): Promise<number> {
    if (credit[priority] < 1) {
      const request = {
        bucket: `provider:${entry.name}`,
        ratePerSecond,
        burst: 1 + ratePerSecond * BURST_SECONDS,
        reserve: ratePerSecond * RESERVE_SECONDS[priority],
        wanted: wanted - credit[priority],
      };
      const refused = { granted: 0, waitMs: LONGEST_WAIT_MS };
      const { granted, waitMs } = await underLimits(service, priority, (limits) => limits.takeTokens(request)).catch(
        () => refused,
      );
      if (granted === 0) await pause(Math.min(Math.max(waitMs, SHORTEST_TOKEN_WAIT_MS), LONGEST_WAIT_MS));
      credit[priority] += granted;
    }
    return Math.max(0, Math.min(wanted, credit[priority]));
  }

  /** Halves the calls in flight when told to slow down, and wins them back little by little. */
  function adapt(priority: Priority, outcomes: readonly Outcome[]): void {
    const throttled = outcomes.find(({ kind }) => kind === 'THROTTLED');
    if (throttled?.kind !== 'THROTTLED') return void (limit = Math.min(entry.concurrency, limit + 0.1));
    const now = clock.now();
    if (cooldownUntil[priority] <= now) limit = Math.max(1, Math.min(limit, inFlight) / 2);
    const until = now + Math.min(throttled.retryAfterMs ?? SECOND_MS * (0.5 + Math.random() / 2), LONGEST_COOLDOWN_MS);
    for (const slowed of PRIORITIES.slice(PRIORITIES.indexOf(priority)))
      cooldownUntil[slowed] = Math.max(cooldownUntil[slowed], until);
  }

  function freeCalls(priority: Priority): number {
    if (availability(priority) !== 'READY') return 0;
    const ceiling = priority === 'CRITICAL' ? limit + 1 : limit * SHARE_OF_CALLS[priority];
    return Math.min(Math.max(1, Math.floor(ceiling)), entry.concurrency) - inFlight;
  }

  async function reserve(priority: Priority, wanted: number, perCall: number): Promise<Reservation | undefined> {
    const room = (): number =>
      Math.min(wanted, Math.min(freeCalls(priority), CALLS_PER_CLAIM) * perCall, MESSAGES_PER_CLAIM);
    if (room() < 1) return untilRelease(priority);
    const tokens =
      entry.ratePerSecond === undefined ? Infinity : await takeTokens(priority, room(), entry.ratePerSecond);
    const probe = breaker.state() === 'HALF_OPEN';
    const messages = Math.min(room(), tokens, probe ? 1 : Infinity);
    if (messages < 1) return undefined;

    let held = Math.ceil(messages / perCall);
    inFlight += held;
    probing ||= probe;
    function release(calls: number): void {
      [held, inFlight] = [held - calls, inFlight - calls];
      if (probe && held === 0) probing = false;
      wake();
    }
    return {
      messages,
      perCall,
      trusted: !probe,
      release,
      use(used, calls) {
        if (entry.ratePerSecond !== undefined) credit[priority] -= used;
        release(held - calls);
      },
      async send(some) {
        const outcomes = await provider.send(some);
        breaker.record(outcomes, probe);
        adapt(priority, outcomes);
        return outcomes;
      },
    };
  }

  return { entry, availability, reserve, health: breaker.health };
}
