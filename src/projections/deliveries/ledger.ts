import LruCache from 'lru-cache';
import { sql as raw } from 'kysely';
import { batchOfStream, Queued } from '../../domain/batch/events';
import { initialStanding, isInFlight, ReceiptStatus, Standing, statusOf } from '../../domain/batch/standing';
import { Recorded } from '../../domain/events';
import { Instant, SECOND_MS } from '../../domain/vocabulary';
import { Dialect, Sql } from '../../platform/sql/database';
import { BatchRow, DeliveryRow } from '../../platform/sql/tables';
import { bulkWriter } from '../../platform/sql/writes';

/** A batch with waiting messages and no event for this long may have been lost by the broker. */
const STALE_MS = 15 * SECOND_MS;
/** What waits for a provider or an operator is looked at again after this long, and then ever less often. */
const FIRST_RECHECK_MS = SECOND_MS;
const CACHED_ITEMS = 100_000;

export interface Delivery extends Standing {
  recipientId: string;
  receipt: ReceiptStatus | null;
  updatedAt: Instant;
}

export interface Entry {
  row: BatchRow;
  /** Has gaps unless `complete`: a receipt loads only its own item. */
  items: Delivery[];
  complete: boolean;
}

/** For each batch, every item or only these. */
export type Needs = Map<string, 'ALL' | Set<number>>;

const BATCH_STATE = {
  seq: 'bigint',
  touched_at: 'bigint',
  ready_at: 'bigint',
  waiting_since: 'bigint',
  due_at: 'bigint',
  wake_at: 'bigint',
  nudges: 'integer',
} as const;
const newBatches = bulkWriter('batches', ['seq'], {
  ...BATCH_STATE,
  id: 'text',
  job_id: 'text',
  channel: 'text',
  priority: 'text',
  category: 'text',
  template_id: 'text',
  template_version: 'integer',
  size: 'integer',
  to_hash: 'text',
  queued_at: 'bigint',
});
const batchStates = bulkWriter('batches', ['seq'], BATCH_STATE);

const DELIVERY_STATE = {
  batch: 'bigint',
  item: 'integer',
  updated_at: 'bigint',
  due_at: 'bigint',
  dead_at: 'bigint',
  attempts: 'integer',
  uncertain: 'integer',
  outcome: 'text',
  receipt: 'text',
  status: 'text',
  reason: 'text',
  provider: 'text',
} as const;
const newDeliveries = bulkWriter('deliveries', ['batch', 'item'], { ...DELIVERY_STATE, recipient_id: 'text' });
const deliveryStates = bulkWriter('deliveries', ['batch', 'item'], DELIVERY_STATE);

function deliveryOfRow(row: DeliveryRow): Delivery {
  const { outcome, reason, provider, attempts, receipt } = row;
  return {
    outcome,
    reason,
    provider,
    attempts,
    dueAt: row.due_at,
    uncertain: row.uncertain === 1,
    deadAt: row.dead_at,
    recipientId: row.recipient_id,
    receipt,
    updatedAt: row.updated_at,
  };
}

function rowOfDelivery(batch: number, item: number, delivery: Delivery): DeliveryRow {
  const { status, reason, deadAt } = statusOf(delivery, delivery.receipt);
  return {
    batch,
    item,
    updated_at: delivery.updatedAt,
    due_at: delivery.dueAt,
    dead_at: deadAt,
    attempts: delivery.attempts,
    uncertain: Number(delivery.uncertain),
    recipient_id: delivery.recipientId,
    outcome: delivery.outcome,
    receipt: delivery.receipt,
    status,
    reason,
    provider: delivery.provider,
  };
}

/** Works out when the scheduler must look at the batch. */
function schedule({ row, items }: Entry): void {
  let [dueAt, wakeAt, waitingSince] = [Infinity, Infinity, Infinity];
  for (const item of items) {
    if (item.outcome === 'QUEUED') waitingSince = Math.min(waitingSince, item.updatedAt);
    if (item.outcome === 'DEFERRED' || isInFlight(item))
      dueAt = Math.min(dueAt, item.dueAt ?? row.touched_at + FIRST_RECHECK_MS);
    else if (item.outcome === 'QUEUED') wakeAt = row.touched_at + STALE_MS;
  }
  const orNull = (instant: Instant): Instant | null => (instant === Infinity ? null : instant);
  Object.assign(row, {
    due_at: orNull(dueAt),
    wake_at: orNull(Math.min(dueAt, wakeAt)),
    waiting_since: orNull(waitingSince),
    nudges: 0,
  });
}

/** The rows of `batches` and `deliveries`, with those of busy batches kept in memory from one page to the next. */
export interface Ledger {
  /** Batches that the read model does not have are left out. */
  load(sql: Sql, needs: Needs): Promise<Map<string, Entry>>;
  open(queued: Recorded<Queued>): Entry;
  save(sql: Sql, opened: readonly Entry[], changed: ReadonlyMap<Entry, Iterable<number>>): Promise<void>;
  forget(batchId: string): void;
}

export function createLedger(dialect: Dialect): Ledger {
  const busy = new LruCache<string, Entry>({
    max: CACHED_ITEMS,
    maxSize: CACHED_ITEMS,
    sizeCalculation: ({ row }) => row.size + 2,
  });
  let lastSeq: number | undefined;

  async function load(sql: Sql, needs: Needs): Promise<Map<string, Entry>> {
    lastSeq ??=
      (
        await sql
          .selectFrom('batches')
          .select(raw<number | null>`max(seq)`.as('seq'))
          .executeTakeFirst()
      )?.seq ?? 0;
    const entries = new Map<string, Entry>();
    const missing = [];
    for (const id of needs.keys()) {
      const cached = busy.get(id);
      if (cached) entries.set(id, cached);
      else missing.push(id);
    }
    if (missing.length === 0) return entries;

    const bySeq = new Map<number, Entry>();
    const ranges: { batch: number; low: number; high: number }[] = [];
    for (const row of await sql.selectFrom('batches').selectAll().where(dialect.isIn('id', missing)).execute()) {
      const need = needs.get(row.id) ?? 'ALL';
      const entry = { row, items: [], complete: need === 'ALL' };
      entries.set(row.id, entry);
      bySeq.set(row.seq, entry);
      if (need === 'ALL') ranges.push({ batch: row.seq, low: 0, high: row.size });
      else for (const item of need) ranges.push({ batch: row.seq, low: item, high: item });
    }
    const wanted = dialect.rows({ batch: 'bigint', low: 'integer', high: 'integer' }, ranges);
    const { rows } = await raw<DeliveryRow>`select deliveries.* from ${wanted} as wanted cross join deliveries
      where deliveries.batch = wanted.batch and item between low and high`.execute(sql);
    for (const row of rows) (bySeq.get(row.batch) as Entry).items[row.item] = deliveryOfRow(row);
    return entries;
  }

  function open({ event, stream, at }: Recorded<Queued>): Entry {
    const { outcome, reason, dueAt } = initialStanding(event, at);
    const row: BatchRow = {
      seq: (lastSeq = (lastSeq ?? 0) + 1),
      id: batchOfStream(stream),
      job_id: event.job?.id ?? null,
      channel: event.channel,
      priority: event.priority,
      category: event.category,
      template_id: event.templateId,
      template_version: event.templateVersion,
      size: event.recipients.length,
      to_hash: event.toHash ?? null,
      queued_at: at,
      touched_at: at,
      ready_at: dueAt ?? at,
      waiting_since: null,
      due_at: null,
      wake_at: null,
      nudges: 0,
    };
    const items = event.recipients.map((recipientId) => ({
      outcome,
      reason,
      provider: null,
      attempts: 0,
      dueAt,
      uncertain: false,
      deadAt: null,
      recipientId,
      receipt: null,
      updatedAt: at,
    }));
    return { row, items, complete: true };
  }

  async function save(
    sql: Sql,
    opened: readonly Entry[],
    changed: ReadonlyMap<Entry, Iterable<number>>,
  ): Promise<void> {
    const isNew = new Set(opened);
    const older = [...changed].filter(([entry]) => !isNew.has(entry));
    const rescheduled = older.map(([entry]) => entry).filter(({ complete }) => complete);
    for (const entry of [...opened, ...rescheduled]) {
      schedule(entry);
      if (entry.row.waiting_since === null) busy.delete(entry.row.id);
      else busy.set(entry.row.id, entry);
    }
    await newBatches.insert(
      sql,
      dialect,
      opened.map(({ row }) => row),
    );
    await batchStates.update(
      sql,
      dialect,
      rescheduled.map(({ row }) => row),
    );
    const inserted = opened.flatMap(({ row, items }) =>
      items.map((delivery, item) => rowOfDelivery(row.seq, item, delivery)),
    );
    await newDeliveries.insert(sql, dialect, inserted);
    const updated = older.flatMap(([{ row, items }, indexes]) =>
      [...indexes].map((item) => rowOfDelivery(row.seq, item, items[item])),
    );
    await deliveryStates.update(sql, dialect, updated);
  }

  return { load, open, save, forget: (batchId) => void busy.delete(batchId) };
}
