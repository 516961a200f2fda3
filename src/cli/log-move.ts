import { Sql } from '../platform/sql/database';
import { Stores } from './settings';

/**
 * What `migrate-log` leaves in `system_keys`, so that no server runs on half a copy, or on a log that has a successor:
 * either would send again what has been sent.
 */
export const ARRIVING = 'log-arriving';
export const MOVED = 'log-moved';

export async function readMark(sql: Sql, name: string): Promise<string | undefined> {
  return (await sql.selectFrom('system_keys').select('value').where('name', '=', name).executeTakeFirst())?.value;
}

export async function writeMark(sql: Sql, name: string, value = ''): Promise<void> {
  await sql
    .insertInto('system_keys')
    .values({ name, value })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ value }))
    .execute();
}

/** Of the database's own log, whichever log is in use. */
export async function lastSqlEventId(sql: Sql): Promise<string | undefined> {
  return (await sql.selectFrom('events').select('id').orderBy('position', 'desc').limit(1).executeTakeFirst())?.id;
}

/** Refuses settings that name another log than the one that this database belongs with. */
export async function checkLogIsHome(sql: Sql, { size }: Stores): Promise<void> {
  if ((await readMark(sql, ARRIVING)) !== undefined)
    throw new Error('tidings migrate-log has not finished copying into DATABASE_URL. Run it again.');
  const moved = (await readMark(sql, MOVED)) !== undefined;
  if (moved && size !== 'full') {
    const remedy = size === 'embedded' ? 'Use the settings of its new home' : 'Set EVENTSTORE_URL';
    throw new Error(`tidings migrate-log has moved this log, and the old copy would send again. ${remedy}.`);
  }
  if (!moved && size === 'full' && (await lastSqlEventId(sql)) !== undefined)
    throw new Error(
      'EVENTSTORE_URL is set, but the log is still in DATABASE_URL. Run tidings migrate-log, or unset it.',
    );
}
