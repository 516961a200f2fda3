import stringify from 'fast-json-stable-stringify';
import { sql as raw } from 'kysely';
import { statusOf } from '../../domain/batch/standing';
import { addTo, isSettled, JobProgress, Tally, tallyKey } from '../../domain/job-progress';
import { Instant, laneName } from '../../domain/vocabulary';
import { getOrCreate } from '../../platform/collections';
import { Dialect, Sql } from '../../platform/sql/database';
import { BatchRow } from '../../platform/sql/tables';
import { bulkWriter } from '../../platform/sql/writes';
import { Delivery } from './ledger';

/** Upper bounds of the histogram of time from request to provider. */
export const LATENCY_BUCKETS_SECONDS = [0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 3600, Infinity];

export interface StoredProgress extends JobProgress {
  /** Of the job's latest event, receipts aside. */
  changedAt: Instant;
}

const progressRows = bulkWriter('job_progress', ['job_id'], { job_id: 'text', progress: 'text', settled_at: 'bigint' });

/**
 * One page's changes to the counts of jobs and to `totals`, whose names are words joined by spaces:
 * `status LANE STATUS` and `dead CHANNEL REASON` follow the present rows, while `event LANE TYPE PROVIDER`,
 * `died CHANNEL REASON`, `latency LANE BOUND` and `latencyMs LANE` only grow.
 */
export interface Counts {
  jobs: Map<string, StoredProgress>;
  /** Counts a delivery in (1) or out (-1) under its present status. */
  count(batch: BatchRow, delivery: Delivery, sign: number): void;
  add(name: string, count: number): void;
  sentAfter(batch: BatchRow, latencyMs: number, count: number): void;
  save(sql: Sql): Promise<void>;
}

export async function loadCounts(sql: Sql, dialect: Dialect, jobIds: readonly string[]): Promise<Counts> {
  const stored =
    jobIds.length === 0
      ? []
      : await sql.selectFrom('job_progress').selectAll().where(dialect.isIn('job_id', jobIds)).execute();
  const jobs = new Map<string, StoredProgress>(stored.map((row) => [row.job_id, JSON.parse(row.progress)]));
  const totals: Tally = {};
  const byBatch = new Map<BatchRow, Map<string, number>>();
  const add = (name: string, count: number): void => addTo(totals, name, count);

  function count(batch: BatchRow, delivery: Delivery, sign: number): void {
    const { status, reason, deadAt } = statusOf(delivery, delivery.receipt);
    const changes = getOrCreate(byBatch, batch, () => new Map());
    const key = tallyKey(status, reason);
    changes.set(key, (changes.get(key) ?? 0) + sign);
    if (deadAt !== null) add(`dead ${batch.channel} ${reason}`, sign);
  }

  async function save(transaction: Sql): Promise<void> {
    for (const [batch, changes] of byBatch) {
      const tally = batch.job_id === null ? undefined : jobs.get(batch.job_id)?.channels[batch.channel]?.tally;
      for (const [key, change] of changes) {
        if (change === 0) continue;
        add(`status ${laneName(batch)} ${key.split(':')[0]}`, change);
        if (tally) addTo(tally, key, change);
      }
    }
    const rows = [...jobs].map(([job_id, progress]) => ({
      job_id,
      progress: stringify(progress),
      settled_at: isSettled(progress) ? progress.changedAt : null,
    }));
    await progressRows.upsert(transaction, dialect, rows);

    const changes = Object.entries(totals).map(([name, change]) => ({ name, count: change }));
    if (changes.length === 0) return;
    await raw`insert into totals (name, count) select * from ${dialect.rows(
      { name: 'text', count: 'bigint' },
      changes,
    )} as given
      where true on conflict (name) do update set count = totals.count + excluded.count`.execute(transaction);
    await transaction.deleteFrom('totals').where('count', '=', 0).execute();
  }

  function sentAfter(batch: BatchRow, latencyMs: number, sent: number): void {
    add(`latency ${laneName(batch)} ${LATENCY_BUCKETS_SECONDS.find((bound) => latencyMs <= bound * 1000)}`, sent);
    add(`latencyMs ${laneName(batch)}`, latencyMs * sent);
  }

  return { jobs, count, add, sentAfter, save };
}
