import { sql as raw } from 'kysely';
import { batchOfStream, ItemEvent, notificationId, Queued } from '../../domain/batch/events';
import { Recorded } from '../../domain/events';
import { Channel, Instant } from '../../domain/vocabulary';
import { Platform } from '../../platform/platform';
import { Dialect, Sql } from '../../platform/sql/database';
import { DigestMemberRow } from '../../platform/sql/tables';
import { bulkWriter } from '../../platform/sql/writes';
import { Entry } from './ledger';

const MAX_DIGEST_MEMBERS = 5000;

const memberRows = bulkWriter('digest_members', ['notification_id'], {
  notification_id: 'text',
  digest_key: 'text',
  job_id: 'text',
  recipient_id: 'text',
  category: 'text',
  channel: 'text',
  joined_at: 'bigint',
  due_at: 'bigint',
});
const memberships = bulkWriter('digest_members', ['notification_id'], { notification_id: 'text', digest_id: 'text' });
const countRows = bulkWriter('digest_counts', ['digest_key'], { digest_key: 'text', count: 'integer' });

const digestKey = (recipientId: string, category: string, channel: Channel): string =>
  `${recipientId}\n${category}\n${channel}`;

export interface DigestTracker {
  onQueued(recorded: Recorded<Queued>): void;
  /** Before the event is applied to `entry`. */
  onItems(event: ItemEvent, entry: Entry, at: Instant): void;
  save(sql: Sql): Promise<void>;
}

/** One page's changes to who waits for which digest. */
export function trackDigests(dialect: Dialect): DigestTracker {
  const joined: Omit<DigestMemberRow, 'digest_id'>[] = [];
  const listed: { notification_id: string; digest_id: string }[] = [];
  const counts = new Map<string, number>();
  const left: string[] = [];
  return {
    onQueued({ event: { digest, recipients, category, channel }, stream }) {
      if (!digest) return;
      counts.set(digestKey(recipients[0], category, channel), digest.sequence + 1);
      for (const member of digest.members) listed.push({ notification_id: member, digest_id: batchOfStream(stream) });
    },
    onItems(event, { row: { id, job_id, category, channel }, items }, at) {
      for (const item of event.items) {
        const { recipientId: recipient_id, outcome } = items[item];
        if (outcome === 'DIGESTED') left.push(notificationId(id, item));
        if (event.type !== 'Digested') continue;
        const digest_key = digestKey(recipient_id, category, channel);
        joined.push({
          notification_id: notificationId(id, item),
          digest_key,
          job_id,
          recipient_id,
          category,
          channel,
          joined_at: at,
          due_at: event.dueAt,
        });
      }
    },
    async save(sql) {
      await memberRows.insertMissing(sql, dialect, joined);
      await memberships.update(sql, dialect, listed);
      await countRows.upsert(
        sql,
        dialect,
        [...counts].map(([digest_key, count]) => ({ digest_key, count })),
      );
      if (left.length > 0)
        await sql.deleteFrom('digest_members').where(dialect.isIn('notification_id', left)).execute();
    },
  };
}

/** A paused job's members stay behind until it is resumed. */
const notPaused = raw<boolean>`not exists (select 1 from jobs where jobs.id = digest_members.job_id and control = 'PAUSED')`;

export interface DueDigest {
  key: string;
  recipientId: string;
  category: string;
  channel: Channel;
}

export function dueDigests({ database, clock }: Platform, limit: number): Promise<DueDigest[]> {
  const due = database.bulk
    .selectFrom('digest_members')
    .selectAll()
    .where('digest_id', 'is', null)
    .where('due_at', '<=', clock.now())
    .where(notPaused);
  return database.bulk
    .selectFrom(due.orderBy('due_at').limit(limit).as('due'))
    .select(['digest_key as key', 'recipient_id as recipientId', 'category', 'channel'])
    .distinct()
    .execute();
}

/**
 * The count is read first. Should a digest be projected between the two reads, the stale sequence number names a
 * stream that exists, so no member is ever listed twice.
 */
export async function nextDigest(
  { database }: Platform,
  key: string,
): Promise<{ sequence: number; members: string[] }> {
  const made = await database.bulk
    .selectFrom('digest_counts')
    .select('count')
    .where('digest_key', '=', key)
    .executeTakeFirst();
  const waiting = await database.bulk
    .selectFrom('digest_members')
    .select('notification_id')
    .where('digest_key', '=', key)
    .where('digest_id', 'is', null)
    .where(notPaused)
    .orderBy('joined_at')
    .limit(MAX_DIGEST_MEMBERS)
    .execute();
  return { sequence: made?.count ?? 0, members: waiting.map(({ notification_id }) => notification_id) };
}

/** The batch id of the digest that lists a notification. */
export async function digestOf({ database }: Platform, memberId: string): Promise<string | undefined> {
  const query = database.urgent
    .selectFrom('digest_members')
    .select('digest_id')
    .where('notification_id', '=', memberId);
  return (await query.executeTakeFirst())?.digest_id ?? undefined;
}
