import { Consent, NO_CHOICES } from '../../domain/consent';
import { facetsOf } from '../../domain/filter';
import { Profile } from '../../domain/profile';
import {
  evolveRecipient,
  NOBODY,
  Recipient,
  RECIPIENT_EVENTS,
  RecipientEvent,
  recipientOfStream,
} from '../../domain/recipient';
import { groupBy, isPresent } from '../../platform/collections';
import { openPersonal, Positioned, SealedEvent } from '../../platform/journal';
import { Keyring } from '../../platform/keys/keyring';
import { Platform } from '../../platform/platform';
import { Sql } from '../../platform/sql/database';
import { RecipientRow, Tables } from '../../platform/sql/tables';
import { bulkWriter } from '../../platform/sql/writes';
import { bulkTurn } from '../../platform/turns';
import { Projection } from '../projection';

const recipientRows = bulkWriter('recipients', ['id'], {
  id: 'text',
  revision: 'integer',
  listed: 'integer',
  name: 'text',
  email: 'text',
  phone: 'text',
  locale: 'text',
  time_zone: 'text',
  attributes: 'text',
  facets: 'json',
  email_hash: 'text',
  phone_hash: 'text',
  past_hashes: 'text',
  consent: 'text',
  erased_at: 'bigint',
});
const addressRows = bulkWriter('addresses', ['hash', 'recipient_id'], { hash: 'text', recipient_id: 'text' });
const deviceRows = bulkWriter('devices', ['hash'], {
  hash: 'text',
  recipient_id: 'text',
  platform: 'text',
  token: 'text',
  registered_at: 'bigint',
});

export function profileOfRow(
  row: Pick<RecipientRow, 'name' | 'email' | 'phone' | 'locale' | 'time_zone' | 'attributes'>,
): Profile {
  return {
    name: row.name ?? undefined,
    email: row.email ?? undefined,
    phone: row.phone ?? undefined,
    locale: row.locale ?? undefined,
    timeZone: row.time_zone ?? undefined,
    attributes: JSON.parse(row.attributes),
  };
}

export function consentOfRow({ consent }: Pick<RecipientRow, 'consent'>): Consent {
  return consent === null ? NO_CHOICES : JSON.parse(consent);
}

function hashesOfRow(row: RecipientRow): string[] {
  return [row.email_hash, row.phone_hash, ...(row.past_hashes?.split(' ') ?? [])].filter(isPresent);
}

function addressHashes(keyring: Keyring, profile: Profile | undefined): [email: string | null, phone: string | null] {
  const { email, phone } = profile ?? {};
  return [email ? keyring.addressHash('EMAIL', email) : null, phone ? keyring.addressHash('SMS', phone) : null];
}

function nextRow(
  keyring: Keyring,
  id: string,
  stored: RecipientRow | undefined,
  events: Positioned<RecipientEvent>[],
): RecipientRow {
  let recipient: Recipient = stored
    ? { profile: stored.listed ? profileOfRow(stored) : undefined, consent: consentOfRow(stored) }
    : NOBODY;
  let [emailHash, phoneHash] = [stored?.email_hash ?? null, stored?.phone_hash ?? null];
  let erasedAt = stored?.erased_at ?? null;
  const everHad = new Set<string | null>(stored && hashesOfRow(stored));

  for (const { event, at } of events) {
    recipient = evolveRecipient(recipient, event);
    if (event.type === 'Erased') {
      erasedAt = at;
      everHad.clear();
    }
    if (event.type === 'Erased' || event.type === 'ProfileChanged') {
      [emailHash, phoneHash] = addressHashes(keyring, recipient.profile);
      everHad.add(emailHash).add(phoneHash);
    }
  }

  const { profile, consent } = recipient;
  const past = [...everHad].filter((hash) => hash !== null && hash !== emailHash && hash !== phoneHash);
  return {
    id,
    revision: events[events.length - 1].revision,
    listed: Number(profile !== undefined),
    name: profile?.name ?? null,
    email: profile?.email ?? null,
    phone: profile?.phone ?? null,
    locale: profile?.locale ?? null,
    time_zone: profile?.timeZone ?? null,
    attributes: JSON.stringify(profile?.attributes ?? {}),
    facets: JSON.stringify(facetsOf(profile?.attributes ?? {})),
    email_hash: emailHash,
    phone_hash: phoneHash,
    past_hashes: past.sort().join(' ') || null,
    consent: consent === NO_CHOICES ? null : JSON.stringify(consent),
    erased_at: erasedAt,
  };
}

/** A token moves between recipients, so these apply in the order of the log. */
async function applyToDevices(platform: Platform, sql: Sql, events: Positioned<RecipientEvent>[]): Promise<void> {
  const registered = new Map<string, Tables['devices']>();
  async function saveRegistered(): Promise<void> {
    await deviceRows.upsert(sql, platform.database.dialect, [...registered.values()]);
    registered.clear();
  }

  for (const { event, stream, at } of events) {
    const recipient_id = recipientOfStream(stream);
    if (event.type === 'DeviceRegistered' && event.personal) {
      registered.set(event.device, { hash: event.device, recipient_id, ...event.personal, registered_at: at });
    } else if (event.type === 'DeviceRegistered') {
      await saveRegistered();
      await sql.deleteFrom('devices').where('hash', '=', event.device).execute();
    } else if (event.type === 'DeviceUnregistered') {
      await saveRegistered();

      await sql
        .deleteFrom('devices')
        .where('hash', '=', event.device)
        .where('recipient_id', '=', recipient_id)
        .execute();
    } else if (event.type === 'Erased') {
      await saveRegistered();
      await sql.deleteFrom('devices').where('recipient_id', '=', recipient_id).execute();
      // Here rather than in the command, so that no crash leaves an erasure recorded and the key alive.
      await platform.keyring.destroy(sql, recipient_id, event.keyTag);
    }
  }
  await saveRegistered();
}

async function apply(platform: Platform, sql: Sql, events: Positioned<SealedEvent>[]): Promise<void> {
  const {
    keyring,
    database: { dialect },
  } = platform;
  const ids = [...new Set(events.map(({ stream }) => recipientOfStream(stream)))];
  const seals = await keyring.findAll(sql, ids);
  const known = events.filter(({ revision }) => revision > 0).map(({ stream }) => recipientOfStream(stream));
  const stored = await sql.selectFrom('recipients').selectAll().where(dialect.isIn('id', known)).execute();
  const storedById = new Map(stored.map((row) => [row.id, row]));
  const newAddresses: { hash: string; recipient_id: string }[] = [];
  const erasedAddresses: typeof newAddresses = [];

  const folding = [...groupBy(events, ({ stream }) => recipientOfStream(stream))].map(async ([id, own]) => {
    await bulkTurn();
    for (const recorded of own) recorded.event = openPersonal(recorded.event, seals.get(id));
    const before = storedById.get(id);
    const row = nextRow(keyring, id, before, own);
    const [had, has] = [before ? hashesOfRow(before) : [], hashesOfRow(row)];
    for (const hash of had) if (!has.includes(hash)) erasedAddresses.push({ hash, recipient_id: id });
    for (const hash of has) if (!had.includes(hash)) newAddresses.push({ hash, recipient_id: id });
    return row;
  });
  const rows = await Promise.all(folding);

  for (const { hash, recipient_id } of erasedAddresses) {
    await sql.deleteFrom('addresses').where('hash', '=', hash).where('recipient_id', '=', recipient_id).execute();
  }
  await recipientRows.upsert(sql, dialect, rows);
  await addressRows.insert(sql, dialect, newAddresses);
  await applyToDevices(platform, sql, events);
}

export const recipients: Projection<SealedEvent> = {
  name: 'recipients',
  types: RECIPIENT_EVENTS,
  tables: ['recipients', 'addresses', 'devices'],
  start: (platform) => (sql, events) => apply(platform, sql, events),
};
