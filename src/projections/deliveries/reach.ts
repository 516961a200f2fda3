import { sql as raw } from 'kysely';
import { Job } from '../../domain/campaign';
import { Channel } from '../../domain/vocabulary';
import { chunks } from '../../platform/collections';
import { Platform } from '../../platform/platform';

const STEP = 5000;

const mayHaveArrived = raw<boolean>`(uncertain = 1 or status not in ('FAILED', 'SKIPPED', 'EXPIRED', 'CANCELLED'))`;

/** Holds for a digest's member until the digest has been handed to a provider. */
const waitsInDigest = raw<number>`case when status = 'DIGESTED' and not exists (
  select 1 from digest_members join batches as digest on digest.id = digest_members.digest_id
  where notification_id = (select id from batches where seq = deliveries.batch) || '_' || deliveries.item
    and exists (select 1 from deliveries as sent where sent.batch = digest.seq and sent.attempts > 0)) then 1 else 0 end`;

/** Which of these recipients one of the jobs has reached on the channel, may have reached, or is about to. */
export async function reachedBy(
  { database }: Platform,
  jobs: readonly Job[],
  channel: Channel,
  recipientIds: readonly string[],
): Promise<Set<string>> {
  if (jobs.length === 0 || recipientIds.length === 0) return new Set();
  const { bulk, dialect } = database;
  const controls = new Map(jobs.map(({ id, control }) => [id, control]));
  const jobId = raw<string>`(select job_id from batches where seq = batch and channel = ${channel})`;
  const rows = await bulk
    .selectFrom('deliveries')
    .select(['recipient_id', jobId.as('job_id'), waitsInDigest.as('waits')])
    .where(dialect.isIn('recipient_id', recipientIds))
    .where(mayHaveArrived)
    .execute();
  // Read second, since retention moves recipients from there to here.
  const retired = await bulk
    .selectFrom('retired_reach')
    .select('recipient_id')
    .where(dialect.isIn('job_id', [...controls.keys()]))
    .where('channel', '=', channel)
    .where(dialect.isIn('recipient_id', recipientIds))
    .execute();
  const reached = rows.filter(
    ({ job_id, waits }) => controls.has(job_id) && !(waits && controls.get(job_id) === 'CANCELLED'),
  );
  return new Set([...reached, ...retired].map(({ recipient_id }) => recipient_id));
}

/** Whom one batch reached or may have reached. */
export async function reachOf({ database }: Platform, batchId: string): Promise<string[]> {
  const batch = database.bulk.selectFrom('batches').select('seq').where('id', '=', batchId);
  const rows = await database.bulk
    .selectFrom('deliveries')
    .select('recipient_id')
    .where('batch', '=', batch)
    .where(mayHaveArrived)
    .execute();
  return rows.map(({ recipient_id }) => recipient_id);
}

/** At least everyone whom a job has reached on a channel or could yet, a few thousand at a time. */
export async function* queuedBy(
  { database: { bulk, dialect } }: Platform,
  jobId: string,
  channel: Channel,
): AsyncIterable<string[]> {
  const idsOf = (rows: { recipient_id: string }[]): string[] => rows.map(({ recipient_id }) => recipient_id);
  const batches = await bulk
    .selectFrom('batches')
    .select('seq')
    .where('job_id', '=', jobId)
    .where('channel', '=', channel)
    .execute();
  for (const some of chunks(batches, 10)) {
    yield idsOf(
      await bulk
        .selectFrom('deliveries')
        .select('recipient_id')
        .where(
          dialect.isIn(
            'batch',
            some.map(({ seq }) => seq),
          ),
        )
        .execute(),
    );
  }
  const retired = bulk
    .selectFrom('retired_reach')
    .select('recipient_id')
    .where('job_id', '=', jobId)
    .where('channel', '=', channel);
  for (let after: string | undefined = ''; after !== undefined; ) {
    const ids = idsOf(await retired.where('recipient_id', '>', after).orderBy('recipient_id').limit(STEP).execute());
    yield ids;
    after = ids[STEP - 1];
  }
}
