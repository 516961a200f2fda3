import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { open, readFile, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { systemClock } from '../platform/clock';
import { readRootKeys, rewrapRootKeys, RootKeys } from '../platform/keys/root-keys';
import { createLogger } from '../platform/logger';
import { Sql } from '../platform/sql/database';
import { migrate } from '../platform/sql/migrate';
import { MIGRATIONS } from '../platform/sql/migrations';
import { peekSettings } from './peek-settings';
import { Environment, KEY_FILES, secretSetting } from './settings';
import { connect, DATABASE_FILE, reach } from './stores';

const NOTHING_STORED = 'There are no stored keys, so there is nothing to rotate. Check the settings.';

/** With `text`, writes it first. */
async function flush(path: string, text?: string): Promise<void> {
  const handle = await open(path, text === undefined ? 'r' : 'w', 0o600);
  try {
    if (text !== undefined) await handle.writeFile(text);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

const opens = (sql: Sql, secret: string): Promise<boolean> => readRootKeys(sql, secret).then(Boolean, () => false);

async function keysUnder(sql: Sql, secret: string): Promise<RootKeys> {
  const keys = await readRootKeys(sql, secret).catch(() => {
    throw new Error('TIDINGS_SECRET must be the present secret, and this one does not open the stored keys.');
  });
  if (!keys) throw new Error(NOTHING_STORED);
  return keys;
}

/** The new secret is on disk before the keys need it, and the old one stays until they no longer do. */
async function rotateFile(sql: Sql, file: string, present: string, wanted: string | undefined): Promise<void> {
  const pending = `${file}.new`;
  async function promote(): Promise<void> {
    await rename(pending, file);
    await flush(dirname(file));
  }

  const interrupted = existsSync(pending) ? (await readFile(pending, 'utf8')).trim() : undefined;
  const finishing = interrupted !== undefined && (await opens(sql, interrupted));
  if (finishing) await promote();
  const keys = await keysUnder(sql, finishing ? interrupted : present);
  const secret = wanted ?? randomBytes(24).toString('hex');
  await flush(pending, `${secret}\n`);
  await flush(dirname(file));
  await rewrapRootKeys(sql, keys, secret);
  await promote();
}

function newSecretOf(env: Environment): string | undefined {
  const parsed = secretSetting.optional().safeParse(env.TIDINGS_NEW_SECRET?.trim() || undefined);
  if (!parsed.success) throw new Error(`TIDINGS_NEW_SECRET ${parsed.error.issues[0].message}.`);
  return parsed.data;
}

export async function rotateSecret(env: Environment, report: (line: string) => void): Promise<void> {
  const [{ stores, secret }, wanted] = [peekSettings(env), newSecretOf(env)];
  const folder = stores.size === 'embedded' ? stores.dataDir : undefined;
  if (folder && !existsSync(join(folder, DATABASE_FILE))) throw new Error(NOTHING_STORED);
  if (secret === undefined) throw new Error('TIDINGS_SECRET must be set to the present secret.');
  if (wanted === secret) throw new Error('TIDINGS_NEW_SECRET is the same as the present secret.');

  const { database, close } = await connect(stores, systemClock, createLogger('error'));
  try {
    await reach('DATABASE_URL', database.ping());
    await migrate(database, MIGRATIONS);
    const sql = database.urgent;
    if (folder && !env.TIDINGS_SECRET?.trim()) {
      const file = join(folder, KEY_FILES.TIDINGS_SECRET);
      await rotateFile(sql, file, secret, wanted);
      report(`The new secret is in ${file}. Back it up; earlier backups still need the old one.`);
      return;
    }
    if (wanted === undefined) throw new Error('Set TIDINGS_NEW_SECRET; try openssl rand -hex 32.');
    if (!(await opens(sql, wanted))) await rewrapRootKeys(sql, await keysUnder(sql, secret), wanted);
    report('Set TIDINGS_SECRET to the new secret and restart every process. Earlier backups still need the old one.');
  } finally {
    await close();
  }
}
