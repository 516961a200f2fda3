import { performance } from 'node:perf_hooks';
import { begin } from '../commands/execute';
import { batchStream, MAX_BATCH_SIZE, Queued } from '../domain/batch/events';
import { Job, pageBatchId, PageScanned, pageStream } from '../domain/campaign';
import { mayScan, windowLoad } from '../domain/job-progress';
import { laneHold } from '../domain/operations';
import { Channel, MINUTE_MS, SECOND_MS } from '../domain/vocabulary';
import { pause, untilAborted } from '../platform/clock';
import { readStream } from '../platform/journal';
import { exclusively } from '../platform/leadership';
import { isUnavailable } from '../platform/sql/errors';
import { catalog } from '../projections/catalog/projection';
import { Catalog } from '../projections/catalog/snapshot';
import { JobState, jobsOfCampaign, jobStates } from '../projections/deliveries/jobs';
import { deliveries } from '../projections/deliveries/projection';
import { campaignPayload } from '../projections/drafts';
import { JOB_QUEUE, jobMessage, readMessage } from '../projections/queues';
import { stillRebuilding } from '../projections/rebuild';
import { scanAudience } from '../projections/recipients/audience';
import { confirmReads, Service } from '../projections/service';
import { openTracker } from './tracker';

const ACTOR = 'system:iterator';
/** Of one job and channel, no more notifications than this wait in the queues, so memory and lag stay flat. */
const WINDOW = 12_000;
const CONCURRENT_SCANS = 16;
const TURN_MS = MINUTE_MS;
const IDLE_MS = 5 * SECOND_MS;
const WAIT_MS = 40;

/** A job with a rate queues a page every fifth of a second or so. */
const pageSizeOf = ({ plan }: Job): number => Math.min(MAX_BATCH_SIZE, Math.ceil((plan.ratePerSecond ?? Infinity) / 5));

async function storedPage(service: Service, jobId: string, page: number): Promise<PageScanned | undefined> {
  return (await readStream<PageScanned>(service.log, pageStream(jobId, page), { bulk: true }))[0]?.event;
}

/** The first channel to get this far scans the page, and every other adopts it. A cancelled job ends on an empty one. */
async function pageOf(
  service: Service,
  job: Job,
  page: number,
  known: PageScanned | undefined,
  since: Catalog,
): Promise<PageScanned> {
  const stored = await storedPage(service, job.id, page);
  if (stored) return stored;
  const previous = page === 0 || known?.page === page - 1 ? known : await storedPage(service, job.id, page - 1);
  const { cursor: after = '', total = 0 } = previous ?? {};
  const size =
    job.control === 'CANCELLED' ? 0 : Math.min(pageSizeOf(job), (job.plan.maxRecipients ?? Infinity) - total);
  const { ids, cursor, last } =
    size > 0
      ? await scanAudience(service, campaignPayload(service, job.plan), after, size)
      : { ids: [], cursor: after, last: true };
  const scanned: PageScanned = {
    type: 'PageScanned',
    jobId: job.id,
    page,
    recipients: ids,
    cursor,
    total: total + ids.length,
    last,
  };
  await confirmReads(service, since, true);
  const { conflict } = await begin(service, pageStream(job.id, page), [scanned], ACTOR, true);
  return conflict ? pageOf(service, job, page, known, since) : scanned;
}

function queuePage(
  service: Service,
  { id, plan }: Job,
  channel: Channel,
  page: PageScanned,
  reached: Set<string>,
): Promise<unknown> {
  const { priority, category, templateId, templateVersion, expiresAt } = plan;
  const recipients = page.recipients.filter((recipientId) => !reached.has(recipientId));
  const job = { id, page: page.page, last: page.last, duplicates: page.recipients.length - recipients.length };
  const queued: Queued = {
    type: 'Queued',
    channel,
    priority,
    category,
    templateId,
    templateVersion,
    recipients,
    expiresAt,
    job,
  };
  return begin(service, batchStream(pageBatchId(id, page.page, channel)), [queued], ACTOR, true);
}

/** The earlier jobs whose recipients this one skips; nothing while a cancelled one has yet to say whom it reached. */
async function jobsToHeed(service: Service, job: Job): Promise<JobState[] | undefined> {
  if (!job.plan.dedupe) return [];
  const earlierOf = (jobs: JobState[]): JobState[] =>
    jobs.slice(jobs.findIndex((state) => state.job.id === job.id) + 1);
  if (earlierOf(await jobsOfCampaign(service, job.campaignId)).length === 0) return [];
  await service.caughtUp(deliveries);
  const earlier = earlierOf(await jobsOfCampaign(service, job.campaignId));
  return earlier.some((state) => state.job.control === 'CANCELLED' && state.settledAt === null) ? undefined : earlier;
}

/** The replica has everything from before the launch once it has the launch, unless it is replaying a rebuild. */
async function replicaHas({ database }: Service, jobId: string): Promise<boolean> {
  if ((await stillRebuilding(database.replica)).length > 0) return false;
  return (await database.replica.selectFrom('jobs').select('id').where('id', '=', jobId).execute()).length > 0;
}

async function isPageDue({ coordination }: Service, job: Job, channel: Channel): Promise<boolean> {
  if (job.plan.ratePerSecond === undefined) return true;
  const ratePerSecond = job.plan.ratePerSecond / pageSizeOf(job);
  const { granted } = await coordination.takeTokens({
    bucket: `pages:${job.id}:${channel}`,
    ratePerSecond,
    burst: 1.5,
    wanted: 1,
    reserve: 0,
  });
  return granted > 0;
}

/** Queues pages while there is room. The scheduler gives the job its next turn. */
async function takeTurn(service: Service, jobId: string, channel: Channel, signal: AbortSignal): Promise<void> {
  await service.caughtUp(catalog);
  const since = await service.catalog(true);
  const startedAt = performance.now();
  let [next, busyAt] = [0, startedAt];
  let page: PageScanned | undefined;
  let reachedAmong: Awaited<ReturnType<typeof openTracker>> | undefined;

  while (!signal.aborted && performance.now() - startedAt < TURN_MS && performance.now() - busyAt < IDLE_MS) {
    const [[state], snapshot] = await Promise.all([
      jobStates(service, [jobId], service.database.bulk),
      service.catalog(true),
    ]);
    const scan = state?.progress.channels[channel];
    if (!scan || snapshot.rebuilding) return;
    const { job } = state;
    if (
      !mayScan(job, scan, snapshot.holds.has(laneHold({ priority: job.plan.priority, channel })), service.clock.now())
    )
      return;
    if (!reachedAmong) {
      const earlier = await jobsToHeed(service, job);
      if (!earlier || !(await replicaHas(service, jobId))) return;
      reachedAmong = await openTracker(service, jobId, earlier, channel);
    }

    next = Math.max(next, scan.pages);
    const size = pageSizeOf(job);
    const load = windowLoad(scan.tally) + (next - scan.pages) * size;
    const window = Math.min(WINDOW, size * 25);
    if (job.control !== 'CANCELLED' && (load + size > window || !(await isPageDue(service, job, channel)))) {
      await pause(WAIT_MS, signal);
      continue;
    }
    page = await pageOf(service, job, next, page, since);
    const reached = await reachedAmong(page.recipients);
    await confirmReads(service, since, true);
    await queuePage(service, job, channel, page, reached);
    if (page.last) return;
    [next, busyAt] = [next + 1, performance.now()];
  }
}

export async function runIterator(service: Service, signal: AbortSignal): Promise<void> {
  async function handle(message: unknown): Promise<void> {
    const { jobId, channel } = readMessage(jobMessage, message);
    await exclusively(service, `scan:${jobId}:${channel}`, signal, (turn) =>
      takeTurn(service, jobId, channel, turn),
    ).catch((err) =>
      service.logger[isUnavailable(err) ? 'warn' : 'error']({ err, jobId, channel }, 'A scan stopped and will resume'),
    );
  }
  const consumer = service.broker.consume(JOB_QUEUE, { prefetch: CONCURRENT_SCANS, handle });
  await untilAborted(signal);
  await consumer.stop();
}
