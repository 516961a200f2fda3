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

function viewOfJob({ job, progress, settledAt }: JobState, now: Instant): JobView {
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
