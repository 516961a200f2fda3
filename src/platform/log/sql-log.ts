import { setMaxListeners } from 'node:events';
import { sql } from 'kysely';
import { isStorable } from '../../domain/checks';
import { coalesce } from '../coalesce';
import { Dialect, Sql } from '../sql/database';
import { AppendResult, EventLog, NO_STREAM, StoredEvent } from './event-log';
import { EventRow } from './log-tables';
import { APPENDED_TOPIC, causeOf, reach, requireOffset, toOffset, toPosition, toStoredEvent } from './sql-access';
import { commitGroup, encodeAppend, EncodedAppend } from './sql-commit';
import { followSqlLog, SqlLogOptions } from './sql-follow';
import { pollHead } from './sql-head';
import { createWriter, Writer } from './sql-writer';

interface StreamRead {
  stream: string;
  afterRevision: number;
}

interface Lane {
  writer: Writer;
  read(read: StreamRead): Promise<StoredEvent[]>;
}

async function readStreams(database: Sql, dialect: Dialect, reads: StreamRead[]): Promise<StoredEvent[][]> {
  const wanted = dialect.rows(
    { item: 'integer', stream: 'text', revision: 'integer' },
    reads.map(({ stream, afterRevision }, item) => ({ item, stream, revision: afterRevision })),
  );
  const { rows } = await sql<EventRow & { item: number }>`
    select w.item, e.* from ${wanted} as w cross join events as e
    where e.stream = w.stream and e.revision > w.revision`.execute(database);
  const streams = reads.map((): StoredEvent[] => []);
  for (const row of rows) streams[row.item].push(toStoredEvent(row));
  return streams.map((events) => events.sort((a, b) => a.revision - b.revision));
}

/** The log as a table of the SQL database. Closing it leaves the database and the coordination open. */
export function createSqlLog(options: SqlLogOptions): EventLog {
  const { database, coordination, logger } = options;
  const { dialect } = database;
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const watchHead = pollHead(database.urgent);
  let failing = false;

  async function commit(pool: Sql, group: EncodedAppend[]): Promise<AppendResult[]> {
    const results = await reach(commitGroup(pool, dialect, group)).catch((error) => {
      if (!failing) logger.warn({ err: causeOf(error) }, 'Cannot append to the event log');
      failing = true;
      throw error;
    });
    failing = false;
    const types = new Set<string>();
    group.forEach(({ rows }, index) => results[index].conflict || rows.forEach(({ type }) => types.add(type)));
    if (types.size > 0) coordination.signal(APPENDED_TOPIC, JSON.stringify([...types]));
    return results;
  }

  const [urgent, bulk] = [database.urgent, database.bulk].map(
    (pool): Lane => ({
      writer: createWriter((group) => commit(pool, group)),
      read: coalesce((reads: StreamRead[]) => reach(readStreams(pool, dialect, reads))),
    }),
  );

  return {
    append: async (append) => (append.bulk ? bulk : urgent).writer.write(encodeAppend(append)),

    async read(stream, { afterRevision = NO_STREAM, bulk: isBulk } = {}) {
      return isStorable(stream) ? (isBulk ? bulk : urgent).read({ stream, afterRevision }) : [];
    },

    follow: (following) => followSqlLog(options, following, watchHead, closing.signal),

    async latest(types, after) {
      const query = sql<{ position: number }>`
        select position from events where position > ${requireOffset(after)} and ${dialect.isIn('type', types)}
        order by position desc limit 1`;
      const [last] = (await reach(query.execute(database.urgent))).rows;
      return last && toPosition(last.position);
    },

    async holds(position, eventId) {
      const offset = toOffset(position);
      if (offset === undefined) return false;
      const query = database.urgent.selectFrom('events').select('id').where('position', '=', offset);
      return (await reach(query.executeTakeFirst()))?.id === eventId;
    },

    async remove(stream) {
      if (isStorable(stream)) await reach(database.bulk.deleteFrom('events').where('stream', '=', stream).execute());
    },

    ping: () => reach(database.ping()),

    async close() {
      closing.abort();
      await Promise.all([urgent.writer.idle(), bulk.writer.idle()]);
    },
  };
}
