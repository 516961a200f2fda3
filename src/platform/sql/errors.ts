import { Refusal } from '../../domain/refusal';

const NETWORK_CODES = /^(ECONN(REFUSED|RESET|ABORTED)|EPIPE|ETIMEDOUT|E(HOST|NET)(UNREACH|DOWN)|ENOTFOUND|EAI_AGAIN)$/;

/**
 * By SQLSTATE: connection trouble (08, but not a protocol violation), no disk, memory or free connection (53), shutdown
 * and start-up (57P), an I/O error, a primary turned read-only, an idle transaction ended, and lost races for locks.
 */
const POSTGRES_CODES = /^(080..|53...|57P0[1235]|58030|25006|25P03|40001|40P01|55P03)$/;

const SQLITE_CODES = /^SQLITE_(BUSY|LOCKED|FULL|IOERR|NOMEM)/;

/** The server could not be reached or did not answer. A statement that was under way may have taken effect. */
export class ConnectionLost extends Error {
  override name = 'ConnectionLost';
}

/** Whether the same work may succeed later. */
export function isUnavailable(error: unknown): boolean {
  if (error instanceof ConnectionLost) return true;
  if (error instanceof Refusal) return error.code === 'UNAVAILABLE';
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' && [NETWORK_CODES, POSTGRES_CODES, SQLITE_CODES].some((codes) => codes.test(code));
}
