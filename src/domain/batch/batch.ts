import { Refusal } from '../refusal';
import { Instant } from '../vocabulary';
import { BatchEvent, Change, ItemEvent, Queued } from './events';
import { advance, initialStanding, isInFlight, isWaiting, Standing } from './standing';

export const QUIET_HOURS = 'QUIET_HOURS';
export const RETRYING = 'RETRYING';

export interface Item extends Standing {
  /** How many events have touched it. A decision holds only for the version that it was made on. */
  version: number;
  /** Rounds in which every provider failed. */
  rounds: number;
  /** Time spent in quiet hours, which does not count toward its age. */
  quietMs: number;
  replayedAt: Instant | null;
  /** Devices that need no further attempt. */
  settledDevices: readonly string[];
  /** Whether one of them accepted it. */
  reachedDevice: boolean;
}

export interface Batch {
  queued: Queued;
  queuedAt: Instant;
  items: Item[];
}

const NO_DEVICES: readonly string[] = [];

function evolveItem(item: Item, event: ItemEvent, row: number, at: Instant): void {
  if (event.type === 'Deferred' && event.reason === RETRYING) item.rounds += 1;
  if (event.type === 'Deferred' && event.reason === QUIET_HOURS) {
    const countedUntil = item.reason === QUIET_HOURS ? Math.max(item.dueAt ?? at, at) : at;
    item.quietMs += (event.dueAt ?? at) - countedUntil;
  }
  if (event.type === 'DevicesAnswered') {
    const accepted = event.each?.devices?.[row] ?? [];
    item.settledDevices = [...item.settledDevices, ...accepted, ...(event.each?.failedDevices?.[row] ?? [])];
    item.reachedDevice ||= accepted.length > 0;
  }
  if (event.type === 'Replayed')
    Object.assign(item, { rounds: 0, quietMs: 0, replayedAt: at, settledDevices: NO_DEVICES });
  item.version += 1;
  advance(item, event, at);
}

/** Changes the batch in place, since copying 500 items for each event would cost more than sending them. */
export function evolveBatch(batch: Batch | undefined, event: BatchEvent, at: Instant): Batch | undefined {
  if (event.type === 'Queued') {
    const { outcome, reason, dueAt } = initialStanding(event, at);
    const items = event.recipients.map(() => ({
      outcome,
      reason,
      provider: null,
      attempts: 0,
      dueAt,
      uncertain: false,
      deadAt: null,
      version: 0,
      rounds: 0,
      quietMs: 0,
      replayedAt: null,
      settledDevices: NO_DEVICES,
      reachedDevice: false,
    }));
    return { queued: event, queuedAt: at, items };
  }
  if (batch) event.items.forEach((item, row) => evolveItem(batch.items[item], event, row, at));
  return batch;
}

/** A push that reached one device was sent, however the others end. */
export function conclude(item: Item, change: Change): Change {
  const { type } = change.happening;
  if (!item.reachedDevice || item.provider === null || type === 'Deferred') return change;
  return { item: change.item, happening: { type: 'Sent', provider: item.provider } };
}

/** `digestLeft`: the digest that lists it has been handed to a provider. */
export function cancel(batch: Batch, index: number, digestLeft: boolean): Change[] {
  const item = batch.items[index];
  if (item.outcome === 'CANCELLED') return [];
  const stoppable =
    item.outcome === 'DIGESTED' ? !digestLeft : isWaiting(item) && !isInFlight(item) && !item.reachedDevice;
  if (!stoppable) {
    const state = isWaiting(item) ? 'with a provider' : item.outcome;
    throw new Refusal('TOO_LATE', `id names a notification that is already ${state}.`);
  }
  return [{ item: index, happening: { type: 'Cancelled', reason: 'CANCELLED_BY_CALLER' } }];
}

/** `seenAttempts` guards against a dead letter that failed anew, perhaps for another reason, since it was listed. */
export function clearDeadLetters(
  batch: Batch,
  listed: readonly { item: number; seenAttempts: number }[],
  type: 'Replayed' | 'Discarded',
): Change[] {
  const happening = { type };
  return listed
    .filter(
      ({ item, seenAttempts }) => batch.items[item].deadAt !== null && batch.items[item].attempts === seenAttempts,
    )
    .map(({ item }) => ({ item, happening }));
}
