import { RawBuilder, sql as raw } from 'kysely';
import { Job } from '../../domain/campaign';
import { countsOf, JobCounts, JobProgress, JobStatus, jobStatus, startingProgress } from '../../domain/job-progress';
import { Channel, Instant, Priority } from '../../domain/vocabulary';
import { Platform } from '../../platform/platform';
import { Sql } from '../../platform/sql/database';
import { jobOfRow } from '../catalog/queries';
import { connection, Connection, Paging, readCursor, textCursor } from '../paging';

export interface JobState {
  job: Job;
  progress: JobProgress;
  /** Null while anything is left to scan or send. */
  settledAt: Instant | null;
  position: string;
}

export interface JobView extends JobCounts {
  id: string;
  campaignId: string;
  status: JobStatus;
  estimatedRecipients: number;
  templateId: string;
  templateVersion: number;
  channels: Channel[];
  priority: Priority;
  launchedAt: Instant;
  launchedBy: string;
  startsAt: Instant;
  finishedAt: Instant | null;
  pauseReason: string | null;
}

async function selectJobs(sql: Sql, where: RawBuilder, limit = 100_000): Promise<JobState[]> {
  const rows = await sql
    .selectFrom('jobs')
    .leftJoin('job_progress', 'job_progress.job_id', 'jobs.id')
    .selectAll()
    .where(where)
    .orderBy('position', 'desc')
    .limit(limit)
    .execute();
  return rows.map((row) => {
    const job = jobOfRow(row);
    const progress = row.progress === null ? startingProgress(job.plan.channels) : JSON.parse(row.progress);
    return { job, progress, settledAt: row.settled_at, position: row.position };
  });
}

export function jobStates(
  { database }: Platform,
  ids: readonly string[],
  sql: Sql = database.urgent,
): Promise<JobState[]> {
  return selectJobs(sql, database.dialect.isIn('jobs.id', ids));
}

export function unsettledJobs({ database }: Platform): Promise<JobState[]> {
  return selectJobs(database.bulk, raw`job_id is not null and settled_at is null`);
}

export function jobsSettledBefore({ database }: Platform, before: Instant): Promise<JobState[]> {
  return selectJobs(database.bulk, raw`settled_at < ${before}`);
}

/** Newest first. */
export function jobsOfCampaign({ database }: Platform, campaignId: string): Promise<JobState[]> {
  return selectJobs(database.bulk, raw`campaign_id = ${campaignId}`);
}

export function viewOfJob({ job, progress, settledAt }: JobState, now: Instant): JobView {
  const { id, campaignId, launchedAt, launchedBy, pauseReason } = job;
  const { estimatedRecipients, templateId, templateVersion, channels, priority, startsAt } = job.plan;
  return {
    ...{ id, campaignId, launchedAt, launchedBy, pauseReason },
    ...{ estimatedRecipients, templateId, templateVersion, channels, priority, startsAt },
    ...countsOf(progress),
    status: jobStatus(job, progress, now),
    finishedAt: settledAt,
  };
}

export async function findJobs(platform: Platform, ids: readonly string[]): Promise<JobView[]> {
  return (await jobStates(platform, ids)).map((state) => viewOfJob(state, platform.clock.now()));
}

export async function listJobs(
  platform: Platform,
  campaignId: string | null | undefined,
  paging: Paging,
): Promise<Connection<JobView>> {
  const before = readCursor(paging, textCursor);
  const where = raw`${campaignId == null ? raw`true` : raw`campaign_id = ${campaignId}`}
    and ${before === undefined ? raw`true` : raw`position < ${before}`}`;
  const states = await selectJobs(platform.database.urgent, where, paging.first + 1);
  return connection(
    states,
    paging,
    ({ position }) => position,
    (state) => viewOfJob(state, platform.clock.now()),
  );
}

/** Which of these recipients one of the jobs has reached on the channel, may have reached, or is about to. */
export async function reachedBy(
  { database }: Platform,
  jobIds: readonly string[],
  channel: Channel,
  recipientIds: readonly string[],
): Promise<Set<string>> {
  if (jobIds.length === 0 || recipientIds.length === 0) return new Set();
  const rows = await database.bulk
    .selectFrom('deliveries')
    .select([
      'recipient_id',
      raw<string>`(select job_id from batches where seq = batch and channel = ${channel})`.as('job_id'),
    ])
    .where(database.dialect.isIn('recipient_id', recipientIds))
    .where(raw`(uncertain = 1 or status not in ('FAILED', 'SKIPPED', 'EXPIRED', 'CANCELLED'))`)
    .execute();
  const jobs = new Set(jobIds);
  return new Set(rows.filter(({ job_id }) => jobs.has(job_id)).map(({ recipient_id }) => recipient_id));
}

/** Everyone whom a job queued on a channel, a few thousand at a time. */
export async function* queuedBy({ database }: Platform, jobId: string, channel: Channel): AsyncIterable<string[]> {
  const batches = database.bulk
    .selectFrom('batches')
    .select('seq')
    .where('job_id', '=', jobId)
    .where('channel', '=', channel);
  const seqs = (await batches.execute()).map(({ seq }) => seq);
  for (let start = 0; start < seqs.length; start += 10) {
    const some = database.dialect.isIn('batch', seqs.slice(start, start + 10));
    yield (await database.bulk.selectFrom('deliveries').select('recipient_id').where(some).execute()).map(
      ({ recipient_id }) => recipient_id,
    );
  }
}
