import { Batch, Item, QUIET_HOURS } from './batch/batch';
import { Happening } from './batch/events';
import { PROVIDER_UNAVAILABLE } from './batch/standing';
import { Job } from './campaign';
import { Category } from './category';
import { blockedBy, Consent } from './consent';
import { DEFAULT_QUIET_HOURS, instantIn, nextLocalTime, quietUntil } from './quiet-hours';
import { Instant, MINUTE_MS, SECOND_MS } from './vocabulary';

const DAILY_DIGEST_TIME = '09:00';
/** Batches leave quiet hours over this long, so that a morning does not start with one spike. */
const RELEASE_SPREAD_MS = 2 * MINUTE_MS;

/** Everything that a decision rests on, freshly read. */
export interface Circumstances {
  now: Instant;
  batch: Batch;
  item: Item;
  category: Category;
  job?: Job;
  lanePaused: boolean;
  /** Of a digest: it holds a message of a paused job. */
  memberPaused: boolean;
  consent: Consent;
  timeZone?: string;
  /** The operator's, for recipients with no zone. */
  fallbackTimeZone?: string;
  erasedAt: Instant | null;
  /** Addresses or devices that could still be tried, and those that a suppression rules out. */
  addresses: { usable: number; suppressed: number };
  /** From 0 to 1, fixed for a batch. */
  spread: number;
}

function zoneOf({ timeZone, job, fallbackTimeZone }: Circumstances): string | undefined {
  return timeZone ?? job?.plan.fallbackTimeZone ?? fallbackTimeZone;
}

function scheduledAt(circumstances: Circumstances): Instant {
  const { batch, job } = circumstances;
  const local = job?.plan.localSendAt;
  return Math.max(batch.queuedAt, local ? instantIn(zoneOf(circumstances) ?? 'UTC', local) : batch.queued.sendAt ?? 0);
}

/** A caller's deadline is absolute. A category's max age leaves out quiet hours, and restarts on a replay or resume. */
export function expiryOf(circumstances: Circumstances): Instant {
  const { now, batch, item, category, job } = circumstances;
  if (batch.queued.expiresAt !== undefined) return batch.queued.expiresAt;
  const resumedAt = job?.control === 'PAUSED' ? now : job?.resumedAt ?? 0;
  const since = Math.max(scheduledAt(circumstances), item.replayedAt ?? 0, resumedAt);
  return since + category.maxAgeSeconds * SECOND_MS + item.quietMs;
}

function quietHoursEnd(circumstances: Circumstances, now: Instant): Instant | undefined {
  const { category, consent } = circumstances;
  if (category.quietHours === 'NONE') return undefined;
  const window = consent.quietHours ?? (category.quietHours === 'ALWAYS' ? DEFAULT_QUIET_HOURS : undefined);
  const zone = window && zoneOf(circumstances);
  return window && zone ? quietUntil(window, zone, now) : undefined;
}

function withdrawal(batch: Batch, job: Job | undefined, erasedAt: Instant | null): Happening | undefined {
  if (job?.control === 'CANCELLED') return { type: 'Cancelled', reason: 'JOB_CANCELLED' };
  return erasedAt !== null && erasedAt >= batch.queuedAt ? { type: 'Skipped', reason: 'RECIPIENT_ERASED' } : undefined;
}

/** Why a notification may not go out now, or nothing if it may. The frequency cap comes last, in `overCap`. */
export function gate(circumstances: Circumstances): Happening | undefined {
  const { now, batch, item, category, job, consent, addresses, erasedAt } = circumstances;
  const { channel, test, digest, expiresAt = Infinity } = batch.queued;

  const withdrawn = withdrawal(batch, job, erasedAt);
  if (withdrawn) return withdrawn;
  if (now >= expiryOf(circumstances)) {
    const wantedProvider = item.attempts > 0 || item.reason === PROVIDER_UNAVAILABLE;
    return { type: 'Expired', reason: wantedProvider ? PROVIDER_UNAVAILABLE : 'MAX_AGE' };
  }
  if (job?.control === 'PAUSED' || circumstances.memberPaused)
    return { type: 'Deferred', reason: 'JOB_PAUSED', dueAt: null };
  if (circumstances.lanePaused) return { type: 'Deferred', reason: 'LANE_PAUSED', dueAt: null };
  const startAt = scheduledAt(circumstances);
  if (startAt > now && startAt > batch.queuedAt) {
    return { type: 'Deferred', reason: 'SCHEDULED', dueAt: Math.min(startAt, expiresAt) };
  }

  if (addresses.usable === 0)
    return { type: 'Skipped', reason: addresses.suppressed > 0 ? 'SUPPRESSED' : 'NO_ADDRESS' };
  if (test) return undefined;
  const refusal = blockedBy(consent, category, channel);
  if (refusal) return { type: 'Skipped', reason: refusal };

  if (!digest && mayJoinDigest(circumstances) && consent.dailyDigests.includes(category.id)) {
    const dueAt = nextLocalTime(DAILY_DIGEST_TIME, zoneOf(circumstances) ?? 'UTC', now);
    return { type: 'Digested', reason: 'DAILY_DIGEST', dueAt };
  }
  const quietEnd = quietHoursEnd(circumstances, now);
  if (quietEnd === undefined) return undefined;
  const spreadTo = quietEnd + Math.floor(circumstances.spread * RELEASE_SPREAD_MS);
  // Quiet hours that last nearly all day leave no room to spread over.
  const releaseAt = quietHoursEnd(circumstances, spreadTo + MINUTE_MS) === undefined ? spreadTo : quietEnd;
  return { type: 'Deferred', reason: QUIET_HOURS, dueAt: Math.min(releaseAt, expiresAt) };
}

/** A digest goes to the profile's address, and must not carry something that may have arrived by itself. */
function mayJoinDigest({ batch, item }: Circumstances): boolean {
  return batch.queued.toHash === undefined && batch.queued.priority !== 'CRITICAL' && item.attempts === 0;
}

/** Why a notification that waits for a digest may no longer go in one. A category's max age does not apply to it. */
export function lapseOfMember(
  batch: Batch,
  job: Job | undefined,
  erasedAt: Instant | null,
  now: Instant,
): Happening | undefined {
  return (
    withdrawal(batch, job, erasedAt) ??
    (now >= (batch.queued.expiresAt ?? Infinity) ? { type: 'Expired', reason: 'MAX_AGE' } : undefined)
  );
}

export function isCapped({ batch, category }: Circumstances): boolean {
  return category.capLimit !== null && !batch.queued.digest && !batch.queued.test;
}

/** For a notification that the cap has no room for until `roomAt`. */
export function overCap(circumstances: Circumstances, roomAt: Instant): Happening {
  const reason = 'FREQUENCY_CAP';
  const action = circumstances.category.overCap;
  if (action === 'SKIP') return { type: 'Skipped', reason };
  if (action === 'DIGEST' && mayJoinDigest(circumstances)) return { type: 'Digested', reason, dueAt: roomAt };
  return { type: 'Deferred', reason, dueAt: Math.min(roomAt, expiryOf(circumstances)) };
}
