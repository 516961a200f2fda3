import { RawBuilder, sql } from 'kysely';
import { ColumnType, Dialect, Sql } from './database';
import { Tables } from './tables';

type Write<Row> = (database: Sql, dialect: Dialect, rows: readonly Row[]) => Promise<void>;

/** Each writes any number of rows in one statement, and nothing for none. Keys must not repeat in `upsert`. */
export interface BulkWriter<Row> {
  insert: Write<Row>;
  insertMissing: Write<Row>;
  upsert: Write<Row>;
  update: Write<Row>;
}

export function bulkWriter<Table extends keyof Tables, Name extends keyof Tables[Table] & string>(
  table: Table,
  key: readonly (keyof Tables[Table] & string)[],
  columns: Record<Name, ColumnType>,
): BulkWriter<Pick<Tables[Table], Name>> {
  const names = Object.keys(columns);
  const rest = names.filter((name) => !(key as readonly string[]).includes(name));
  const list = (of: readonly string[], form: (quoted: string) => string, separator = ','): string =>
    of.map((name) => form(`"${name}"`)).join(separator);
  const insertInto = `insert into ${table} (${list(names, String)}) select * from`;

  function statement(before: string, after: string): Write<Pick<Tables[Table], Name>> {
    const [head, tail] = [sql.raw(before), sql.raw(after)];
    return async (database, dialect, rows) => {
      if (rows.length === 0) return;
      const given: RawBuilder = dialect.rows<Record<string, unknown>>(columns, rows);
      await sql`${head} ${given} as given ${tail}`.execute(database);
    };
  }

  // Without `where true`, SQLite reads `on conflict` as the start of a join condition.
  const onConflict = `where true on conflict (${list(key, String)})`;
  return {
    insert: statement(insertInto, ''),
    insertMissing: statement(insertInto, `${onConflict} do nothing`),
    upsert: statement(insertInto, `${onConflict} do update set ${list(rest, (name) => `${name} = excluded.${name}`)}`),
    update: statement(
      `update ${table} set ${list(rest, (name) => `${name} = given.${name}`)} from`,
      `where ${list(key, (name) => `${table}.${name} = given.${name}`, ' and ')}`,
    ),
  };
}
