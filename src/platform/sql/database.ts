import { Kysely, RawBuilder } from 'kysely';
import { Tables } from './tables';

/** A pool of connections, or a transaction. */
export type Sql = Kysely<Tables>;

/**
 * `text` compares bytewise. `bigint` is read as a number. `json` is written and read as JSON text, and only a column
 * of this type can be searched with `jsonText` and `jsonNumber`.
 */
export type ColumnType = 'text' | 'integer' | 'bigint' | 'json';
export type Cell = string | number | null;

/** All that differs between PostgreSQL and SQLite. */
export interface Dialect {
  name: 'postgres' | 'sqlite';
  /** The type to name in `create table`. */
  columnType(type: ColumnType): RawBuilder;
  /** Any number of rows, sent in a fixed number of parameters, as a table to select from or join: `(select ...)`. */
  rows<Row extends object>(columns: { [Name in keyof Row]: ColumnType }, rows: readonly Row[]): RawBuilder;
  /** `column` is one of any number of values, by way of its index. */
  isIn(column: string, values: readonly string[] | readonly number[]): RawBuilder<boolean>;
  /** A top-level field, whatever characters its key has, as bytewise text; numbers give text too. Missing: null. */
  jsonText(column: string, key: string): RawBuilder<string | null>;
  /** A top-level field, or null unless it is a number. */
  jsonNumber(column: string, key: string): RawBuilder<number | null>;
  /** Case-sensitive; no character is special. */
  contains(text: RawBuilder<string | null>, part: string): RawBuilder<boolean>;
  /** Leaves room in the table's pages for each row to be updated in place. */
  expectUpdates(sql: Sql, table: keyof Tables): Promise<void>;
  /** Empties tables quickly, inside a transaction. */
  truncate(sql: Sql, tables: readonly (keyof Tables)[]): Promise<void>;
  /** Leaves no trace of deleted rows in the data folder, where the store can. Not inside a transaction. */
  scrub(sql: Sql): Promise<void>;
}

export interface Database {
  dialect: Dialect;
  /** For requests, consent and urgent lanes. */
  urgent: Sql;
  /** Its own connections, so that bulk work cannot exhaust the others. */
  bulk: Sql;
  /** For audience scans: `bulk` unless a replica is set. */
  replica: Sql;
  ping(): Promise<void>;
  close(): Promise<void>;
}
