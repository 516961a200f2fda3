import { createMemoryCoordination } from '../../src/platform/coordination/memory';
import { createLogTables } from '../../src/platform/log/log-tables';
import { createSqlLog } from '../../src/platform/log/sql-log';
import { migrate } from '../../src/platform/sql/migrate';
import { systemClock } from '../../src/platform/clock';
import { logger, scratchSqlite } from './databases';
import { describeEventLog } from './event-log.contract';

describeEventLog('SQLite', async () => {
  const { database, dispose } = await scratchSqlite();
  await migrate(database, { '001': createLogTables });
  const log = createSqlLog({ database, coordination: createMemoryCoordination({ clock: systemClock }), logger });
  return { ...log, close: () => log.close().then(dispose) };
});
