import { Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from 'kysely';
import pg from 'pg';
import { Logger } from '../logger';
import { Database, Sql } from './database';
import { postgresDialect } from './postgres-dialect';
import { createPostgresDriver } from './postgres-driver';

export interface PostgresOptions {
  url: string;
  replicaUrl?: string;
  logger: Logger;
}

/** The most that one process opens. Each is made when first needed. */
const CONNECTIONS = { urgent: 8, bulk: 6, replica: 4 };

/** How long `close` waits for statements under way. */
const CLOSE_GRACE_MS = 3000;

function columnParsers(): pg.CustomTypesConfig {
  const { INT8, NUMERIC, JSON, JSONB } = pg.types.builtins;
  const parsers: Record<number, (text: string) => unknown> = {
    [INT8]: Number,
    [NUMERIC]: Number,
    [JSON]: String,
    [JSONB]: String,
  };
  return { getTypeParser: (type: number) => parsers[type] ?? pg.types.getTypeParser(type) };
}

/** Connects on first use. */
export function openPostgres({ url, replicaUrl, logger }: PostgresOptions): Database {
  const pools: pg.Pool[] = [];
  const clients = new Set<pg.PoolClient>();
  let closing: Promise<void> | undefined;

  function open(lane: keyof typeof CONNECTIONS, connectionString: string): Sql {
    const pool = new pg.Pool({
      connectionString,
      application_name: `tidings ${lane}`,
      max: CONNECTIONS[lane],
      connectionTimeoutMillis: 8000,
      idleTimeoutMillis: 60_000,
      keepAlive: true,
      keepAliveInitialDelayMillis: 10_000,
      types: columnParsers(),
    });
    pool.on('error', (err) => logger.warn({ err, lane }, 'Lost an idle connection to PostgreSQL'));
    pool.on('connect', (client) => clients.add(client)).on('remove', (client) => clients.delete(client));
    pools.push(pool);
    return new Kysely({
      dialect: {
        createDriver: () => createPostgresDriver(pool),
        createAdapter: () => new PostgresAdapter(),
        createQueryCompiler: () => new PostgresQueryCompiler(),
        createIntrospector: (database) => new PostgresIntrospector(database),
      },
    });
  }

  async function close(): Promise<void> {
    const cutOff = setTimeout(() => {
      for (const client of clients) if (client instanceof pg.Client) void client.end();
    }, CLOSE_GRACE_MS);
    await Promise.all(pools.map((pool) => pool.end()));
    clearTimeout(cutOff);
  }

  const urgent = open('urgent', url);
  const bulk = open('bulk', url);
  return {
    dialect: postgresDialect,
    urgent,
    bulk,
    replica: replicaUrl ? open('replica', replicaUrl) : bulk,
    ping: async () => void (await sql`select 1`.execute(urgent)),
    close: () => (closing ??= close()),
  };
}
