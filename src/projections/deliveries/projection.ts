import {
  BATCH_EVENTS,
  BatchEvent,
  batchOfStream,
  ItemEvent,
  parseNotificationId,
  Queued,
} from '../../domain/batch/events';
import { RETRYING } from '../../domain/batch/batch';
import { advance, mergeReceipts, PROVIDER_UNAVAILABLE } from '../../domain/batch/standing';
import { CampaignEvent, PageScanned } from '../../domain/campaign';
import { Recorded } from '../../domain/events';
import { startingProgress } from '../../domain/job-progress';
import { Retired } from '../../domain/operations';
import { RECEIPT_EVENTS, ReceiptEvent } from '../../domain/suppression';
import { laneName } from '../../domain/vocabulary';
import { getOrCreate, isPresent } from '../../platform/collections';
import { Dialect, Sql } from '../../platform/sql/database';
import { bulkWriter } from '../../platform/sql/writes';
import { Projection } from '../projection';
import { loadCounts } from './counts';
import { trackDigests } from './digests';
import { createLedger, Delivery, Entry, Ledger, Needs } from './ledger';
import { applyRetired } from './retirement';

type Progress = BatchEvent | ReceiptEvent | PageScanned | Extract<CampaignEvent, { type: 'JobLaunched' }>;

/** Any other wait was asked for, and does not count as latency. */
const WAITS_FOR_PROVIDER = [RETRYING, PROVIDER_UNAVAILABLE];

const mentionRows = bulkWriter('mentions', ['subject', 'stream'], { subject: 'text', stream: 'text' });

function needsOf(events: Recorded<Progress>[]): Needs {
  const needs: Needs = new Map();
  const opened = new Set<string>();
  for (const { event, stream } of events) {
    if (event.type === 'Queued') opened.add(batchOfStream(stream));
    if ('items' in event) needs.set(batchOfStream(stream), 'ALL');
    for (const { notificationId = '' } of 'receipts' in event ? event.receipts : []) {
      const named = parseNotificationId(notificationId);
      const need = named && getOrCreate(needs, named.batchId, () => new Set<number>());
      if (named && need instanceof Set) need.add(named.item);
    }
  }
  for (const id of opened) needs.delete(id);
  return needs;
}

function jobOfEvent({ event }: Recorded<Progress>): string | undefined {
  if (event.type === 'Queued') return event.job?.id;
  return 'jobId' in event ? event.jobId : undefined;
}

async function applyProgress(sql: Sql, dialect: Dialect, ledger: Ledger, events: Recorded<Progress>[]): Promise<void> {
  const entries = await ledger.load(sql, needsOf(events));
  const jobIds = [...events.map(jobOfEvent), ...[...entries.values()].map(({ row }) => row.job_id)].filter(isPresent);
  const counts = await loadCounts(sql, dialect, [...new Set(jobIds)]);
  const digests = trackDigests(dialect);
  const opened: Entry[] = [];
  const changed = new Map<Entry, Set<number>>();
  const mentions: { subject: string; stream: string }[] = [];

  function update(entry: Entry, items: readonly number[], at: number, change: (delivery: Delivery) => void): void {
    const touched = getOrCreate(changed, entry, () => new Set<number>());
    for (const item of items) {
      const delivery = entry.items[item];
      counts.count(entry.row, delivery, -1);
      change(delivery);
      delivery.updatedAt = Math.max(delivery.updatedAt, at);
      counts.count(entry.row, delivery, 1);
      touched.add(item);
    }
  }

  function touchJob(jobId: string | null | undefined, at: number): void {
    const progress = jobId ? counts.jobs.get(jobId) : undefined;
    if (progress) progress.changedAt = Math.max(progress.changedAt, at);
  }

  function onQueued(recorded: Recorded<Queued>): void {
    const { job, channel, recipients } = recorded.event;
    const scan = job && counts.jobs.get(job.id)?.channels[channel];
    if (job && scan)
      Object.assign(scan, { pages: job.page + 1, done: job.last, duplicates: scan.duplicates + job.duplicates });
    touchJob(job?.id, recorded.at);
    if (recipients.length === 0) return;
    const entry = ledger.open(recorded);
    entries.set(entry.row.id, entry);
    opened.push(entry);
    counts.count(entry.row, entry.items[0], recipients.length);
    digests.onQueued(recorded);
  }

  function onItems(event: ItemEvent, entry: Entry, at: number): void {
    const { row } = entry;
    digests.onItems(event, entry, at);
    update(entry, event.items, at, (delivery) => advance(delivery, event, at));
    row.touched_at = Math.max(row.touched_at, at);
    touchJob(row.job_id, at);
    const first = entry.items[event.items[0]];
    if (event.type === 'Sent') counts.sentAfter(row, Math.max(0, at - row.ready_at), event.items.length);
    if (event.type === 'Replayed') row.ready_at = at;
    if (event.type === 'Deferred' && !WAITS_FOR_PROVIDER.includes(event.reason)) row.ready_at = event.dueAt ?? at;
    const provider = 'provider' in event || event.type === 'Failed' ? first.provider ?? '' : '';
    counts.add(`event ${laneName(row)} ${event.type} ${provider}`, event.items.length);
    if (first.deadAt !== null) counts.add(`died ${row.channel} ${first.reason}`, event.items.length);
  }

  function onReceipts({ type, receipts }: ReceiptEvent, stream: string, at: number): void {
    for (const { notificationId, hash } of receipts) {
      const named = parseNotificationId(notificationId ?? '');
      const entry = named && entries.get(named.batchId);
      const known = named && entry && entry.items[named.item]?.attempts > 0;
      const subject = known ? notificationId : hash;
      if (subject !== undefined) mentions.push({ subject, stream });
      if (!known) continue;
      const received = type === 'Bounced' ? 'BOUNCED' : 'DELIVERED';
      update(entry, [named.item], at, (delivery) => {
        if (type === 'Bounced' || type === 'Delivered') delivery.receipt = mergeReceipts(delivery.receipt, received);
      });
    }
  }

  for (const recorded of events) {
    const { event, stream, at } = recorded;
    if (event.type === 'JobLaunched')
      counts.jobs.set(event.jobId, { ...startingProgress(event.plan.channels), changedAt: at });
    else if (event.type === 'PageScanned') Object.assign(counts.jobs.get(event.jobId) ?? {}, { scanned: event.total });
    else if (event.type === 'Queued') onQueued({ ...recorded, event });
    else if ('receipts' in event) onReceipts(event, stream, at);
    else {
      // EventStoreDB keeps the last event of a removed stream, so a rebuild meets events of batches that are gone.
      const entry = entries.get(batchOfStream(stream));
      if (entry) onItems(event, entry, at);
    }
  }

  await ledger.save(sql, opened, changed);
  await counts.save(sql);
  await digests.save(sql);
  await mentionRows.insertMissing(sql, dialect, mentions);
}

export const deliveries: Projection<Progress | Retired> = {
  name: 'deliveries',
  types: [...BATCH_EVENTS, ...RECEIPT_EVENTS, 'JobLaunched', 'PageScanned', 'Retired'],
  tables: [
    'batches',
    'deliveries',
    'job_progress',
    'digest_members',
    'digest_counts',
    'retired_reach',
    'mentions',
    'totals',
  ],
  bulk: { restMs: 100, maxEvents: 10_000 },
  start({ database: { dialect } }) {
    const ledger = createLedger(dialect);
    return async (sql, events) => {
      for (const step of inSteps(events)) {
        const [{ event }] = step;
        if (event.type === 'Retired') await applyRetired(sql, dialect, ledger, event);
        else await applyProgress(sql, dialect, ledger, step as Recorded<Progress>[]);
      }
    };
  },
};

const MAX_STEP_ITEMS = 30_000;

/** Cuts a page so that memory stays flat however large its batches are, and so that `Retired` stands alone. */
function inSteps(events: Recorded<Progress | Retired>[]): Recorded<Progress | Retired>[][] {
  const steps: Recorded<Progress | Retired>[][] = [];
  let room = 0;
  for (const recorded of events) {
    const { event } = recorded;
    if (room <= 0 || event.type === 'Retired') {
      steps.push([]);
      room = event.type === 'Retired' ? 0 : MAX_STEP_ITEMS;
    }
    steps[steps.length - 1].push(recorded);
    room -= 'items' in event ? event.items.length : 'recipients' in event ? event.recipients.length : 1;
  }
  return steps;
}
