import { Broker } from './broker/broker';
import { Clock } from './clock';
import { Coordination } from './coordination/coordination';
import { Keyring } from './keys/keyring';
import { EventLog } from './log/event-log';
import { Logger } from './logger';
import { Database, Sql } from './sql/database';

/** The stores, whichever size they come in. */
export interface Platform {
  clock: Clock;
  logger: Logger;
  database: Database;
  log: EventLog;
  broker: Broker;
  coordination: Coordination;
  keyring: Keyring;
}

export function poolOf({ database }: Pick<Platform, 'database'>, bulk: boolean): Sql {
  return bulk ? database.bulk : database.urgent;
}
