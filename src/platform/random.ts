import { randomBytes } from 'node:crypto';

const POOL_BYTES = 16 * 1024;
let pool = Buffer.alloc(0);
let used = 0;

/** Asking the system costs as much for twelve bytes as for thousands. */
export function pooledRandomBytes(count: number): Buffer {
  if (used + count > pool.length) [pool, used] = [randomBytes(POOL_BYTES), 0];
  return pool.subarray(used, (used += count));
}

/** Safe in URLs and provider tags, and never taken for a command-line option. */
export function randomId(bytes = 12): string {
  return pooledRandomBytes(bytes).toString('hex');
}
