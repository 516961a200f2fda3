import { sql as raw } from 'kysely';
import { parseAddress } from '../../domain/address';
import { Consent } from '../../domain/consent';
import { Profile } from '../../domain/profile';
import { Device } from '../../domain/recipient';
import { Channel, CHANNELS, Instant } from '../../domain/vocabulary';
import { groupBy } from '../../platform/collections';
import { KeyRow } from '../../platform/keys/keyring';
import { Seal } from '../../platform/keys/seal';
import { Platform } from '../../platform/platform';
import { Sql } from '../../platform/sql/database';
import { RecipientRow } from '../../platform/sql/tables';
import { batched } from '../batched';
import { connection, Connection, Paging, readCursor, textCursor } from '../paging';
import { Service } from '../service';
import { consentOfRow, profileOfRow } from './projection';

export interface RecipientView extends Profile {
  id: string;
  /** False for someone known only by a send to an address, and after an erasure. */
  listed: boolean;
  consent: Consent;
  addressHashes: { EMAIL: string | null; SMS: string | null };
}

export interface DeviceView extends Device {
  hash: string;
  recipientId: string;
  registeredAt: Instant;
  /** Why it may not be used, such as `DEAD_TOKEN`. */
  suppressedFor: string | null;
}

function viewOfRow(row: RecipientRow): RecipientView {
  const addressHashes = { EMAIL: row.email_hash, SMS: row.phone_hash };
  return { id: row.id, listed: row.listed === 1, ...profileOfRow(row), consent: consentOfRow(row), addressHashes };
}

export async function findRecipients(
  { database }: Platform,
  ids: readonly string[],
): Promise<Map<string, RecipientView>> {
  const rows = await database.urgent
    .selectFrom('recipients')
    .selectAll()
    .where(database.dialect.isIn('id', ids))
    .execute();
  return new Map(rows.map((row) => [row.id, viewOfRow(row)]));
}

export interface Listing {
  listed: boolean;
  seal?: Seal;
}

/** For each id in turn, whether it is listed, and if so its key. */
export async function findListings({ database, keyring }: Platform, ids: readonly string[]): Promise<Listing[]> {
  const rows = await database.urgent
    .selectFrom('recipients')
    .leftJoin('recipient_keys', 'recipient_id', 'id')
    .select(['id as recipient_id', 'tag', 'wrapped'])
    .where(database.dialect.isIn('id', ids))
    .where('listed', '=', 1)
    .execute();
  const listed = new Set(rows.map(({ recipient_id }) => recipient_id));
  const seals = keyring.unwrap(rows.filter((row): row is KeyRow => row.tag !== null));
  return ids.map((id) => ({ listed: listed.has(id), seal: seals.get(id) }));
}

/** By recipient, oldest first. */
export async function findDevices(
  { database }: Platform,
  recipientIds: readonly string[],
  sql: Sql = database.urgent,
): Promise<Map<string, DeviceView[]>> {
  const suppressedFor = raw<string | null>`(select reason from suppressions where hash = devices.hash and active = 1)`;
  const rows = await sql
    .selectFrom('devices')
    .select([
      'hash',
      'recipient_id as recipientId',
      'platform',
      'token',
      'registered_at as registeredAt',
      suppressedFor.as('suppressedFor'),
    ])
    .where(database.dialect.isIn('recipient_id', recipientIds))
    .orderBy('registered_at')
    .execute();
  return groupBy(rows, ({ recipientId }) => recipientId);
}

const deviceRows = batched(findDevices);

export async function devicesOf(service: Service, recipientId: string): Promise<DeviceView[]> {
  return (await deviceRows(service, recipientId)) ?? [];
}

/** By the hash of the token. */
export async function findDeviceOwners(
  { database }: Platform,
  hashes: readonly string[],
): Promise<Map<string, string>> {
  const query = database.urgent.selectFrom('devices').select(['hash', 'recipient_id']);
  const rows = await query.where(database.dialect.isIn('hash', hashes)).execute();
  return new Map(rows.map(({ hash, recipient_id }) => [hash, recipient_id]));
}

/** Everyone who has or had this email address or number, has this device, or was sent something at it. */
export async function recipientIdsByAddress({ database, keyring }: Platform, text: string): Promise<string[]> {
  const hashOn = (channel: Channel): string[] => {
    const address = parseAddress(channel, text);
    return address === undefined ? [] : [keyring.addressHash(channel, address)];
  };
  const hashes = CHANNELS.flatMap(hashOn);
  if (hashes.length === 0) return [];
  const sql = database.urgent;
  const found = await Promise.all([
    sql.selectFrom('addresses').select('recipient_id').where('hash', 'in', hashes).execute(),
    sql.selectFrom('devices').select('recipient_id').where('hash', 'in', hashes).execute(),
    sql
      .selectFrom('batches')
      .innerJoin('deliveries', 'deliveries.batch', 'batches.seq')
      .leftJoin('recipients', 'recipients.id', 'deliveries.recipient_id')
      .select('recipient_id')
      .distinct()
      .where('to_hash', 'in', hashes)
      .where(raw`coalesce(erased_at, 0) < queued_at`)
      .execute(),
  ]);
  return [...new Set(found.flat().map(({ recipient_id }) => recipient_id))].sort();
}

/** `search` is the start of an id, or a whole address. */
export async function listRecipients(
  platform: Platform,
  search: string | null | undefined,
  paging: Paging,
): Promise<Connection<RecipientView>> {
  const all = platform.database.urgent
    .selectFrom('recipients')
    .selectAll()
    .where('listed', '=', 1)
    .where('id', '>', readCursor(paging, textCursor) ?? '')
    .orderBy('id')
    .limit(paging.first + 1);
  const text = search?.trim();
  const owners = text ? await recipientIdsByAddress(platform, text) : [];
  let query = all;
  if (owners.length > 0) query = all.where(platform.database.dialect.isIn('id', owners));
  else if (text) query = all.where('id', '>=', text).where('id', '<', `${text}\u{10ffff}`);
  return connection(await query.execute(), paging, ({ id }) => id, viewOfRow);
}
