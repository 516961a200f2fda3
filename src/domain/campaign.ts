import { checkPositive, checkTimeZone } from './checks';
import { instantIn } from './quiet-hours';
import { Refusal } from './refusal';
import { Channel, Instant, Priority } from './vocabulary';

export const campaignStream = (campaignId: string): string => `campaign-${campaignId}`;
export const pageStream = (jobId: string, page: number): string => `page-${jobId}-${page}`;
export const pageBatchId = (jobId: string, page: number, channel: Channel): string => `${jobId}-${page}${channel[0]}`;

export interface Schedule {
  startsAt: Instant;
  /** `YYYY-MM-DDTHH:mm` on each recipient's clock. */
  localSendAt?: string;
  expiresAt?: Instant;
  fallbackTimeZone?: string;
  ratePerSecond?: number;
  maxRecipients?: number;
}

export interface Plan extends Schedule {
  templateId: string;
  templateVersion: number;
  category: string;
  channels: Channel[];
  priority: Priority;
  dedupe: boolean;
  autoPause: boolean;
  estimatedRecipients: number;
  /** The audience and the variables, which may name people or be secret. */
  sealed: string;
}

export type CampaignEvent =
  | { type: 'JobLaunched'; jobId: string; campaignId: string; fingerprint: string; plan: Plan }
  | { type: 'JobPaused'; jobId: string; reason: string }
  | { type: 'JobResumed' | 'JobCancelled'; jobId: string };

/** One page of a job's audience. Every channel queues the same pages, each at its own pace. */
export interface PageScanned {
  type: 'PageScanned';
  jobId: string;
  page: number;
  recipients: string[];
  /** The last id looked at. */
  cursor: string;
  /** Recipients in this page and those before it. */
  total: number;
  last: boolean;
}

export type Control = 'ACTIVE' | 'PAUSED' | 'CANCELLED';

export interface Job {
  id: string;
  campaignId: string;
  plan: Plan;
  control: Control;
  pauseReason: string | null;
  launchedAt: Instant;
  launchedBy: string;
  resumedAt: Instant | null;
}

/** A campaign's jobs, oldest first. */
export type Campaign = readonly { jobId: string; fingerprint: string; control: Control }[];

export const CONTROL_AFTER = { JobPaused: 'PAUSED', JobResumed: 'ACTIVE', JobCancelled: 'CANCELLED' } as const;

export function evolveCampaign(jobs: Campaign, event: CampaignEvent): Campaign {
  if (event.type === 'JobLaunched')
    return [...jobs, { jobId: event.jobId, fingerprint: event.fingerprint, control: 'ACTIVE' }];
  return jobs.map((job) => (job.jobId === event.jobId ? { ...job, control: CONTROL_AFTER[event.type] } : job));
}

/** The job that a launch repeats, if any. `settled` is whether the latest job has nothing left to do. */
export function repeatedJob(jobs: Campaign, fingerprint: string, settled: boolean): string | undefined {
  const latest = jobs[jobs.length - 1];
  if (!latest || settled || latest.control === 'CANCELLED') return undefined;
  if (latest.fingerprint === fingerprint) return latest.jobId;
  throw new Refusal('CAMPAIGN_RUNNING', `input.campaignId has an unfinished job, ${latest.jobId}, with other input.`);
}

export function control(
  jobs: Campaign,
  event: Exclude<CampaignEvent, { type: 'JobLaunched' }>,
  settled: boolean,
): CampaignEvent[] {
  const current = jobs.find(({ jobId }) => jobId === event.jobId)?.control;
  if (current === CONTROL_AFTER[event.type]) return [];
  if (current === 'CANCELLED' || settled) throw new Refusal('JOB_FINISHED', `Job ${event.jobId} has finished.`);
  return [event];
}

export type ScheduleInput = { sendAt?: Instant | null } & {
  [Field in keyof Omit<Schedule, 'startsAt'>]?: Schedule[Field] | null;
};

const FIRST_ZONE = 'UTC+14';
const LAST_ZONE = 'UTC-12';

export function checkSchedule(input: ScheduleInput, now: Instant): Schedule {
  const { sendAt, localSendAt, expiresAt, fallbackTimeZone, ratePerSecond, maxRecipients } = input;
  if (localSendAt != null) {
    if (sendAt != null) throw new Refusal('INVALID_INPUT', 'input.localSendAt cannot be combined with sendAt.');
    if (!/^\d{4}-\d\d-\d\dT\d\d:\d\d$/.test(localSendAt) || Number.isNaN(instantIn('UTC', localSendAt))) {
      throw new Refusal('INVALID_INPUT', 'input.localSendAt must be a date and time such as 2022-07-01T09:00.');
    }
    if (instantIn(LAST_ZONE, localSendAt) < now)
      throw new Refusal('INVALID_INPUT', 'input.localSendAt has passed in every zone.');
  }
  const startsAt = Math.max(now, localSendAt ? instantIn(FIRST_ZONE, localSendAt) : sendAt ?? now);
  if (expiresAt != null && expiresAt <= startsAt)
    throw new Refusal('INVALID_INPUT', 'input.expiresAt is before the job would start.');
  return {
    startsAt,
    localSendAt: localSendAt ?? undefined,
    expiresAt: expiresAt ?? undefined,
    fallbackTimeZone: fallbackTimeZone == null ? undefined : checkTimeZone(fallbackTimeZone, 'input.fallbackTimeZone'),
    ratePerSecond: ratePerSecond == null ? undefined : checkPositive(ratePerSecond, 'input.ratePerSecond'),
    maxRecipients: maxRecipients == null ? undefined : checkPositive(maxRecipients, 'input.maxRecipients'),
  };
}
