import { chmodSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import {
  CompiledQuery,
  DatabaseConnection,
  DialectAdapter,
  Driver,
  Kysely,
  QueryResult,
  sql,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import LruCache from 'lru-cache';
import { Database, Sql } from './database';
import { sqliteDialect } from './sqlite-dialect';
import { createTurns, Lane, Turns } from './sqlite-turns';

const PRAGMAS = [
  // Held until the process closes the file or dies, so there is no stale lock to clear.
  'locking_mode = exclusive',
  'journal_mode = wal',
  'synchronous = full',
  'secure_delete = on',
];

/** Kysely's own adapter denies both, though this SQLite has them. The file's lock already guards migrations. */
const ADAPTER: DialectAdapter = {
  supportsTransactionalDdl: true,
  supportsReturning: true,
  acquireMigrationLock: async () => undefined,
  releaseMigrationLock: async () => undefined,
};

function openFile(file: string): Sqlite.Database {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // Opening and closing a file that exists would drop any lock that this process holds on it.
  if (!existsSync(file)) writeFileSync(file, '', { flag: 'a', mode: 0o600 });
  chmodSync(file, 0o600);
  const handle = new Sqlite(file, { timeout: 0 });
  try {
    for (const pragma of PRAGMAS) handle.pragma(pragma);
    handle.exec('begin exclusive; commit');
    return handle;
  } catch (error) {
    handle.close();
    if ((error as { code?: string }).code !== 'SQLITE_BUSY') throw error;
    throw new Error(`${file} is in use by another process. Stop that one, or give this one its own data folder.`);
  }
}

function createConnection(handle: Sqlite.Database, turns: Turns): DatabaseConnection {
  const statements = new LruCache<string, Sqlite.Statement>({ max: 500 });
  return {
    async executeQuery<Row>({ sql: text, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
      await turns.pace();
      let statement = statements.get(text);
      if (!statement) statements.set(text, (statement = handle.prepare(text)));
      if (statement.reader) return { rows: statement.all(parameters) };
      return { rows: [], numUpdatedOrDeletedRows: BigInt(statement.run(parameters).changes) };
    },
  };
}

/** One connection serves every lane, so a transaction that waits for a query made outside itself waits for ever. */
export function openSqlite({ file }: { file: string }): Database {
  const handle = openFile(file);
  const turns = createTurns();
  const connection = createConnection(handle, turns);

  function open(lane: Lane): Sql {
    const driver: Driver = {
      init: async () => undefined,
      acquireConnection: () => turns.take(lane).then(() => connection),
      beginTransaction: async () => void handle.exec('begin'),
      commitTransaction: async () => void handle.exec('commit'),
      // A full disk may have rolled it back already.
      rollbackTransaction: async () => void (handle.inTransaction && handle.exec('rollback')),
      releaseConnection: async () => turns.release(),
      destroy: async () => undefined,
    };
    return new Kysely({
      dialect: {
        createDriver: () => driver,
        createAdapter: () => ADAPTER,
        createQueryCompiler: () => new SqliteQueryCompiler(),
        createIntrospector: (database) => new SqliteIntrospector(database),
      },
    });
  }

  const urgent = open('urgent');
  const bulk = open('bulk');
  return {
    dialect: sqliteDialect,
    urgent,
    bulk,
    replica: bulk,
    ping: async () => void (await sql`select 1`.execute(urgent)),
    async close() {
      await turns.take('bulk');
      try {
        handle.close();
      } finally {
        turns.release();
      }
    },
  };
}
