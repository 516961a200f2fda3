import { performance } from 'node:perf_hooks';
import { pauseJob } from '../commands/campaigns';
import { MAX_BATCH_SIZE } from '../domain/batch/events';
import { Control } from '../domain/campaign';
import { judgeOutcomes, mayScan, NO_OUTCOMES, Outcomes, outcomesOf } from '../domain/job-progress';
import { laneHold } from '../domain/operations';
import { refusalOf } from '../domain/refusal';
import { Lane, laneName, LANES } from '../domain/vocabulary';
import { pause } from '../platform/clock';
import { lead } from '../platform/leadership';
import { isUnavailable } from '../platform/sql/errors';
import { Catalog } from '../projections/catalog/snapshot';
import { JobState, unsettledJobs } from '../projections/deliveries/jobs';
import { deliveries } from '../projections/deliveries/projection';
import { batchesToWake, lanesToWake, noteNudged, wakeJob, WakeLimits } from '../projections/deliveries/waking';
import { JOB_QUEUE, queueBatches } from '../projections/queues';
import { Service } from '../projections/service';
import { queueDueDigests } from './digests';

const IDLE_TICK_MS = 1000;
const BUSY_TICK_MS = 200;
/** A lane has room while fewer queue messages than this wait in it. */
const LANE_ROOM = 24;
const MAX_BATCHES_PER_TICK = 4000;

/** Queues batches that are due, and those that have sat too long, which the claim makes safe. */
async function wakeLane(service: Service, lane: Lane, jobs: WakeLimits['jobs']): Promise<boolean> {
  const depth = await service.broker.depth(laneName(lane));
  let room = (LANE_ROOM - depth) * MAX_BATCH_SIZE;
  if (room <= 0) return false;
  const found = await batchesToWake(service, lane, {
    queueIsEmpty: depth === 0,
    jobs,
    limit: MAX_BATCHES_PER_TICK,
  });
  const batches = found.filter(({ size }) => (room -= size) >= 0);
  if (batches.length === 0) return false;
  await noteNudged(service, batches);
  await queueBatches(service.broker, batches);
  return true;
}

/** What is paused is left alone, except that a cancelled job is settled even in a paused lane. */
async function wakeLanes(service: Service, { holds }: Catalog, jobs: JobState[]): Promise<boolean> {
  const idsOf = (control: Control): string[] =>
    jobs.filter(({ job }) => job.control === control).map(({ job }) => job.id);
  const [paused, cancelled] = [idsOf('PAUSED'), idsOf('CANCELLED')];
  const isHeld = (lane: Lane): boolean => holds.has(laneHold(lane));
  const lanes = await lanesToWake(
    service,
    LANES.filter((lane) => !isHeld(lane) || cancelled.length > 0),
  );
  if (lanes.length === 0) return false;
  await service.caughtUp(deliveries);
  const waking = lanes.map((lane) => wakeLane(service, lane, isHeld(lane) ? { only: cancelled } : { except: paused }));
  return (await Promise.all(waking)).includes(true);
}

/** An iterator that is already scanning a job lets the reminder go. */
async function remindIterators({ broker, clock }: Service, { holds }: Catalog, jobs: JobState[]): Promise<void> {
  const scans = jobs.flatMap(({ job, progress }) =>
    job.plan.channels.flatMap((channel) => {
      const [scan, lanePaused] = [
        progress.channels[channel],
        holds.has(laneHold({ priority: job.plan.priority, channel })),
      ];
      return scan && mayScan(job, scan, lanePaused, clock.now()) ? [{ jobId: job.id, channel }] : [];
    }),
  );
  if (scans.length > 0 && (await broker.depth(JOB_QUEUE)) === 0)
    await Promise.all(scans.map((scan) => broker.publish(JOB_QUEUE, scan)));
}

/** Judges each job's outcomes since it was last judged, and gives the counts to judge from next time. */
async function pauseOnSpikes(
  service: Service,
  jobs: JobState[],
  judged: Map<string, Outcomes>,
): Promise<Map<string, Outcomes>> {
  const next = new Map<string, Outcomes>();
  for (const { job, progress } of jobs.filter((state) => state.job.plan.autoPause && state.job.control === 'ACTIVE')) {
    const now = outcomesOf(progress);
    // Whoever resumed a job has seen what came before.
    const before = judged.get(job.id) ?? (job.resumedAt === null ? NO_OUTCOMES : now);
    const verdict = judgeOutcomes(before, now);
    next.set(job.id, verdict === undefined ? before : now);
    if (verdict === undefined || verdict === 'HEALTHY') continue;
    service.logger.warn({ jobId: job.id, reason: verdict }, 'Pausing a job');
    await pauseJob(service, job.id, { actor: 'system:scheduler' }, verdict).catch(refusalOf);
  }
  return next;
}

/** Everything that waits is a due time in the read model. This turns those that have come into queue messages. */
export function runScheduler(service: Service, signal: AbortSignal): Promise<void> {
  return lead(service, 'scheduler', signal, async (term) => {
    let judged = new Map<string, Outcomes>();
    let jobsTendedAt = -Infinity;

    async function tick(): Promise<boolean> {
      const [catalog, jobs] = await Promise.all([service.catalog(true), unsettledJobs(service)]);
      if (catalog.rebuilding) return false;
      if (performance.now() - jobsTendedAt >= IDLE_TICK_MS) {
        jobsTendedAt = performance.now();
        judged = await pauseOnSpikes(service, jobs, judged);
        for (const { job } of jobs) if (job.control === 'CANCELLED') await wakeJob(service, job.id);
        await remindIterators(service, catalog, jobs);
      }
      return (await Promise.all([wakeLanes(service, catalog, jobs), queueDueDigests(service, catalog)])).includes(true);
    }

    while (!term.aborted) {
      const busy = await tick().catch((err) =>
        service.logger[isUnavailable(err) ? 'warn' : 'error']({ err }, 'The scheduler missed a tick'),
      );
      await pause(busy ? BUSY_TICK_MS : IDLE_TICK_MS, term);
    }
  });
}
