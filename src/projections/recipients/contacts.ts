import { sql as raw } from 'kysely';
import { Consent, NO_CHOICES } from '../../domain/consent';
import { TemplateUser } from '../../domain/rendering/render';
import { Channel, Instant, Platform as DevicePlatform } from '../../domain/vocabulary';
import { Platform } from '../../platform/platform';
import { Sql } from '../../platform/sql/database';
import { consentOfRow, profileOfRow } from './projection';
import { findDevices } from './queries';

/** Somewhere a message can go. */
export interface Target {
  address: string;
  hash: string;
  platform?: DevicePlatform;
  suppressed: boolean;
}

/** What the gate and the renderer need to know of a recipient on one channel. */
export interface Contact {
  user: TemplateUser;
  /** Of the recipient's stream, if there is one. */
  revision?: number;
  consent: Consent;
  erasedAt: Instant | null;
  targets: Target[];
}

export function stranger(id: string): Contact {
  return { user: { id, attributes: {} }, consent: NO_CHOICES, erasedAt: null, targets: [] };
}

export async function readContacts(
  platform: Platform,
  sql: Sql,
  channel: Channel,
  ids: readonly string[],
): Promise<Map<string, Contact>> {
  const hash = raw<string | null>`${raw.ref(channel === 'SMS' ? 'phone_hash' : 'email_hash')}`;
  const suppressed = raw<number | null>`(select active from suppressions where suppressions.hash = ${hash})`;
  const [rows, devices] = await Promise.all([
    sql
      .selectFrom('recipients')
      .select(['id', 'revision', 'name', 'email', 'phone', 'locale', 'time_zone', 'attributes', 'consent', 'erased_at'])
      .select([hash.as('hash'), suppressed.as('suppressed')])
      .where(platform.database.dialect.isIn('id', ids))
      .execute(),
    channel === 'PUSH' ? findDevices(platform, ids, sql) : undefined,
  ]);

  function targetsOf(row: typeof rows[number]): Target[] {
    if (devices) {
      const own = devices.get(row.id) ?? [];
      return own.map((device) => ({ ...device, address: device.token, suppressed: device.suppressedFor !== null }));
    }
    const address = channel === 'SMS' ? row.phone : row.email;
    return address === null || row.hash === null ? [] : [{ address, hash: row.hash, suppressed: row.suppressed === 1 }];
  }

  const contacts = new Map<string, Contact>();
  for (const row of rows) {
    const user = Object.assign(profileOfRow(row), { id: row.id });
    contacts.set(row.id, {
      user,
      revision: row.revision,
      consent: consentOfRow(row),
      erasedAt: row.erased_at,
      targets: targetsOf(row),
    });
  }
  return contacts;
}
