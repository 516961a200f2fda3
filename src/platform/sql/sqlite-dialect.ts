import { sql } from 'kysely';
import { Cell, Dialect } from './database';

export const sqliteDialect: Dialect = {
  name: 'sqlite',
  // Only a primary key that is spelled `integer` becomes the row id, and so needs no index.
  columnType: (type) => sql.raw(type === 'integer' || type === 'bigint' ? 'integer' : 'text'),

  rows(columns, rows) {
    const names = Object.keys(columns);
    const cells = rows.map((row) => names.map((name) => (row as Record<string, Cell>)[name]));
    const selected = names.map((name, index) => `json_extract(value, '$[${index}]') as "${name}"`);
    return sql`(select ${sql.raw(selected.join())} from json_each(${JSON.stringify(cells)}))`;
  },

  isIn(column, values) {
    // SQLite's JSON reader ends a string at a NUL, which would find the row of a shorter key.
    const whole = (values as readonly Cell[]).filter((value) => typeof value !== 'string' || !value.includes('\0'));
    return sql<boolean>`${sql.ref(column)} in (select value from json_each(${JSON.stringify(whole)}))`;
  },

  // A JSON path cannot name a key that holds a quote, so these two walk the fields.
  jsonText: (column, key) => sql<string | null>`(
    select case when type in ('true', 'false') then type else cast(value as text) end
    from json_each(${sql.ref(column)}) where key = ${key})`,

  jsonNumber: (column, key) => sql<number | null>`(
    select value from json_each(${sql.ref(column)}) where key = ${key} and type in ('integer', 'real'))`,

  contains: (text, part) => sql<boolean>`(instr(${text}, ${part}) > 0)`,

  // SQLite always updates rows where they are.
  expectUpdates: async () => undefined,

  async truncate(database, tables) {
    for (const table of tables) await sql`delete from ${sql.table(table)}`.execute(database);
  },

  // `secure_delete` clears a row where it lies, but not the copies left behind when it moved between pages. Only a
  // rewrite of the file removes those, and it takes time in proportion to the file's size.
  async scrub(database) {
    await sql`vacuum`.execute(database);
    await sql`pragma wal_checkpoint(truncate)`.execute(database);
  },
};
