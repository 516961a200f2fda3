import { Category } from '../category';
import { Outcome } from '../message';
import { Channel, Instant, MINUTE_MS, SECOND_MS } from '../vocabulary';
import { conclude, Item, RETRYING } from './batch';
import { Change, Happening } from './events';
import { isInFlight, OUTCOME_UNKNOWN } from './standing';

const MAX_ROUNDS = 5;
const FIRST_BACKOFF_MS = 2 * SECOND_MS;
const BACKOFF_FACTOR = 4;
const MAX_RETRY_AFTER_MS = 60 * MINUTE_MS;

export interface Answer {
  /** Of the address or device. */
  hash: string;
  outcome: Outcome;
}

export interface Attempt {
  item: number;
  /** The item's count of attempts once this one was claimed. */
  number: number;
  provider: string;
  channel: Channel;
  /** One, except for a push. */
  answers: Answer[];
  /** For a push: whether devices are left that another provider serves. */
  moreDevices: boolean;
  /** Sealed. */
  detail?: string;
}

export function reasonOf(outcome: Outcome): string {
  if (outcome.kind === 'UNKNOWN') return OUTCOME_UNKNOWN;
  return 'reason' in outcome ? outcome.reason : 'NOT_TRIED';
}

/** Whether the address that got this answer needs no further attempt. */
export function isSettled({ kind }: Outcome, category: Category): boolean {
  return (
    kind === 'ACCEPTED' ||
    kind === 'ADDRESS' ||
    kind === 'CONTENT' ||
    (kind === 'UNKNOWN' && category.onUnknownOutcome === 'FAIL')
  );
}

const hashes = (answers: Answer[]): string[] | undefined =>
  answers.length > 0 ? answers.map(({ hash }) => hash) : undefined;

/** What a provider's answer means for an item. */
export function settle(item: Item, attempt: Attempt, category: Category): Change[] {
  const { item: index, provider, channel, answers, moreDevices, detail } = attempt;
  const push = channel === 'PUSH';
  const accepted = answers.filter(({ outcome }) => outcome.kind === 'ACCEPTED');
  const first = accepted[0]?.outcome;
  const sent: Change = {
    item: index,
    happening: { type: 'Sent', provider },
    own: first?.kind === 'ACCEPTED' ? { reference: first.reference } : undefined,
  };
  if (accepted.length === answers.length && !moreDevices) return [sent];

  // When its lease ran out, someone else decided. A late answer still corrects a guess that the outcome is unknown.
  const givenUp = item.outcome === 'FAILED' && item.reason === OUTCOME_UNKNOWN && item.deadAt !== null;
  if (item.attempts !== attempt.number || !(isInFlight(item) || givenUp)) return accepted.length > 0 ? [sent] : [];

  const unsettled = answers.filter(({ outcome }) => !isSettled(outcome, category));
  const failed = answers.filter(({ outcome }) => outcome.kind !== 'ACCEPTED' && isSettled(outcome, category));
  const faults = failed.flatMap(({ hash, outcome }) =>
    outcome.kind === 'ADDRESS' ? [{ hash, channel, reason: outcome.reason }] : [],
  );
  const suppress = faults.length > 0 ? faults : undefined;
  const worst = (among: Answer[]): string =>
    reasonOf((among.find(({ outcome }) => outcome.kind === 'UNKNOWN') ?? among[0]).outcome);
  const changes: Change[] = [];

  if (push && unsettled.length < answers.length) {
    const uncertain = failed.some(({ outcome }) => outcome.kind === 'UNKNOWN');
    changes.push({
      item: index,
      happening: uncertain ? { type: 'DevicesAnswered', provider, uncertain } : { type: 'DevicesAnswered', provider },
      own: { devices: hashes(accepted), failedDevices: hashes(failed), suppress },
    });
  }
  if (unsettled.length > 0) {
    changes.push({
      item: index,
      happening: { type: 'AttemptFailed', provider, reason: worst(unsettled) },
      own: { detail },
    });
  } else if (!moreDevices) {
    const reason = item.uncertain && push ? OUTCOME_UNKNOWN : failed[0] && worst(failed);
    const own = { detail, suppress: push ? undefined : suppress };
    changes.push(
      accepted.length > 0 ? sent : conclude(item, { item: index, happening: { type: 'Failed', reason }, own }),
    );
  }
  return changes;
}

/** For an attempt whose lease ran out with no outcome recorded. */
export function abandon(item: Item, index: number, category: Category): Change {
  const reason = OUTCOME_UNKNOWN;
  if (category.onUnknownOutcome === 'FAIL')
    return conclude(item, { item: index, happening: { type: 'Failed', reason } });
  return { item: index, happening: { type: 'AttemptFailed', provider: item.provider ?? '', reason } };
}

export interface Setback {
  reason: string;
  retryAfterMs?: number;
}

/** After a round in which every provider failed. `jitter` is from 0 to 1. */
export function backOff(item: Item, setback: Setback, now: Instant, jitter: number): Happening {
  if (item.rounds + 1 >= MAX_ROUNDS)
    return { type: 'Failed', reason: item.uncertain ? OUTCOME_UNKNOWN : setback.reason };
  const backoffMs = FIRST_BACKOFF_MS * BACKOFF_FACTOR ** item.rounds * (0.5 + jitter / 2);
  const waitMs = Math.max(backoffMs, Math.min(setback.retryAfterMs ?? 0, MAX_RETRY_AFTER_MS));
  return { type: 'Deferred', reason: RETRYING, dueAt: now + Math.ceil(waitMs) };
}
