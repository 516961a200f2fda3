import { sql as raw } from 'kysely';
import { notificationId } from '../../domain/batch/events';
import { Retired } from '../../domain/operations';
import { CHANNELS, Instant } from '../../domain/vocabulary';
import { Platform } from '../../platform/platform';
import { Dialect, Sql } from '../../platform/sql/database';
import { bulkWriter } from '../../platform/sql/writes';
import { loadCounts } from './counts';
import { Ledger } from './ledger';

const reachRows = bulkWriter('retired_reach', ['job_id', 'channel', 'recipient_id'], {
  job_id: 'text',
  channel: 'text',
  recipient_id: 'text',
});

export async function applyRetired(
  sql: Sql,
  dialect: Dialect,
  ledger: Ledger,
  { batchIds, job }: Retired,
): Promise<void> {
  const entries = [...(await ledger.load(sql, new Map(batchIds.map((id) => [id, 'ALL'])))).values()];
  const totals = await loadCounts(sql, dialect, []);
  for (const { row, items } of entries) {
    ledger.forget(row.id);
    for (const delivery of items) totals.count(row, delivery, -1);
  }
  await totals.save(sql);
  if (job) {
    const kept = await loadCounts(sql, dialect, []);
    kept.jobs.set(job.id, { ...job.progress, changedAt: job.settledAt });
    await kept.save(sql);
    const reach = CHANNELS.flatMap((channel) =>
      (job.reached[channel] ?? []).map((recipient_id) => ({ job_id: job.id, channel, recipient_id })),
    );
    await reachRows.insertMissing(sql, dialect, reach);
  }

  const seqs = entries.map(({ row }) => row.seq);
  const ids = entries.flatMap(({ row, items }) => items.map((_, item) => notificationId(row.id, item)));
  await sql.deleteFrom('deliveries').where(dialect.isIn('batch', seqs)).execute();
  await sql.deleteFrom('batches').where(dialect.isIn('seq', seqs)).execute();
  await sql.deleteFrom('mentions').where(dialect.isIn('subject', ids)).execute();
  await sql.deleteFrom('digest_members').where(dialect.isIn('notification_id', ids)).execute();
}

/** Holds for a batch with a member that a digest has yet to list, or has listed and not yet sent. */
const awaitsDigest = raw<boolean>`exists (
  select 1 from digest_members left join batches as digest on digest.id = digest_members.digest_id
  where notification_id > batches.id || '_' and notification_id < batches.id || '_:'
    and (digest_id is null or digest.wake_at is not null))`;

/** Single sends and digests in which nothing has happened since `before`. */
export async function finishedSingles({ database }: Platform, before: Instant, limit: number): Promise<string[]> {
  const rows = await database.bulk
    .selectFrom('batches')
    .select('id')
    .where('job_id', 'is', null)
    .where('wake_at', 'is', null)
    .where('touched_at', '<', before)
    .where(raw`not ${awaitsDigest}`)
    // Were a digest to go before its members, a rebuild would find them waiting for one.
    .where(raw`not exists (select 1 from digest_members where digest_id = batches.id)`)
    .orderBy('seq')
    .limit(limit)
    .execute();
  return rows.map(({ id }) => id);
}

export async function awaitsDigests({ database }: Platform, jobId: string): Promise<boolean> {
  const query = database.bulk.selectFrom('batches').select('id').where('job_id', '=', jobId).where(awaitsDigest);
  return (await query.limit(1).execute()).length > 0;
}
