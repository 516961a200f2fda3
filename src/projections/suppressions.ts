import { sql as raw } from 'kysely';
import { ItemEvent } from '../domain/batch/events';
import { Retired } from '../domain/operations';
import { RecipientEvent } from '../domain/recipient';
import { ReceiptEvent, SuppressionEvent, SuppressionFact, suppressionsFrom } from '../domain/suppression';
import { Channel, Instant } from '../domain/vocabulary';
import { Positioned } from '../platform/journal';
import { Platform } from '../platform/platform';
import { Sql } from '../platform/sql/database';
import { SuppressionRow } from '../platform/sql/tables';
import { bulkWriter } from '../platform/sql/writes';
import { connection, Connection, Paging, readCursor, textCursor } from './paging';
import { Projection } from './projection';

type Cause =
  | SuppressionEvent
  | ReceiptEvent
  | ItemEvent
  | Retired
  | Extract<RecipientEvent, { type: 'DeviceRegistered' }>;

const rows = bulkWriter('suppressions', ['hash'], {
  hash: 'text',
  channel: 'text',
  active: 'integer',
  reason: 'text',
  at: 'bigint',
  source: 'text',
});

function factsOf({ event, at }: Positioned<Cause>): SuppressionFact[] {
  if (event.type === 'Retired') return event.suppressions;
  if ('receipts' in event) return suppressionsFrom(event, at);
  if ('items' in event)
    return (event.each?.suppress ?? [])
      .flatMap((faults) => faults ?? [])
      .map((fault) => ({ ...fault, active: true, at }));
  if (event.type === 'DeviceRegistered')
    return [{ hash: event.device, channel: 'PUSH', active: false, reason: 'REGISTERED', at }];
  const active = event.type === 'Suppressed';
  return [{ hash: event.hash, channel: event.channel, active, reason: active ? 'MANUAL' : 'LIFTED', at }];
}

async function apply({ database: { dialect } }: Platform, sql: Sql, events: Positioned<Cause>[]): Promise<void> {
  const facts = events.flatMap((recorded) =>
    factsOf(recorded).map((fact) => ({ ...fact, active: Number(fact.active), source: recorded.stream })),
  );
  if (facts.length === 0) return;
  const stored = await sql
    .selectFrom('suppressions')
    .selectAll()
    .where(
      dialect.isIn(
        'hash',
        facts.map(({ hash }) => hash),
      ),
    )
    .execute();
  const latest = new Map<string, SuppressionRow>(stored.map((row) => [row.hash, row]));
  for (const fact of facts) {
    const known = latest.get(fact.hash);
    // Registering a token again revives it if a provider called it dead, but does not overrule an operator.
    const overrules = fact.reason !== 'REGISTERED' || known?.reason !== 'MANUAL';
    if (overrules && fact.at >= (known?.at ?? 0)) latest.set(fact.hash, fact);
  }
  await rows.upsert(sql, dialect, [...latest.values()]);
}

export const suppressions: Projection<Cause> = {
  name: 'suppressions',
  types: [
    'Suppressed',
    'SuppressionLifted',
    'Bounced',
    'Complained',
    'Stopped',
    'Restarted',
    'Failed',
    'DevicesAnswered',
    'DeviceRegistered',
    'Retired',
  ],
  tables: ['suppressions'],
  start: (platform) => (sql, events) => apply(platform, sql, events),
};

export interface Suppression {
  /** The address's hash. */
  id: string;
  channel: Channel;
  /** Known only while a recipient has it. */
  address: string | null;
  reason: string;
  since: Instant;
}

const currentAddress = raw<string | null>`coalesce(
  (select case when email_hash = suppressions.hash then email else phone end
   from addresses join recipients on recipients.id = addresses.recipient_id
   where addresses.hash = suppressions.hash and suppressions.hash in (email_hash, phone_hash) limit 1),
  (select token from devices where devices.hash = suppressions.hash))`;

const FIELDS = ['hash as id', 'channel', 'reason', 'at as since', currentAddress.as('address')] as const;

export async function findSuppressions(
  { database }: Platform,
  hashes: readonly string[],
  sql: Sql = database.urgent,
): Promise<Map<string, Suppression>> {
  if (hashes.length === 0) return new Map();
  const found = await sql
    .selectFrom('suppressions')
    .select(FIELDS)
    .where('active', '=', 1)
    .where(database.dialect.isIn('hash', hashes))
    .execute();
  return new Map(found.map((suppression) => [suppression.id, suppression]));
}

export async function listSuppressions(
  { database }: Platform,
  channel: Channel | null | undefined,
  paging: Paging,
): Promise<Connection<Suppression>> {
  let query = database.urgent.selectFrom('suppressions').select(FIELDS).where('active', '=', 1);
  if (channel) query = query.where('channel', '=', channel);
  const found = await query
    .where('hash', '>', readCursor(paging, textCursor) ?? '')
    .orderBy('hash')
    .limit(paging.first + 1)
    .execute();
  return connection(
    found,
    paging,
    ({ id }) => id,
    (suppression) => suppression,
  );
}

/** What these streams taught and nothing later has replaced. */
export async function suppressionsCausedBy(
  { database }: Platform,
  streams: readonly string[],
): Promise<SuppressionFact[]> {
  const found = await database.bulk
    .selectFrom('suppressions')
    .selectAll()
    .where(database.dialect.isIn('source', streams))
    .execute();
  return found.map(({ hash, channel, active, reason, at }) => ({ hash, channel, active: active === 1, reason, at }));
}
