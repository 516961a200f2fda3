import { join } from 'node:path';
import { sweeper } from '../dispatch/retention';
import { ALL_EVENTS } from '../domain/events';
import { Clock } from '../platform/clock';
import { createKeyring } from '../platform/keys/keyring';
import { createRootKeys, readRootKeys, RootKeys } from '../platform/keys/root-keys';
import { START } from '../platform/log/event-log';
import { createSqlLog } from '../platform/log/sql-log';
import { Logger } from '../platform/logger';
import { Platform } from '../platform/platform';
import { migrate } from '../platform/sql/migrate';
import { MIGRATIONS } from '../platform/sql/migrations';
import { PROJECTIONS } from '../projections/all';
import { createCheckpoints, strayCheckpoints } from '../projections/checkpoints';
import { relay } from '../projections/relay';
import { checkLogIsHome } from './log-move';
import { Settings, Stores } from './settings';

export const DATABASE_FILE = 'tidings.db';

export type Connections = Omit<Platform, 'keyring'> & { close(): Promise<void> };
export type OpenPlatform = Platform & { rootKeys: RootKeys; close(): Promise<void> };

type Adapters = Pick<Platform, 'database' | 'broker' | 'coordination'>;

/** Each size loads only its own drivers. */
async function openAdapters(stores: Stores, clock: Clock, logger: Logger): Promise<Adapters> {
  if (stores.size === 'embedded') {
    return {
      database: (await import('../platform/sql/sqlite')).openSqlite({ file: join(stores.dataDir, DATABASE_FILE) }),
      broker: (await import('../platform/broker/memory')).createMemoryBroker({ logger }),
      coordination: (await import('../platform/coordination/memory')).createMemoryCoordination({ clock, logger }),
    };
  }
  return {
    database: (await import('../platform/sql/postgres')).openPostgres({
      url: stores.databaseUrl,
      replicaUrl: stores.replicaUrl,
      logger,
    }),
    broker: (await import('../platform/broker/rabbitmq')).createRabbitBroker({ url: stores.amqpUrl, logger }),
    coordination: (await import('../platform/coordination/redis')).createRedisCoordination({
      url: stores.redisUrl,
      clock,
      logger,
    }),
  };
}

/** Reads and writes nothing yet. */
export async function connect(stores: Stores, clock: Clock, logger: Logger): Promise<Connections> {
  const { database, broker, coordination } = await openAdapters(stores, clock, logger);
  const url = stores.size === 'full' ? stores.eventStoreUrl : undefined;
  const log = url
    ? (await import('../platform/log/eventstore-log')).createEventStoreLog({ url, logger })
    : createSqlLog({ database, coordination, logger });
  async function close(): Promise<void> {
    await Promise.all([log.close(), broker.close()]);
    await Promise.all([coordination.close(), database.close()]);
  }
  return { clock, logger, database, log, broker, coordination, close };
}

async function rootKeysOf({ database, log }: Connections, secret: string): Promise<RootKeys> {
  const stored = await readRootKeys(database.urgent, secret);
  if (stored) return stored;
  // New keys would make every profile look erased, and match no suppression.
  const used = (await log.latest(ALL_EVENTS, START)) !== undefined;
  const keys = used ? await readRootKeys(database.urgent, secret) : await createRootKeys(database.urgent, secret);
  if (!keys) throw new Error('The log has events, but DATABASE_URL has none of their keys. Restore that database too.');
  return keys;
}

export async function checkLog({ database, log }: Connections, stores: Stores): Promise<void> {
  const stray = await strayCheckpoints({ database, log });
  if (stray.length === 0) return;
  const remedy = 'If this is the right log and it was restored from an earlier time, run tidings rebuild.';
  const setting = stores.size === 'embedded' ? 'TIDINGS_DATA_DIR' : 'EVENTSTORE_URL and DATABASE_URL';
  throw new Error(
    `The read models (${stray.join(', ')}) name events that the log does not have: check ${setting}. ${remedy}`,
  );
}

export async function reach(setting: string, ping: Promise<void>): Promise<void> {
  await ping.catch((error: Error) => Promise.reject(new Error(`${setting} cannot be reached: ${error.message}`)));
}

/** Migrates, and refuses stores that do not belong together. The broker and Redis need not be up. */
export async function openPlatform(
  { stores, secret }: Pick<Settings, 'stores' | 'secret'>,
  clock: Clock,
  logger: Logger,
  { forRebuild = false } = {},
): Promise<OpenPlatform> {
  const connections = await connect(stores, clock, logger);
  try {
    const { database, log } = connections;
    if (stores.size !== 'embedded') await reach('DATABASE_URL', database.ping());
    if (stores.size === 'full') await reach('EVENTSTORE_URL', log.ping());
    await migrate(database, MIGRATIONS);
    await checkLogIsHome(database.urgent, stores);
    await createCheckpoints(database.urgent, [...PROJECTIONS, relay, sweeper]);
    const rootKeys = await rootKeysOf(connections, secret);
    if (!forRebuild) await checkLog(connections, stores);
    return { ...connections, rootKeys, keyring: createKeyring(database, rootKeys) };
  } catch (error) {
    await connections.close();
    throw error;
  }
}
