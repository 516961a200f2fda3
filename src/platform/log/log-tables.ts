import { RawBuilder, sql } from 'kysely';
import { ColumnType, Dialect, Sql } from '../sql/database';

export interface EventRow {
  /** How many bytes the log held once this event was in it, so a range of positions bounds both a scan and its result. */
  position: number;
  at: number;
  revision: number;
  schema_version: number;
  id: string;
  stream: string;
  type: string;
  actor: string;
  /** JSON, kept as text because `jsonb` refuses the escape of a NUL. */
  data: string;
}

export interface LogTables {
  events: EventRow;
  /** One row. Writers hold its lock until they commit, so positions become visible in order. */
  log_head: { id: number; position: number };
}

/** An event on its way in. Its `position` counts from the start of its group. */
export interface NewEventRow extends EventRow {
  expected_revision: number;
}

/** The widest come first, which spares PostgreSQL any padding. */
const EVENT_COLUMNS: Record<keyof EventRow, ColumnType> = {
  position: 'bigint',
  at: 'bigint',
  revision: 'integer',
  schema_version: 'integer',
  id: 'text',
  stream: 'text',
  type: 'text',
  actor: 'text',
  data: 'text',
};

export const NEW_EVENT_COLUMNS: Record<keyof NewEventRow, ColumnType> = {
  ...EVENT_COLUMNS,
  expected_revision: 'integer',
};

/** Inserts those `rows` whose stream ended at the expected revision before the statement began. */
export function insertExpected(rows: RawBuilder, base: RawBuilder): RawBuilder {
  const names = Object.keys(EVENT_COLUMNS).filter((name) => name !== 'position');
  return sql`
    insert into events (position, ${sql.raw(names.join())})
    select ${base} + given.position, ${sql.raw(names.map((name) => `given.${name}`).join())} from ${rows} as given
    where given.expected_revision = coalesce(
      (select revision from events where stream = given.stream order by revision desc limit 1), -1)`;
}

/**
 * A function, because one statement would check revisions against what it saw before it had the head's lock, and
 * several would hold that lock across the network.
 */
async function createAppendFunction(database: Sql): Promise<void> {
  const columns = Object.entries(NEW_EVENT_COLUMNS);
  const parameters = sql.raw(columns.map(([name, type]) => `new_${name} ${type}[]`).join());
  const rows = sql.raw(`(select ${columns.map(([name]) => `unnest(new_${name}) as "${name}"`).join()})`);
  await sql`
    create function append_events(bytes bigint, ${parameters}, out base bigint, out written integer)
    language plpgsql set plan_cache_mode = force_generic_plan as $$
    begin
      update log_head set position = position + bytes where id = 1 returning position - bytes into base;
      ${insertExpected(rows, sql`base`)};
      get diagnostics written = row_count;
    end $$`.execute(database);
}

/** Large events are compressed under the head's lock, so the quicker method is taken where the server has it. */
async function preferLz4(database: Sql): Promise<void> {
  await sql`
    do $$ begin
      alter table events alter column data set compression lz4;
    exception when feature_not_supported then null;
    end $$`.execute(database);
}

export async function createLogTables(database: Sql, dialect: Dialect): Promise<void> {
  const columns = Object.entries(EVENT_COLUMNS).map(
    ([name, type]) => sql`${sql.id(name)} ${dialect.columnType(type)} not null`,
  );
  await sql`create table events (${sql.join(columns)}, primary key (position), unique (stream, revision))`.execute(
    database,
  );
  await sql`create table log_head (id integer primary key, position bigint not null)`.execute(database);
  await database.insertInto('log_head').values({ id: 1, position: 0 }).execute();
  if (dialect.name !== 'postgres') return;
  await preferLz4(database);
  await createAppendFunction(database);
}
