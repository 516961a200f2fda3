import { Instant } from '../../domain/vocabulary';

export interface TokenRequest {
  bucket: string;
  ratePerSecond: number;
  /** The most that the bucket holds; it starts full. */
  burst: number;
  wanted: number;
  /** Tokens that this caller must leave for more urgent ones. */
  reserve: number;
}

export interface TokenGrant {
  /** From 0 to `wanted`, a whole number. */
  granted: number;
  /** When nothing was granted: how long until one token could be. */
  waitMs: number;
}

export interface CapRequest {
  counter: string;
  /** A member that the window already holds is admitted again and not counted twice. */
  member: string;
  limit: number;
  windowMs: number;
}

/**
 * What processes share and can afford to lose. While the store is down, calls reject at once, except `signal` and
 * `listen`, which never fail and always work within the process.
 */
export interface Coordination {
  takeTokens(request: TokenRequest): Promise<TokenGrant>;
  /**
   * Sliding-window counters on the injected clock, taken in order and atomically. Answers `null` where the member was
   * admitted, or else when the counter next has room; a refused member is not counted.
   */
  admit(requests: CapRequest[]): Promise<(Instant | null)[]>;
  /** Takes or renews a lock for `ttlMs` of real time. */
  lock(name: string, owner: string, ttlMs: number): Promise<boolean>;
  /** Does nothing unless `owner` holds the lock. */
  unlock(name: string, owner: string): Promise<void>;
  /** The value is forgotten after `ttlMs` of real time. */
  put(key: string, value: Buffer, ttlMs: number): Promise<void>;
  get(key: string): Promise<Buffer | undefined>;
  /** A wake-up for listeners in every process, this one included, at most once each. It may be lost. */
  signal(topic: string, payload: string): void;
  /** Returns a function that stops listening. */
  listen(topic: string, listener: (payload: string) => void): () => void;
  ping(): Promise<void>;
  close(): Promise<void>;
}
