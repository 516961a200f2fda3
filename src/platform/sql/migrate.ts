import { DEFAULT_MIGRATION_TABLE, Migrator, sql } from 'kysely';
import { Database, Dialect, Sql } from './database';

/** They run in the order of their names, all in one transaction. */
export type Migrations = Record<string, (sql: Sql, dialect: Dialect) => Promise<void>>;

export async function appliedMigrations({ urgent, dialect }: Database): Promise<string[]> {
  const table =
    dialect.name === 'postgres'
      ? sql`select 1 where to_regclass(${DEFAULT_MIGRATION_TABLE}) is not null`
      : sql`select 1 from sqlite_master where name = ${DEFAULT_MIGRATION_TABLE}`;
  if ((await table.execute(urgent)).rows.length === 0) return [];
  const { rows } = await sql<{ name: string }>`select name from ${sql.table(DEFAULT_MIGRATION_TABLE)}`.execute(urgent);
  return rows.map(({ name }) => name);
}

/** Any number of processes may call this at once: the migrator takes a lock, and the others then find nothing to do. */
export async function migrate(database: Database, migrations: Migrations): Promise<void> {
  const names = Object.keys(migrations);
  const applied = await appliedMigrations(database);
  const unknown = applied.find((name) => !names.includes(name));
  if (unknown) {
    throw new Error(
      `The database was written by a newer release of Tidings (it has migration ${unknown}). Upgrade this one.`,
    );
  }
  if (applied.length === names.length) return;

  const steps = names.map((name) => [name, { up: (db: Sql) => migrations[name](db, database.dialect) }]);
  const provider = { getMigrations: async () => Object.fromEntries(steps) };
  const { error } = await new Migrator({ db: database.urgent, provider }).migrateToLatest();
  if (error) throw error;
}
