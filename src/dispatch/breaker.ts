import { Outcome } from '../domain/message';
import { Instant, MINUTE_MS, SECOND_MS } from '../domain/vocabulary';
import { Clock } from '../platform/clock';
import { Health } from '../projections/provider-health';

const WINDOW_CALLS = 50;
const WINDOW_MS = 5 * MINUTE_MS;
const MIN_CALLS = 5;
const OPENING_ERROR_RATE = 0.5;
const FIRST_REST_MS = 2 * SECOND_MS;
const LONGEST_REST_MS = 30 * SECOND_MS;
/** An account that worked this recently is refused for one destination, not for all. */
const RECENT_SUCCESS_MS = 10 * SECOND_MS;

export interface Breaker {
  state(): Health['breaker'];
  /** A `probe` is the one call let through while half open. */
  record(outcomes: readonly Outcome[], probe: boolean): void;
  health(): Health;
}

/** Our account is at fault, but only for some destinations: the provider still works for everyone else. */
const PARTIAL_FAULTS = ['COUNTRY_NOT_ENABLED', 'SENDER_ID_MISMATCH', 'THIRD_PARTY_AUTH_ERROR'];

function isFault(outcome: Outcome): boolean {
  if (outcome.kind === 'ACCOUNT') return !PARTIAL_FAULTS.includes(outcome.reason);
  return outcome.kind === 'RETRY' || outcome.kind === 'UNKNOWN';
}

export function createBreaker(clock: Clock, onChange: () => void): Breaker {
  let calls: { at: Instant; failed: boolean }[] = [];
  let [streak, restMs, succeededAt] = [0, 0, -Infinity];
  let openUntil: Instant | undefined;
  let last: Pick<Health, 'lastError' | 'lastErrorAt'> = { lastError: null, lastErrorAt: null };

  function errorRate(): number {
    calls = calls.filter(({ at }) => at > clock.now() - WINDOW_MS);
    return calls.length === 0 ? 0 : calls.filter(({ failed }) => failed).length / calls.length;
  }

  function state(): Health['breaker'] {
    if (openUntil === undefined) return 'CLOSED';
    return clock.now() < openUntil ? 'OPEN' : 'HALF_OPEN';
  }

  function record(outcomes: readonly Outcome[], probe: boolean): void {
    const now = clock.now();
    const failed = outcomes.every(isFault);
    const [first] = outcomes;
    if (calls.push({ at: now, failed }) > WINDOW_CALLS) calls.shift();
    streak = failed ? streak + 1 : 0;
    if (!failed) {
      succeededAt = now;
      if (!probe) return;
      [calls, openUntil, restMs] = [[], undefined, 0];
      return onChange();
    }

    const firstError = last.lastError === null;
    last = { lastError: 'reason' in first ? first.reason : 'OUTCOME_UNKNOWN', lastErrorAt: now };
    const lockedOut = first.kind === 'ACCOUNT' && now - succeededAt > RECENT_SUCCESS_MS;
    const failing =
      lockedOut || streak >= MIN_CALLS || (errorRate() >= OPENING_ERROR_RATE && calls.length >= MIN_CALLS);
    const opens = probe || (openUntil === undefined && failing);
    if (opens) openUntil = now + (restMs = Math.min(restMs * 2 || FIRST_REST_MS, LONGEST_REST_MS));
    if (opens || firstError) onChange();
  }

  return { state, record, health: () => ({ breaker: state(), errorRate: errorRate(), ...last }) };
}
