import { performance } from 'node:perf_hooks';
import { CompiledQuery, DatabaseConnection, Driver, QueryResult, TransactionSettings } from 'kysely';
import pg from 'pg';
import { ConnectionLost, isUnavailable } from './errors';

/**
 * A transaction's locks go when its process freezes, whether the server is waiting to read from it or to write to it.
 * Tables here grow far faster than their statistics, and a planner that believes them scans where it should look up.
 */
const SESSION_SETTINGS = `
  set idle_in_transaction_session_timeout = '10s';
  set tcp_user_timeout = '10s';
  set default_transaction_isolation = 'read committed';
  set jit = off;
  set enable_seqscan = off;
  set random_page_cost = 1.1`;

/** A connection that has prepared this many statements is replaced. */
const MAX_STATEMENTS = 300;

/** PostgreSQL keeps a plan until the next `analyze`, even one made for a table that was then nearly empty. */
const PLAN_LIFETIME_MS = 3000;

/** Among other things, a prepared statement whose table a migration has changed. */
const FEATURE_NOT_SUPPORTED = '0A000';

interface Session extends DatabaseConnection {
  run(text: string): Promise<pg.QueryResult>;
  refresh(): Promise<void>;
  retire(): void;
  release(): void;
}

/**
 * `pg` writes each protocol message apart. A process that froze between Execute and Sync would hold its locks with no
 * timeout running, so a statement leaves in one write, which also saves four system calls.
 */
function inOneWrite(query: pg.Query): pg.Query {
  const submit = query.submit.bind(query);
  query.submit = (connection) => {
    connection.stream.cork();
    try {
      return submit(connection);
    } finally {
      connection.stream.uncork();
    }
  };
  return query;
}

/** An escape that JSON has and PostgreSQL's array literals lack, or text that only looks like one. */
const JSON_ONLY_ESCAPE = /\\[bfnrtu]/;

/** The two notations otherwise agree, and `pg` takes ten times as long to write a long array cell by cell. */
function parameterOf(value: unknown): unknown {
  if (!Array.isArray(value)) return value;
  const json = JSON.stringify(value);
  return JSON_ONLY_ESCAPE.test(json) ? value : `{${json.slice(1, -1)}}`;
}

function createSession(client: pg.PoolClient): Session {
  const names = new Map<string, string>();
  let plannedAt: number | undefined;
  let retired = false;
  let lost = false;
  // The pool listens only while a client is idle, and an error with no listener would end the process.
  client.on('error', () => (lost = true));

  function nameOf(text: string): string | undefined {
    if (names.size >= MAX_STATEMENTS) retired = true;
    else if (!names.has(text)) names.set(text, `s${names.size}`);
    return names.get(text);
  }

  async function run(text: string, values: readonly unknown[] = []): Promise<pg.QueryResult> {
    try {
      return await new Promise((resolve, reject) => {
        const callback = (error: Error | null, result: pg.QueryResult): void =>
          error ? reject(error) : resolve(result);
        const config = {
          text,
          values: values.map(parameterOf),
          name: values.length ? nameOf(text) : undefined,
          callback,
        };
        client.query(inOneWrite(new pg.Query(config)));
      });
    } catch (caught) {
      const error = caught as pg.DatabaseError;
      if (isUnavailable(error) || error.code === FEATURE_NOT_SUPPORTED) retired = true;
      if (lost) throw new ConnectionLost(`Lost the connection to PostgreSQL: ${error.message}`);
      // The stack so far is only the socket's.
      Error.captureStackTrace(error);
      throw error;
    }
  }

  return {
    run,
    async executeQuery<Row>({ sql, parameters }: CompiledQuery): Promise<QueryResult<Row>> {
      const { rows = [], rowCount } = await run(sql, parameters);
      return { rows, numUpdatedOrDeletedRows: BigInt(rowCount ?? 0) };
    },
    async refresh() {
      const now = performance.now();
      if (plannedAt !== undefined && now - plannedAt < PLAN_LIFETIME_MS) return;
      await run(plannedAt === undefined ? SESSION_SETTINGS : 'discard plans');
      plannedAt = now;
    },
    retire: () => void (retired = true),
    release: () => client.release(retired || lost),
  };
}

/** Unlike Kysely's own driver, it prepares each statement once for a connection, and drops connections that fail. */
export function createPostgresDriver(pool: pg.Pool): Driver {
  const sessions = new WeakMap<pg.PoolClient, Session>();

  async function connect(): Promise<pg.PoolClient> {
    try {
      return await pool.connect();
    } catch (error) {
      // The server's own refusals, such as a wrong password, keep their code.
      if (error instanceof pg.DatabaseError) throw error;
      throw new ConnectionLost(`Cannot connect to PostgreSQL: ${(error as Error).message}`);
    }
  }

  return {
    init: async () => undefined,
    async acquireConnection() {
      const client = await connect();
      const session = sessions.get(client) ?? createSession(client);
      sessions.set(client, session);
      try {
        await session.refresh();
        return session;
      } catch (error) {
        client.release(true);
        throw error;
      }
    },
    async beginTransaction(session: Session, { isolationLevel }: TransactionSettings) {
      await session.run(isolationLevel ? `begin isolation level ${isolationLevel}` : 'begin');
    },
    async commitTransaction(session: Session) {
      const { command } = await session.run('commit');
      if (command !== 'COMMIT') throw new Error('The transaction was rolled back, since a statement in it failed.');
    },
    async rollbackTransaction(session: Session) {
      // Closing the connection rolls back too, and the caller needs the first error rather than this one.
      await session.run('rollback').catch(session.retire);
    },
    releaseConnection: async (session: Session) => session.release(),
    destroy: async () => undefined,
  };
}
