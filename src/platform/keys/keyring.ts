import { createCipheriv, createDecipheriv, createHmac, createSecretKey } from 'node:crypto';
import { addressIdentity } from '../../domain/address';
import { Channel } from '../../domain/vocabulary';
import { coalesce } from '../coalesce';
import { pooledRandomBytes } from '../random';
import { Database, Sql } from '../sql/database';
import { Tables } from '../sql/tables';
import { bulkWriter } from '../sql/writes';
import { RootKeys } from './root-keys';
import { createSeal, KEY_BYTES, Seal } from './seal';

export type KeyRow = Tables['recipient_keys'];

export interface Keyring {
  /** A keyed hash of 132 bits, in 22 characters of base64url. */
  hash(purpose: string, text: string): string;
  addressHash(channel: Channel, address: string): string;
  signingKey: Buffer;
  /** For what belongs to no one recipient. */
  system: Seal;
  /** Keys are never cached, so an erasure holds in every process at once. */
  find(recipientId: string): Promise<Seal | undefined>;
  findAll(sql: Sql, recipientIds: readonly string[]): Promise<Map<string, Seal>>;
  /** For a query that joins the key table, which saves one of its own. */
  unwrap(rows: readonly KeyRow[]): Map<string, Seal>;
  /** Makes the key if need be, and commits it before giving it out. */
  obtain(recipientId: string, bulk?: boolean): Promise<Seal>;
  destroy(sql: Sql, recipientId: string, tag: string): Promise<void>;
}

const keyRows = bulkWriter('recipient_keys', ['recipient_id'], { recipient_id: 'text', tag: 'text', wrapped: 'text' });

export function createKeyring({ dialect, urgent, bulk }: Database, root: RootKeys): Keyring {
  // A random key has no pattern for the bare block cipher to leak, and GCM on the data catches a damaged one. One
  // cipher object then serves every key, at a tenth of the cost of one GCM operation each.
  const wrapper = createCipheriv('aes-256-ecb', root.wrapping, null).setAutoPadding(false);
  const unwrapper = createDecipheriv('aes-256-ecb', root.wrapping, null).setAutoPadding(false);
  const hashingKey = createSecretKey(root.hashing);

  function hash(purpose: string, text: string): string {
    return createHmac('sha256', hashingKey).update(`${purpose}\n${text}`).digest('base64url').slice(0, 22);
  }

  function unwrap(rows: readonly KeyRow[]): Map<string, Seal> {
    const wrapped = Buffer.alloc(rows.length * KEY_BYTES);
    rows.forEach((row, index) => wrapped.write(row.wrapped, index * KEY_BYTES, KEY_BYTES, 'base64url'));
    const keys = unwrapper.update(wrapped);
    const keyAt = (index: number): Buffer => keys.subarray(index * KEY_BYTES, (index + 1) * KEY_BYTES);
    return new Map(rows.map(({ recipient_id, tag }, index) => [recipient_id, createSeal(tag, keyAt(index))]));
  }

  async function findAll(sql: Sql, ids: readonly string[]): Promise<Map<string, Seal>> {
    if (ids.length === 0) return new Map();
    return unwrap(
      await sql.selectFrom('recipient_keys').selectAll().where(dialect.isIn('recipient_id', ids)).execute(),
    );
  }

  async function obtainAll(sql: Sql, ids: readonly string[]): Promise<Map<string, Seal>> {
    const seals = await findAll(sql, ids);
    // Sorted, so that two writers take their locks in the same order.
    const missing = [...new Set(ids.filter((id) => !seals.has(id)))].sort();
    if (missing.length === 0) return seals;
    const rows = missing.map((recipient_id) => ({
      recipient_id,
      tag: pooledRandomBytes(6).toString('base64url'),
      wrapped: wrapper.update(pooledRandomBytes(KEY_BYTES)).toString('base64url'),
    }));
    await keyRows.insertMissing(sql, dialect, rows);
    return new Map([...seals, ...(await obtainAll(sql, missing))]);
  }

  const oneAtATime = <Found>(all: typeof findAll, sql: Sql): ((id: string) => Promise<Found>) =>
    coalesce(async (ids: string[]) => {
      const seals = await all(sql, ids);
      return ids.map((id) => seals.get(id) as unknown as Found);
    });

  const [obtainUrgently, obtainInBulk] = [urgent, bulk].map((sql) => oneAtATime<Seal>(obtainAll, sql));

  return {
    hash,
    addressHash: (channel, address) => hash('address', addressIdentity(channel, address)),
    signingKey: root.signing,
    system: createSeal('system', root.sealing),
    find: oneAtATime(findAll, urgent),
    findAll,
    unwrap,
    obtain: (id, forBulk) => (forBulk ? obtainInBulk(id) : obtainUrgently(id)),
    async destroy(sql, recipientId, tag) {
      await sql.deleteFrom('recipient_keys').where('recipient_id', '=', recipientId).where('tag', '=', tag).execute();
    },
  };
}
