import { randomBytes, scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { Sql } from '../sql/database';
import { createSeal, KEY_BYTES, Seal } from './seal';

const PURPOSES = ['wrapping', 'hashing', 'signing', 'sealing'] as const;

/** Random and permanent. `TIDINGS_SECRET` only wraps them, so rotating it rewrites one row. */
export type RootKeys = Record<typeof PURPOSES[number], Buffer>;

const ROW = 'root';

async function secretSeal(secret: string, salt: string): Promise<Seal> {
  return createSeal(ROW, await promisify<string, string, number, Buffer>(scrypt)(secret, salt, KEY_BYTES));
}

async function wrap(keys: RootKeys, secret: string): Promise<string> {
  const salt = randomBytes(16).toString('base64url');
  const sealed = (await secretSeal(secret, salt)).seal(PURPOSES.map((purpose) => keys[purpose].toString('base64url')));
  return JSON.stringify({ salt, sealed });
}

function rootKeysFrom(keyAt: (index: number) => Buffer): RootKeys {
  return Object.fromEntries(PURPOSES.map((purpose, index) => [purpose, keyAt(index)])) as RootKeys;
}

export async function readRootKeys(sql: Sql, secret: string): Promise<RootKeys | undefined> {
  const row = await sql.selectFrom('system_keys').select('value').where('name', '=', ROW).executeTakeFirst();
  if (!row) return undefined;
  const { salt, sealed } = JSON.parse(row.value);
  const seal = await secretSeal(secret, salt);
  try {
    const encoded = seal.open<string[]>(sealed) ?? [];
    return rootKeysFrom((index) => Buffer.from(encoded[index], 'base64url'));
  } catch {
    throw new Error(
      'TIDINGS_SECRET is not the one that this data was sealed with. To change it, run tidings rotate-secret.',
    );
  }
}

/** Of processes that start together, one wins and all get its keys. */
export async function createRootKeys(sql: Sql, secret: string): Promise<RootKeys> {
  const keys = rootKeysFrom(() => randomBytes(KEY_BYTES));
  const inserted = await sql
    .insertInto('system_keys')
    .values({ name: ROW, value: await wrap(keys, secret) })
    .onConflict((conflict) => conflict.doNothing())
    .returning('name')
    .execute();
  return (inserted.length === 0 && (await readRootKeys(sql, secret))) || keys;
}

export async function rewrapRootKeys(sql: Sql, keys: RootKeys, newSecret: string): Promise<void> {
  await sql
    .updateTable('system_keys')
    .set({ value: await wrap(keys, newSecret) })
    .where('name', '=', ROW)
    .execute();
}
