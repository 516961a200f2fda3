import { sql } from 'kysely';
import { isStorable } from '../../domain/checks';
import { Refusal } from '../../domain/refusal';
import { Dialect, Sql } from '../sql/database';
import { Append, AppendResult, MAX_APPEND_BYTES } from './event-log';
import { insertExpected, NEW_EVENT_COLUMNS, NewEventRow } from './log-tables';
import { toPosition } from './sql-access';

/** An append as rows, whose positions count from its own start. */
export interface EncodedAppend {
  stream: string;
  rows: NewEventRow[];
  bytes: number;
}

interface Written {
  /** The head before the group. */
  base: number;
  /** How many events went in. */
  written: number;
}

/** An event's numbers. */
const FIXED_BYTES = 24;

export function encodeAppend({ stream, expectedRevision, events }: Append): EncodedAppend {
  if (events.length === 0) throw new Refusal('INVALID_INPUT', 'An append needs at least one event.');
  let bytes = 0;
  const rows = events.map(({ id, type, schemaVersion, at, actor, data }, index) => {
    const names = `${stream} ${id} ${type} ${actor}`;
    if (!isStorable(names)) throw new Refusal('INVALID_INPUT', 'An id or name holds a character that is not text.');
    const json = JSON.stringify(data);
    bytes += FIXED_BYTES + Buffer.byteLength(names) + Buffer.byteLength(json);
    return {
      position: bytes,
      at,
      revision: expectedRevision + 1 + index,
      schema_version: schemaVersion,
      id,
      stream,
      type,
      actor,
      data: json,
      expected_revision: expectedRevision,
    };
  });
  if (bytes > MAX_APPEND_BYTES) {
    throw new Refusal('LIMIT_EXCEEDED', `The change takes ${bytes} bytes, and the limit is ${MAX_APPEND_BYTES}.`);
  }
  return { stream, rows, bytes };
}

async function writeToPostgres(database: Sql, rows: NewEventRow[], bytes: number): Promise<Written> {
  const names = Object.keys(NEW_EVENT_COLUMNS) as (keyof NewEventRow)[];
  const arrays = names.map((name) => rows.map((row) => row[name]));
  const result = await sql<Written>`select * from append_events(${bytes}, ${sql.join(arrays)})`.execute(database);
  return result.rows[0];
}

function writeToSqlite(database: Sql, dialect: Dialect, rows: NewEventRow[], bytes: number): Promise<Written> {
  return database.transaction().execute(async (transaction) => {
    const head = await sql<{ position: number }>`
      update log_head set position = position + ${bytes} returning position`.execute(transaction);
    const base = head.rows[0].position - bytes;
    const result = await insertExpected(dialect.rows(NEW_EVENT_COLUMNS, rows), sql`${base}`).execute(transaction);
    return { base, written: Number(result.numUpdatedOrDeletedRows) };
  });
}

/** Where each row's event is, if the log has it in that place of its stream, whether from this commit or an earlier one. */
async function locate(database: Sql, dialect: Dialect, rows: NewEventRow[]): Promise<(number | null)[]> {
  const wanted = dialect.rows(
    { item: 'integer', stream: 'text', revision: 'integer', id: 'text' },
    rows.map(({ stream, revision, id }, item) => ({ item, stream, revision, id })),
  );
  const found = await sql<{ position: number | null }>`
    select (select position from events where stream = w.stream and revision = w.revision and id = w.id) as position
    from ${wanted} as w order by w.item`.execute(database);
  return found.rows.map(({ position }) => position);
}

/** Writes appends to different streams in one commit. One that conflicts leaves a gap in the positions. */
export async function commitGroup(database: Sql, dialect: Dialect, group: EncodedAppend[]): Promise<AppendResult[]> {
  const rows: NewEventRow[] = [];
  let bytes = 0;
  for (const append of group) {
    for (const row of append.rows) rows.push(Object.assign({}, row, { position: bytes + row.position }));
    bytes += append.bytes;
  }
  const { base, written } =
    dialect.name === 'postgres'
      ? await writeToPostgres(database, rows, bytes)
      : await writeToSqlite(database, dialect, rows, bytes);
  const offsets =
    written === rows.length ? rows.map(({ position }) => base + position) : await locate(database, dialect, rows);

  let end = 0;
  return group.map((append) => {
    const own = offsets.slice(end, (end += append.rows.length));
    if (own.includes(null)) return { conflict: true };
    return { conflict: false, revision: rows[end - 1].revision, position: toPosition(Number(offsets[end - 1])) };
  });
}
