import { RawBuilder, sql } from 'kysely';
import { createLogTables } from '../log/log-tables';
import { ColumnType, Dialect, Sql } from './database';
import { Migrations } from './migrate';

/** Each column is `name type`, with `?` after a type that allows null. */
const FORMAT_1_TABLES: Record<string, [key: string, columns: string]> = {
  system_keys: ['name', 'name text, value text'],
  recipient_keys: ['recipient_id', 'recipient_id text, tag text, wrapped text'],
  checkpoints: [
    'name',
    'name text, position text, event_position text, event_id text, target text, generation integer',
  ],
  templates: ['id, version', 'id text, version integer, definition text, created_at bigint, actor text'],
  template_heads: ['id', 'id text, version integer, archived integer'],
  layouts: ['id', 'id text, definition text'],
  categories: ['id', 'id text, definition text'],
  api_keys: [
    'id',
    'id text, name text, role text, hash text, rate_per_second integer?, created_at bigint, revoked_at bigint?',
  ],
  holds: ['subject', 'subject text, at bigint, actor text, reason text?'],
  jobs: [
    'id',
    `id text, campaign_id text, position text, plan text, control text, pause_reason text?, launched_at bigint,
     resumed_at bigint?, actor text`,
  ],
  staff_actions: ['position', 'position text, type text, at bigint, actor text, details text'],
  recipients: [
    'id',
    `revision integer, listed integer, erased_at bigint?, id text, name text?, email text?, phone text?, locale text?,
     time_zone text?, email_hash text?, phone_hash text?, past_hashes text?, consent text?, facets json, attributes text`,
  ],
  addresses: ['hash, recipient_id', 'hash text, recipient_id text'],
  devices: ['hash', 'hash text, recipient_id text, platform text, token text, registered_at bigint'],
  suppressions: ['hash', 'hash text, channel text, active integer, reason text, at bigint, source text'],
  batches: [
    'seq',
    `seq bigint, queued_at bigint, touched_at bigint, ready_at bigint, waiting_since bigint?, due_at bigint?, wake_at bigint?,
     template_version integer, size integer, nudges integer, id text, job_id text?, channel text, priority text,
     category text, template_id text, to_hash text?`,
  ],
  deliveries: [
    'batch, item',
    `batch bigint, updated_at bigint, due_at bigint?, dead_at bigint?, item integer, attempts integer, uncertain integer,
     recipient_id text, outcome text, receipt text?, status text, reason text?, provider text?`,
  ],
  job_progress: ['job_id', 'job_id text, progress text, settled_at bigint?'],
  digest_members: [
    'notification_id',
    `notification_id text, digest_key text, recipient_id text, category text, channel text, joined_at bigint,
     due_at bigint, digest_id text?, job_id text?`,
  ],
  digest_counts: ['digest_key', 'digest_key text, count integer'],
  retired_reach: ['job_id, channel, recipient_id', 'job_id text, channel text, recipient_id text'],
  mentions: ['subject, stream', 'subject text, stream text'],
  totals: ['name', 'name text, count bigint'],
};

/** No index of `deliveries` names a column that a plain send changes, so PostgreSQL updates its rows in place. */
const FORMAT_1_INDEXES = [
  'unique index api_keys_by_hash on api_keys (hash)',
  'index jobs_by_position on jobs (position)',
  'index jobs_by_campaign on jobs (campaign_id, position)',
  'index devices_by_recipient on devices (recipient_id)',
  'index suppressions_by_source on suppressions (source)',
  'unique index batches_by_id on batches (id)',
  'index batches_by_job on batches (job_id, seq) where job_id is not null',
  'index batches_by_address on batches (to_hash) where to_hash is not null',
  'index batches_to_wake on batches (priority, channel, wake_at) where wake_at is not null',
  'index batches_waiting on batches (priority, channel, waiting_since) where waiting_since is not null',
  'index deliveries_by_recipient on deliveries (recipient_id, batch)',
  'index dead_letters on deliveries (batch, item) where dead_at is not null',
  'index unsettled_jobs on job_progress (job_id) where settled_at is null',
  'index digest_members_by_digest on digest_members (digest_id) where digest_id is not null',
  'index digests_due on digest_members (due_at) where digest_id is null',
  'index digest_members_waiting on digest_members (digest_key, joined_at) where digest_id is null',
];

function columnDefinition(column: string, dialect: Dialect): RawBuilder {
  const [name, type] = column.trim().split(' ');
  const nullability = sql.raw(type.endsWith('?') ? '' : 'not null');
  return sql`${sql.id(name)} ${dialect.columnType(type.replace('?', '') as ColumnType)} ${nullability}`;
}

async function createFormat1(database: Sql, dialect: Dialect): Promise<void> {
  await createLogTables(database, dialect);
  for (const [table, [key, columns]] of Object.entries(FORMAT_1_TABLES)) {
    const definitions = sql.join(columns.split(',').map((column) => columnDefinition(column, dialect)));
    await sql`create table ${sql.table(table)} (${definitions}, primary key (${sql.raw(key)}))`.execute(database);
  }
  for (const index of FORMAT_1_INDEXES) await sql.raw(`create ${index}`).execute(database);
  await dialect.expectUpdates(database, 'deliveries');
}

/** A released migration never changes: add another. */
export const MIGRATIONS: Migrations = { '0001-format-1': createFormat1 };
