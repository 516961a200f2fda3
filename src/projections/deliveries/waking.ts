import { sql as raw } from 'kysely';
import { QUIET_HOURS } from '../../domain/batch/batch';
import { Lane, MINUTE_MS, SECOND_MS } from '../../domain/vocabulary';
import { Platform } from '../../platform/platform';
import { BatchPointer } from '../queues';

const MAX_NUDGE_GAP_MS = 15 * SECOND_MS;
/** Behind a queue that is never empty, a batch with no event for this long is taken as lost all the same. */
const LOST_MS = 5 * MINUTE_MS;

export interface Sleeper extends BatchPointer {
  seq: number;
  touched_at: number;
  nudges: number;
}

export interface WakeLimits {
  /** With an empty queue, a batch that has sat too long cannot be waiting in it. */
  queueIsEmpty: boolean;
  jobs: { except: readonly string[] } | { only: readonly string[] };
  limit: number;
}

/** The lanes in which the scheduler has anything to look at. */
export async function lanesToWake({ database, clock }: Platform, lanes: readonly Lane[]): Promise<Lane[]> {
  if (lanes.length === 0) return [];
  const probes = lanes.map(
    ({ priority, channel }, index) => raw`select ${raw.literal(index)} as lane where exists (
      select 1 from batches where priority = ${priority} and channel = ${channel} and wake_at <= ${clock.now()})`,
  );
  const { rows } = await raw<{ lane: number }>`${raw.join(probes, raw` union all `)}`.execute(database.bulk);
  return rows.map(({ lane }) => lanes[lane]);
}

export function batchesToWake({ database, clock }: Platform, lane: Lane, limits: WakeLimits): Promise<Sleeper[]> {
  const [now, { jobs }, { isIn }] = [clock.now(), limits, database.dialect];
  let query = database.bulk
    .selectFrom('batches')
    .select(['seq', 'id', 'size', 'priority', 'channel', 'touched_at', 'nudges'])
    .where('priority', '=', lane.priority)
    .where('channel', '=', lane.channel)
    .where('wake_at', '<=', now)
    .where('only' in jobs ? isIn('job_id', jobs.only) : raw`(job_id is null or not ${isIn('job_id', jobs.except)})`);
  if (!limits.queueIsEmpty) query = query.where(raw`(due_at <= ${now} or touched_at < ${now - LOST_MS})`);
  return query.orderBy('wake_at').limit(limits.limit).execute();
}

/** Puts off the next look, unless an event has been projected since. The next event replaces all this. */
export async function noteNudged({ database, clock }: Platform, sleepers: readonly Sleeper[]): Promise<void> {
  const rows = sleepers.map(({ seq, touched_at, nudges }) => ({
    seq,
    touched_at,
    wake_at: clock.now() + Math.min(2 * SECOND_MS * 2 ** nudges, MAX_NUDGE_GAP_MS),
  }));
  const given = database.dialect.rows({ seq: 'bigint', touched_at: 'bigint', wake_at: 'bigint' }, rows);
  await raw`update batches set wake_at = given.wake_at, nudges = nudges + 1 from ${given} as given
    where batches.seq = given.seq and batches.touched_at = given.touched_at and batches.wake_at is not null`.execute(
    database.bulk,
  );
}

/** For a cancelled job: whatever waits for a later time is due now. */
export async function wakeJob({ database, clock }: Platform, jobId: string): Promise<void> {
  const now = clock.now();
  await database.bulk
    .updateTable('batches')
    .set({ wake_at: now, due_at: now })
    .where('job_id', '=', jobId)
    .where('due_at', '>', now)
    .where('nudges', '=', 0)
    .execute();
}

/** For queues that did not outlive the process. */
export async function wakeWaiting({ database, clock }: Platform): Promise<void> {
  const now = clock.now();
  await database.bulk
    .updateTable('batches')
    .set({ wake_at: now, due_at: now })
    .where('waiting_since', 'is not', null)
    .execute();
}

/** Batches in which one of these recipients waits for a time that depends on their zone or quiet hours. */
export function batchesWaitingFor({ database }: Platform, recipientIds: readonly string[]): Promise<BatchPointer[]> {
  return database.urgent
    .selectFrom('deliveries')
    .innerJoin('batches', 'batches.seq', 'deliveries.batch')
    .select(['id', 'size', 'priority', 'channel'])
    .distinct()
    .where(database.dialect.isIn('recipient_id', recipientIds))
    .where('status', '=', 'DEFERRED')
    .where('reason', 'in', [QUIET_HOURS, 'SCHEDULED'])
    .execute();
}
