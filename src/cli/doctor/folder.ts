import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { DATABASE_FILE } from '../stores';
import { fault, Finding, note, ok } from './finding';

const MIB = 1024 * 1024;
const LEAST_FREE_BYTES = 100 * MIB;

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

function checkAccess(dataDir: string): Finding {
  const path = nearestExisting(dataDir);
  if (!statSync(path).isDirectory()) return fault('TIDINGS_DATA_DIR', `${path} is a file. Name a folder.`);
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
  } catch {
    return fault('TIDINGS_DATA_DIR', `Let this user write to ${path}, or name another folder.`);
  }
  return ok('TIDINGS_DATA_DIR', path === dataDir ? dataDir : `${dataDir}, which the first start will make`);
}

/** Node 16 has no `statfs`. */
async function checkDisk(dataDir: string): Promise<Finding> {
  const listing = await promisify(execFile)('df', ['-Pk', nearestExisting(dataDir)]).catch(() => undefined);
  const kibibytes = /(\d+)\s+\d+%/.exec(listing?.stdout ?? '')?.[1];
  if (kibibytes === undefined) return note('Disk', 'Free space is unknown, since df did not give it.');
  const freeBytes = Number(kibibytes) * 1024;
  const free = `${Math.floor(freeBytes / MIB)} MiB free`;
  if (freeBytes < LEAST_FREE_BYTES)
    return fault('Disk', `Only ${free}, and a full disk refuses every send. Free some space, or enlarge the disk.`);
  const usedBytes = statSync(nearestExisting(join(dataDir, DATABASE_FILE))).size;
  if (freeBytes < 2 * usedBytes) return note('Disk', `${free}. Erasing rewrites the database, and needs more.`);
  return ok('Disk', free);
}

export async function checkFolder(dataDir: string): Promise<Finding[]> {
  return [checkAccess(dataDir), await checkDisk(dataDir)];
}
