import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { sql as raw } from 'kysely';
import { sweeper } from '../dispatch/retention';
import { ALL_EVENTS } from '../domain/events';
import { systemClock } from '../platform/clock';
import { createKeyring } from '../platform/keys/keyring';
import { createRootKeys, readRootKeys, rewrapRootKeys, RootKeys } from '../platform/keys/root-keys';
import { Position, START } from '../platform/log/event-log';
import { createLogger } from '../platform/logger';
import { migrate } from '../platform/sql/migrate';
import { MIGRATIONS } from '../platform/sql/migrations';
import { PROJECTIONS } from '../projections/all';
import { createCheckpoints, readCheckpoints } from '../projections/checkpoints';
import { wakeWaiting } from '../projections/deliveries/waking';
import { relay } from '../projections/relay';
import { appendingWriter, copyEvents, copyRecipientKeys, countEvents, rowWriter, verifyEvents } from './log-copy';
import { ARRIVING, lastSqlEventId, MOVED, readMark, writeMark } from './log-move';
import { peekSettings, readKeyFile } from './peek-settings';
import { rebuildReadModels } from './rebuild';
import { Environment, Stores } from './settings';
import { connect, Connections, DATABASE_FILE, reach } from './stores';

type Report = (line: string) => void;

/** They act on the world rather than fill a table, so they keep their place and are never replayed. */
const ACTING_FOLLOWERS = [relay, sweeper];
const REPORT_EVERY_MS = 5000;

function sourceOf(folder: string | undefined, target: Stores, env: Environment): Stores {
  const databaseUrl = env.TIDINGS_SOURCE_DATABASE_URL?.trim();
  if (target.size === 'embedded')
    throw new Error('Set DATABASE_URL, AMQP_URL and REDIS_URL, and perhaps EVENTSTORE_URL, to name the target.');
  if (folder !== undefined) {
    if (databaseUrl) throw new Error('Name a data folder or set TIDINGS_SOURCE_DATABASE_URL, but not both.');
    if (!existsSync(join(folder, DATABASE_FILE))) throw new Error(`${resolve(folder)} has no ${DATABASE_FILE}.`);
    return { size: 'embedded', dataDir: resolve(folder) };
  }
  if (target.size !== 'full')
    throw new Error("Name the data folder to copy, or set EVENTSTORE_URL to move PostgreSQL's log there.");
  return { ...target, size: 'services', databaseUrl: databaseUrl || target.databaseUrl, replicaUrl: undefined };
}

/** Call it before anything else uses the pool, while this process has one connection. SQLite has its lock instead. */
async function requireUnused({ database }: Connections, name: string): Promise<void> {
  if (database.dialect.name !== 'postgres') return;
  await reach(name, database.ping());
  const { rows } = await raw`select 1 from pg_stat_activity
    where datname = current_database() and application_name like 'tidings %' and pid <> pg_backend_pid()
  `.execute(database.urgent);
  if (rows.length > 0) throw new Error(`${name} is in use. Stop every Tidings process first.`);
}

async function sourceKeys({ database }: Connections, stores: Stores, secret: string): Promise<RootKeys> {
  const keys = await readRootKeys(database.urgent, secret).catch((error) => {
    const kept = stores.size === 'embedded' ? readKeyFile(stores.dataDir, 'TIDINGS_SECRET') : undefined;
    return kept === undefined ? Promise.reject(error) : readRootKeys(database.urgent, kept);
  });
  if (!keys || (await lastSqlEventId(database.urgent)) === undefined) throw new Error('The source has no log to copy.');
  return keys;
}

/** Gives the target the source's root keys. One that a server has started on but never written to counts as empty. */
async function claimTarget(
  source: Connections,
  { database, log }: Connections,
  size: Stores['size'],
  keys: RootKeys,
  secret: string,
): Promise<void> {
  const occupied = new Error('The target holds other data. Give it an empty database and event store.');
  const ownLast = await lastSqlEventId(database.urgent);
  const stored = await readRootKeys(database.urgent, secret).catch(() => Promise.reject(occupied));
  if (isDeepStrictEqual(stored, keys)) {
    // Beside EventStoreDB, a log in the database can only be the source itself.
    const last = await lastSqlEventId(source.database.urgent);
    if (size === 'full' && ownLast !== undefined && ownLast !== last) throw occupied;
    return;
  }
  const anyKey = await database.urgent.selectFrom('recipient_keys').select('tag').limit(1).executeTakeFirst();
  if (anyKey || ownLast !== undefined || (await log.latest(ALL_EVENTS, START)) !== undefined) throw occupied;
  await database.urgent.transaction().execute(async (sql) => {
    await writeMark(sql, ARRIVING);
    await createRootKeys(sql, secret);
    await rewrapRootKeys(sql, keys, secret);
  });
}

/** The mark keeps them, since in a database that stays the checkpoints are about to be overwritten. */
async function actingPositions({ database }: Connections): Promise<Position[]> {
  const [mark, checkpoints] = [await readMark(database.urgent, MOVED), await readCheckpoints(database.urgent)];
  return mark ? JSON.parse(mark) : ACTING_FOLLOWERS.map(({ name }) => checkpoints.get(name)?.position ?? START);
}

async function copyLog(source: Connections, target: Connections, size: Stores['size'], report: Report): Promise<void> {
  const write = size === 'full' ? appendingWriter(target.log) : rowWriter(target.database);
  let copied = 0;
  const reporting = setInterval(() => report(`Copied ${copied} events so far`), REPORT_EVERY_MS);
  await copyEvents(source.log, target.log, async (events) => {
    await write(events);
    copied += events.length;
  }).finally(() => clearInterval(reporting));
  report(`Copied ${copied} of ${await countEvents(source.database)} events; the target had any others already.`);
}

export async function migrateLog(folder: string | undefined, env: Environment, report: Report): Promise<void> {
  const { stores, secret } = peekSettings(env);
  const from = sourceOf(folder, stores, env);
  if (secret === undefined) throw new Error('TIDINGS_SECRET must be set for the target; try openssl rand -hex 32.');
  const logger = createLogger('error');
  const opened: Connections[] = [];
  async function open(which: Stores): Promise<Connections> {
    opened.push(await connect(which, systemClock, logger));
    return opened[opened.length - 1];
  }

  try {
    const [source, target] = [await open(from), await open(stores)];
    await requireUnused(source, 'The source');
    const shared = 'databaseUrl' in from && 'databaseUrl' in stores && from.databaseUrl === stores.databaseUrl;
    if (!shared) await requireUnused(target, 'DATABASE_URL');
    if (stores.size === 'full') await reach('EVENTSTORE_URL', target.log.ping());
    for (const { database } of opened) await migrate(database, MIGRATIONS);
    await createCheckpoints(target.database.urgent, [...PROJECTIONS, ...ACTING_FOLLOWERS]);
    const keys = await sourceKeys(source, from, secret);
    await claimTarget(source, target, stores.size, keys, secret);

    await copyLog(source, target, stores.size, report);
    const positions = await actingPositions(source);
    const places = await verifyEvents(source, target.log, positions);
    if (!shared) await copyRecipientKeys(source.database, target.database);
    report('Every event and key matches its copy.');

    await writeMark(target.database.urgent, ARRIVING);
    await writeMark(source.database.urgent, MOVED, JSON.stringify(positions));
    if (stores.size === 'full') await writeMark(target.database.urgent, MOVED, JSON.stringify(positions));
    for (const [index, { name }] of ACTING_FOLLOWERS.entries()) {
      const checkpoint = { position: places[index], event_position: START, event_id: '' };
      await target.database.urgent.updateTable('checkpoints').set(checkpoint).where('name', '=', name).execute();
    }
    const platform = { ...target, keyring: createKeyring(target.database, keys) };
    await rebuildReadModels(platform, report);
    await wakeWaiting(platform);
    await target.database.urgent.deleteFrom('system_keys').where('name', '=', ARRIVING).execute();
    report('The log has moved. Start Tidings with these settings; the old ones are refused from now on.');
  } finally {
    await Promise.all(opened.map((connections) => connections.close()));
  }
}
