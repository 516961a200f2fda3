import { Instant, NotificationStatus } from '../vocabulary';
import { Happening, Queued } from './events';

export const OUTCOME_UNKNOWN = 'OUTCOME_UNKNOWN';
export const PROVIDER_UNAVAILABLE = 'PROVIDER_UNAVAILABLE';

/** Where one notification stands, receipts aside. */
export interface Standing {
  outcome: NotificationStatus;
  reason: string | null;
  provider: string | null;
  attempts: number;
  /** When a deferral ends; or, while it is `QUEUED`, the lease of the attempt in flight. */
  dueAt: Instant | null;
  /** An attempt got no clear answer, so it may have arrived. */
  uncertain: boolean;
  /** Since when it has been a dead letter. */
  deadAt: Instant | null;
}

export function initialStanding(queued: Queued, at: Instant): Standing {
  const dueAt = queued.sendAt !== undefined && queued.sendAt > at ? queued.sendAt : null;
  return {
    outcome: dueAt === null ? 'QUEUED' : 'DEFERRED',
    reason: dueAt === null ? null : 'SCHEDULED',
    provider: null,
    attempts: 0,
    dueAt,
    uncertain: false,
    deadAt: null,
  };
}

const OUTCOMES: Record<Exclude<Happening['type'], 'Discarded'>, NotificationStatus> = {
  Attempted: 'QUEUED',
  AttemptFailed: 'QUEUED',
  DevicesAnswered: 'QUEUED',
  Replayed: 'QUEUED',
  Deferred: 'DEFERRED',
  Digested: 'DIGESTED',
  Sent: 'SENT',
  Failed: 'FAILED',
  Skipped: 'SKIPPED',
  Expired: 'EXPIRED',
  Cancelled: 'CANCELLED',
};

/** Changes `standing` in place: a campaign passes through here tens of thousands of times a second. */
export function advance(standing: Standing, happening: Happening, at: Instant): void {
  standing.deadAt = null;
  if (happening.type === 'Discarded') return;
  const reason = 'reason' in happening ? happening.reason : null;
  standing.outcome = OUTCOMES[happening.type];
  standing.reason = standing.outcome === 'QUEUED' ? null : reason;
  standing.dueAt = 'dueAt' in happening ? happening.dueAt : null;
  if ('provider' in happening) standing.provider = happening.provider;
  if (reason === OUTCOME_UNKNOWN || 'uncertain' in happening) standing.uncertain = true;
  if (happening.type === 'Attempted') {
    standing.attempts += 1;
    standing.dueAt = happening.leaseUntil;
  }
  if (happening.type === 'Failed' || (happening.type === 'Expired' && reason === PROVIDER_UNAVAILABLE))
    standing.deadAt = at;
}

export function isWaiting({ outcome }: Standing): boolean {
  return outcome === 'QUEUED' || outcome === 'DEFERRED';
}

export function isInFlight({ outcome, dueAt }: Standing): boolean {
  return outcome === 'QUEUED' && dueAt !== null;
}

export type ReceiptStatus = 'DELIVERED' | 'BOUNCED';

/** A bounce can follow a delivery and outranks it, so neither order nor repeats matter. */
export function mergeReceipts(known: ReceiptStatus | null, received: ReceiptStatus): ReceiptStatus {
  return known === 'BOUNCED' ? known : received;
}

/** A receipt proves that the message went out, whatever dispatch concluded. */
export function statusOf(
  standing: Standing,
  receipt: ReceiptStatus | null,
): { status: NotificationStatus; reason: string | null; deadAt: Instant | null } {
  if (receipt === null || isWaiting(standing))
    return { status: standing.outcome, reason: standing.reason, deadAt: standing.deadAt };
  return { status: receipt, reason: null, deadAt: null };
}
