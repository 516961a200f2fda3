import { ALL_EVENTS } from '../../domain/events';
import { readRootKeys } from '../../platform/keys/root-keys';
import { START } from '../../platform/log/event-log';
import { appliedMigrations } from '../../platform/sql/migrate';
import { MIGRATIONS } from '../../platform/sql/migrations';
import { stillRebuilding } from '../../projections/rebuild';
import { checkLogIsHome } from '../log-move';
import { PeekedSettings } from '../peek-settings';
import { checkLog, Connections } from '../stores';
import { attempt, fault, Finding, note, ok } from './finding';

async function checkSecret({ database }: Connections, secret: string | undefined): Promise<Finding> {
  if (secret === undefined) return fault('Secret', 'The stored keys need it. Restore it, or set TIDINGS_SECRET.');
  const keys = await readRootKeys(database.urgent, secret);
  return keys ? ok('Secret', 'opens the stored keys') : note('Secret', 'The first start will make the keys.');
}

async function checkCheckpoints(connections: Connections, { stores }: PeekedSettings): Promise<Finding> {
  await checkLogIsHome(connections.database.urgent, stores);
  await checkLog(connections, stores);
  const rebuilding = await stillRebuilding(connections.database.urgent);
  if (rebuilding.length === 0) return ok('Log', 'has every event that the checkpoints name');
  return note('Log', `Nothing is sent until a projector has rebuilt ${rebuilding.join(', ')}.`);
}

/** What `serve` would check as it starts, with reads alone. */
export async function checkData(connections: Connections, settings: PeekedSettings): Promise<Finding[]> {
  const { database, log } = connections;
  const applied = await appliedMigrations(database);
  const unknown = applied.find((name) => !(name in MIGRATIONS));
  if (unknown) return [fault('Database', `A newer release wrote it (migration ${unknown}). Upgrade this one.`)];

  const hasTables = applied.length > 0;
  const anyKey = hasTables && (await database.urgent.selectFrom('system_keys').select('name').executeTakeFirst());
  if (!anyKey) {
    const hasLog = hasTables || settings.stores.size === 'full';
    if (hasLog && (await log.latest(ALL_EVENTS, START)) !== undefined)
      return [fault('Database', 'The log has events, but the database has none of their keys. Restore it too.')];
    return [ok('Database', 'is empty; the first start will set it up')];
  }
  return Promise.all([
    attempt('Secret', () => checkSecret(connections, settings.secret)),
    attempt('Log', () => checkCheckpoints(connections, settings)),
  ]);
}
