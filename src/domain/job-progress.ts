import { OUTCOME_UNKNOWN, PROVIDER_UNAVAILABLE } from './batch/standing';
import { Job } from './campaign';
import { Channel, Instant, NotificationStatus } from './vocabulary';

export const JOB_STATUSES = ['SCHEDULED', 'QUEUED', 'RUNNING', 'PAUSED', 'COMPLETED', 'CANCELLED', 'FAILED'] as const;
export type JobStatus = typeof JOB_STATUSES[number];

/** Notifications by `STATUS` or `STATUS:REASON`. */
export type Tally = Record<string, number>;

export interface ChannelProgress {
  /** How many pages are queued. */
  pages: number;
  done: boolean;
  duplicates: number;
  tally: Tally;
}

export interface JobProgress {
  scanned: number;
  channels: Partial<Record<Channel, ChannelProgress>>;
  /** Its batches have been removed, and only these totals are left. */
  retired?: true;
}

export function startingProgress(channels: readonly Channel[]): JobProgress {
  const entries = channels.map((channel) => [channel, { pages: 0, done: false, duplicates: 0, tally: {} }]);
  return { scanned: 0, channels: Object.fromEntries(entries) };
}

export function tallyKey(status: NotificationStatus, reason: string | null): string {
  return reason === null ? status : `${status}:${reason}`;
}

export function addTo(tally: Tally, key: string, count: number): void {
  tally[key] = (tally[key] ?? 0) + count;
  if (tally[key] === 0) delete tally[key];
}

function countOf(tally: Tally, ...statuses: NotificationStatus[]): number {
  let total = 0;
  for (const key in tally) if (statuses.some((status) => key.split(':')[0] === status)) total += tally[key];
  return total;
}

function wholeTally({ channels }: JobProgress): Tally {
  const whole: Tally = {};
  for (const { tally } of Object.values(channels)) for (const key in tally) addTo(whole, key, tally[key]);
  return whole;
}

export function isSettled({ channels }: JobProgress): boolean {
  return Object.values(channels).every(({ done, tally }) => done && countOf(tally, 'QUEUED', 'DEFERRED') === 0);
}

/** A cancelled job is scanned to its end, which comes at once, so that its counts add up. */
export function mayScan(job: Job, { done }: ChannelProgress, lanePaused: boolean, now: Instant): boolean {
  if (done) return false;
  return job.control === 'CANCELLED' || (job.control === 'ACTIVE' && !lanePaused && job.plan.startsAt <= now);
}

/**
 * How much of a channel's window its notifications fill. Those that wait for a time leave it. Those that wait for a
 * provider count a tenth, so that an outage of one platform does not hold up the rest, and one of all soon stops the scan.
 */
export function windowLoad(tally: Tally): number {
  const deferred = (reason: string): number => tally[tallyKey('DEFERRED', reason)] ?? 0;
  const held = deferred('JOB_RATE') + deferred('JOB_PAUSED') + deferred('LANE_PAUSED');
  return countOf(tally, 'QUEUED') + held + deferred(PROVIDER_UNAVAILABLE) / 10;
}

export interface JobCounts {
  scanned: number;
  enqueued: number;
  skippedDuplicate: number;
  queued: number;
  deferred: number;
  sent: number;
  failed: number;
  skipped: number;
  digested: number;
  expired: number;
  cancelled: number;
  delivered: number;
  bounced: number;
  reasons: { status: NotificationStatus; reason: string; count: number }[];
}

export function countsOf(progress: JobProgress): JobCounts {
  const tally = wholeTally(progress);
  const reasons = Object.entries(tally).flatMap(([key, count]) => {
    const [status, reason] = key.split(':');
    return reason ? [{ status: status as NotificationStatus, reason, count }] : [];
  });
  return {
    scanned: progress.scanned,
    enqueued: Object.values(tally).reduce((sum, count) => sum + count, 0),
    skippedDuplicate: Object.values(progress.channels).reduce((sum, { duplicates }) => sum + duplicates, 0),
    queued: countOf(tally, 'QUEUED'),
    deferred: countOf(tally, 'DEFERRED'),
    sent: countOf(tally, 'SENT', 'DELIVERED', 'BOUNCED'),
    failed: countOf(tally, 'FAILED'),
    skipped: countOf(tally, 'SKIPPED'),
    digested: countOf(tally, 'DIGESTED'),
    expired: countOf(tally, 'EXPIRED'),
    cancelled: countOf(tally, 'CANCELLED'),
    delivered: countOf(tally, 'DELIVERED'),
    bounced: countOf(tally, 'BOUNCED'),
    reasons: reasons.sort((a, b) => b.count - a.count || a.reason.localeCompare(b.reason)),
  };
}

export function jobStatus(job: Job, progress: JobProgress, now: Instant): JobStatus {
  if (job.control === 'CANCELLED') return 'CANCELLED';
  if (isSettled(progress)) return 'COMPLETED';
  if (job.control === 'PAUSED') return 'PAUSED';
  if (job.plan.startsAt > Math.max(now, job.launchedAt)) return 'SCHEDULED';
  return Object.values(progress.channels).some(({ pages }) => pages > 0) ? 'RUNNING' : 'QUEUED';
}

export interface Outcomes {
  sent: number;
  failed: number;
  bounced: number;
}

export const NO_OUTCOMES: Outcomes = { sent: 0, failed: 0, bounced: 0 };

/** A crash leaves unknown outcomes, which say nothing against the campaign. */
export function outcomesOf(progress: JobProgress): Outcomes {
  const { sent, failed, bounced } = countsOf(progress);
  return { sent, bounced, failed: failed - (wholeTally(progress)[tallyKey('FAILED', OUTCOME_UNKNOWN)] ?? 0) };
}

const SPIKE_SAMPLE = 500;
const FAILURE_SPIKE = 0.5;
const BOUNCE_SPIKE = 0.1;

/** Judges what happened since `before`: a reason to pause, `HEALTHY`, or nothing while the sample is too small. */
export function judgeOutcomes(
  before: Outcomes,
  now: Outcomes,
): 'FAILURE_SPIKE' | 'BOUNCE_SPIKE' | 'HEALTHY' | undefined {
  const failed = now.failed - before.failed;
  const sample = now.sent - before.sent + failed;
  if (sample < SPIKE_SAMPLE) return undefined;
  if (failed >= sample * FAILURE_SPIKE) return 'FAILURE_SPIKE';
  // Bounces arrive late, so they are set against everything sent so far.
  return now.bounced > before.bounced && now.bounced >= now.sent * BOUNCE_SPIKE ? 'BOUNCE_SPIKE' : 'HEALTHY';
}
