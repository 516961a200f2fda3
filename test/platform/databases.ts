import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '../../src/platform/logger';
import { Database } from '../../src/platform/sql/database';
import { openPostgres } from '../../src/platform/sql/postgres';
import { openSqlite } from '../../src/platform/sql/sqlite';
import { isolatedPostgres } from '../support/services';

export const logger = createLogger('silent');

/** An empty database, which `dispose` closes and removes. */
export interface Scratch {
  database: Database;
  dispose(): Promise<void>;
}

export async function scratchSqlite() {
  const folder = mkdtempSync(join(tmpdir(), 'tidings-sqlite-'));
  const file = join(folder, 'tidings.db');
  const database = openSqlite({ file });
  async function dispose() {
    await database.close();
    rmSync(folder, { recursive: true });
  }
  return { database, folder, file, dispose };
}

export async function scratchPostgres() {
  const { url, dispose } = await isolatedPostgres();
  const database = openPostgres({ url, logger });
  return { database, url, dispose: () => database.close().then(dispose) };
}
