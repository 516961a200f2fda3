import { sql as raw } from 'kysely';
import { z } from 'zod';
import { Batch, evolveBatch } from '../../domain/batch/batch';
import { BatchEvent, batchStream, notificationId, parseNotificationId } from '../../domain/batch/events';
import { OUTCOME_UNKNOWN, statusOf } from '../../domain/batch/standing';
import { checkCount } from '../../domain/checks';
import { Recorded } from '../../domain/events';
import { Channel, Instant, NotificationStatus, Priority } from '../../domain/vocabulary';
import { chunks, groupBy, isPresent } from '../../platform/collections';
import { readStream } from '../../platform/journal';
import { Platform } from '../../platform/platform';
import { Sql } from '../../platform/sql/database';
import { connection, Connection, countCursor, Paging, readCursor } from '../paging';

export interface Notification {
  id: string;
  recipientId: string;
  channel: Channel;
  priority: Priority;
  category: string;
  status: NotificationStatus;
  reason: string | null;
  templateId: string;
  templateVersion: number;
  jobId: string | null;
  provider: string | null;
  attempts: number;
  dueAt: Instant | null;
  queuedAt: Instant;
  updatedAt: Instant;
}

type Optional<Fields> = { [Name in keyof Fields]?: Fields[Name] | null };

export type NotificationFilter = Optional<
  Pick<
    Notification,
    'recipientId' | 'jobId' | 'templateId' | 'channel' | 'priority' | 'status' | 'reason' | 'provider'
  > & {
    ids: string[];
    since: Instant;
    until: Instant;
    deadLetters: boolean;
    /** Went to one of these providers. */
    sentThrough: string[];
    exceptUnknown: boolean;
  }
>;

export interface NotificationRow extends Omit<Notification, 'id'> {
  batchId: string;
  batch: number;
  item: number;
  size: number;
}

const EQUAL_COLUMNS = {
  recipientId: 'recipient_id',
  jobId: 'job_id',
  templateId: 'template_id',
  channel: 'channel',
  priority: 'priority',
  status: 'status',
  reason: 'reason',
  provider: 'provider',
} as const;

const placeCursor = z.tuple([countCursor, countCursor.max(1000)]);
export type Place = z.infer<typeof placeCursor>;

type Joined = ReturnType<typeof joined>;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- Kysely's type for a join cannot be written out
const joined = (sql: Sql) => sql.selectFrom('deliveries').innerJoin('batches', 'batches.seq', 'deliveries.batch');

function matching({ database }: Platform, filter: NotificationFilter): Joined {
  const byKey = filter.ids != null || filter.recipientId != null;
  let query = joined(byKey ? database.urgent : database.bulk);
  for (const [field, column] of Object.entries(EQUAL_COLUMNS)) {
    const value = filter[field as keyof typeof EQUAL_COLUMNS];
    if (value != null) query = query.where(column, '=', value);
  }
  if (filter.ids) {
    checkCount(filter.ids, 'filter.ids');
    const batchIds = filter.ids.map((id) => parseNotificationId(id)?.batchId).filter(isPresent);
    const ids = database.dialect.rows(
      { id: 'text' },
      filter.ids.map((id) => ({ id })),
    );
    query = query
      .where(database.dialect.isIn('batches.id', batchIds))
      .where(raw`batches.id || '_' || item in (select id from ${ids} as ids)`);
  }
  if (filter.since != null) query = query.where('queued_at', '>=', filter.since);
  if (filter.until != null) query = query.where('queued_at', '<=', filter.until);
  if (filter.deadLetters) query = query.where('dead_at', 'is not', null);
  if (filter.exceptUnknown) query = query.where('reason', '!=', OUTCOME_UNKNOWN);
  if (filter.sentThrough)
    query = query.where(database.dialect.isIn('provider', filter.sentThrough)).where('outcome', '=', 'SENT');
  return query;
}

/** Newest first, from before `place`. */
export function searchNotifications(
  platform: Platform,
  filter: NotificationFilter,
  place: Place | undefined,
  limit: number,
): Promise<NotificationRow[]> {
  const all = matching(platform, filter);
  return (place ? all.where(raw`(batch, item) < (${place[0]}, ${place[1]})`).where('seq', '<=', place[0]) : all)
    .select([
      'batches.id as batchId',
      'batch',
      'item',
      'size',
      'recipient_id as recipientId',
      'channel',
      'priority',
      'category',
    ])
    .select(['status', 'reason', 'template_id as templateId', 'template_version as templateVersion', 'job_id as jobId'])
    .select(['provider', 'attempts', 'deliveries.due_at as dueAt', 'queued_at as queuedAt', 'updated_at as updatedAt'])
    .orderBy('batch', 'desc')
    .orderBy('item', 'desc')
    .limit(limit)
    .execute();
}

export type DeadLetterFilter = Pick<NotificationFilter, 'ids' | 'jobId' | 'channel' | 'reason'>;

export interface DeadLetterGroup {
  reason: string;
  channel: Channel;
  count: number;
  latestAt: Instant;
}

/** Largest first. */
export function deadLetterGroups(platform: Platform, filter: DeadLetterFilter): Promise<DeadLetterGroup[]> {
  return matching(platform, { ...filter, deadLetters: true })
    .select([
      raw<string>`reason`.as('reason'),
      'channel',
      raw<number>`count(*)`.as('count'),
      raw<Instant>`max(dead_at)`.as('latestAt'),
    ])
    .groupBy(['reason', 'channel'])
    .orderBy('count', 'desc')
    .orderBy('reason')
    .execute();
}

/** The lease of an attempt is kept in the same field, and is nobody else's business. */
const visibleDueAt = (status: NotificationStatus, dueAt: Instant | null): Instant | null =>
  status === 'DEFERRED' || status === 'DIGESTED' ? dueAt : null;

function notificationOfRow(row: NotificationRow): Notification {
  return { ...row, id: notificationId(row.batchId, row.item), dueAt: visibleDueAt(row.status, row.dueAt) };
}

export async function listNotifications(
  platform: Platform,
  filter: NotificationFilter,
  paging: Paging,
): Promise<Connection<Notification>> {
  const rows = await searchNotifications(platform, filter, readCursor(paging, placeCursor), paging.first + 1);
  return connection(rows, paging, ({ batch, item }) => [batch, item], notificationOfRow);
}

export function foldBatch(events: readonly Recorded<BatchEvent>[]): Batch | undefined {
  return events.reduce<Batch | undefined>((batch, { event, at }) => evolveBatch(batch, event, at), undefined);
}

/** Read from the log, so that a send is found as soon as it is acknowledged. Only its receipt comes from the read model. */
export async function findNotification(platform: Platform, id: string): Promise<Notification | undefined> {
  const named = parseNotificationId(id);
  if (!named) return undefined;
  const [events, [row]] = await Promise.all([
    readStream<BatchEvent>(platform.log, batchStream(named.batchId)),
    searchNotifications(platform, { ids: [id] }, undefined, 1),
  ]);
  const batch = foldBatch(events);
  const item = batch?.items[named.item];
  if (!batch || !item) return undefined;
  const { status, reason } = statusOf(
    item,
    row?.status === 'DELIVERED' || row?.status === 'BOUNCED' ? row.status : null,
  );
  const own = events.filter(({ event }) => event.type === 'Queued' || event.items.includes(named.item));
  const { channel, priority, category, templateId, templateVersion, recipients, job } = batch.queued;
  return {
    ...{ id, channel, priority, category, templateId, templateVersion, status, reason },
    recipientId: recipients[named.item],
    jobId: job?.id ?? null,
    provider: item.provider,
    attempts: item.attempts,
    dueAt: visibleDueAt(status, item.dueAt),
    queuedAt: batch.queuedAt,
    updatedAt: Math.max(own[own.length - 1].at, row?.updatedAt ?? 0),
  };
}

/** Whom each of these notifications is for. It asks the log, since a receipt can overtake the read model. */
export async function recipientsOf({ log }: Platform, ids: readonly string[]): Promise<Map<string, string>> {
  const owners = new Map<string, string>();
  const byBatch = groupBy(ids.map(parseNotificationId).filter(isPresent), ({ batchId }) => batchId);
  for (const some of chunks([...byBatch], 200)) {
    const reading = some.map(async ([batchId, named]) => {
      const queued = (await readStream<BatchEvent>(log, batchStream(batchId), { bulk: true }))[0]?.event;
      for (const { item } of named)
        if (queued?.type === 'Queued' && item in queued.recipients)
          owners.set(notificationId(batchId, item), queued.recipients[item]);
    });
    await Promise.all(reading);
  }
  return owners;
}
