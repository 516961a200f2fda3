import LruCache from 'lru-cache';
import { Refusal } from '../domain/refusal';
import { Instant, MINUTE_MS, SECOND_MS } from '../domain/vocabulary';
import { Clock } from './clock';
import { getOrCreate } from './collections';

/** The longest idle bucket is forgotten first, and is by then most likely full. */
const BUCKETS = 20_000;
const PERIODS_MS = { second: SECOND_MS, minute: MINUTE_MS };

interface Bucket {
  tokens: number;
  at: Instant;
}

/** Counts one of `things` against an actor's bucket, which holds a period's worth, or refuses it. */
export function createRateLimiter(
  clock: Clock,
  things: string,
  period: keyof typeof PERIODS_MS,
): (actor: string, most: number) => void {
  const buckets = new LruCache<string, Bucket>({ max: BUCKETS });
  const periodMs = PERIODS_MS[period];
  return (actor, most) => {
    const now = clock.now();
    const bucket = getOrCreate<string, Bucket>(buckets, actor, () => ({ tokens: most, at: now }));
    bucket.tokens = Math.min(most, bucket.tokens + (Math.max(0, now - bucket.at) * most) / periodMs);
    bucket.at = now;
    if (bucket.tokens < 1) {
      const retryAfterMs = Math.ceil(((1 - bucket.tokens) * periodMs) / most);
      throw new Refusal('RATE_LIMITED', `This caller may make ${most} ${things} a ${period}.`, { retryAfterMs });
    }
    bucket.tokens -= 1;
  };
}
