/** Stable: clients branch on these. `UNAVAILABLE` and `RATE_LIMITED` are worth retrying. */
export type RefusalCode =
  | 'INVALID_INPUT'
  | 'INVALID_ADDRESS'
  | 'INVALID_TIME_ZONE'
  | 'INVALID_FILTER'
  | 'INVALID_TEMPLATE'
  | 'INVALID_CURSOR'
  | 'MISSING_VARIABLE'
  | 'UNDECLARED_VARIABLE'
  | 'RENDER_FAILED'
  | 'UNKNOWN_TEMPLATE'
  | 'UNKNOWN_LAYOUT'
  | 'UNKNOWN_RECIPIENT'
  | 'UNKNOWN_CATEGORY'
  | 'UNKNOWN_CHANNEL'
  | 'UNKNOWN_JOB'
  | 'UNKNOWN_NOTIFICATION'
  | 'UNKNOWN_PROVIDER'
  | 'UNKNOWN_API_KEY'
  | 'TEMPLATE_EXISTS'
  | 'TEMPLATE_ARCHIVED'
  | 'NO_PROVIDER'
  | 'UNSUBSCRIBE_NOT_CONFIGURED'
  | 'OPT_OUT_NOT_ALLOWED'
  | 'IDEMPOTENCY_CONFLICT'
  | 'CAMPAIGN_RUNNING'
  | 'AUDIENCE_TOO_LARGE'
  | 'JOB_FINISHED'
  | 'TOO_LATE'
  | 'LIMIT_EXCEEDED'
  | 'UNAUTHENTICATED'
  | 'FORBIDDEN'
  | 'RATE_LIMITED'
  | 'UNAVAILABLE';

/** A request that is declined for a reason the caller can act on. Only the edge turns it into a wire error. */
export class Refusal extends Error {
  constructor(readonly code: RefusalCode, message: string, readonly details: Record<string, string | number> = {}) {
    super(message);
    this.name = 'Refusal';
  }
}

/** Lets one item of a list be refused alone. */
export function refusalOf(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  throw error;
}
