import { RawBuilder, sql } from 'kysely';
import { Cell, ColumnType, Dialect } from './database';

const COLUMN_TYPES: Record<ColumnType, string> = {
  text: 'text collate "C"',
  integer: 'integer',
  bigint: 'bigint',
  json: 'jsonb',
};

/**
 * The subquery hides the array's length from the planner. It then expects a few keys and looks them up, and one plan
 * serves every length, where it would otherwise plan each call anew.
 */
function array(type: ColumnType, cells: readonly Cell[]): RawBuilder {
  const name = sql.raw(type === 'json' ? 'jsonb[]' : `${type}[]`);
  return sql`(select ${cells}::${name})::${name}`;
}

export const postgresDialect: Dialect = {
  name: 'postgres',
  columnType: (type) => sql.raw(COLUMN_TYPES[type]),

  rows(columns, rows) {
    const entries = Object.entries<ColumnType>(columns);
    const arrays = entries.map(([name, type]) =>
      array(
        type,
        rows.map((row) => (row as Record<string, Cell>)[name]),
      ),
    );
    const names = entries.map(([name]) => `"${name}"`);
    const selected = entries.map(([name, type]) => (type === 'text' ? `"${name}" collate "C"` : `"${name}"`));
    return sql`(select ${sql.raw(selected.join())} from unnest(${sql.join(arrays)}) as cells(${sql.raw(
      names.join(),
    )}))`;
  },

  isIn(column, values) {
    // No stored text holds a NUL, and sending one would fail the lookups of everyone who shares the query.
    const storable = (values as readonly Cell[]).filter((value) => typeof value !== 'string' || !value.includes('\0'));
    if (storable.length === 0) return sql<boolean>`false`;
    return sql<boolean>`${sql.ref(column)} = any(${array(
      typeof storable[0] === 'string' ? 'text' : 'bigint',
      storable,
    )})`;
  },

  jsonText: (column, key) => sql<string | null>`((${sql.ref(column)} ->> ${key}::text) collate "C")`,

  jsonNumber(column, key) {
    const field = sql`(${sql.ref(column)} -> ${key}::text)`;
    return sql<number | null>`(case when jsonb_typeof(${field}) = 'number' then ${field}::float8 end)`;
  },

  contains: (text, part) => sql<boolean>`(strpos(${text}, ${part}) > 0)`,

  async expectUpdates(database, table) {
    await sql`alter table ${sql.table(table)} set (fillfactor = 50)`.execute(database);
  },

  async truncate(database, tables) {
    if (tables.length > 0) await sql`truncate ${sql.join(tables.map((table) => sql.table(table)))}`.execute(database);
  },

  // Old row versions, the WAL and its archives are the server's to expire: no statement reaches them all.
  scrub: async () => undefined,
};
