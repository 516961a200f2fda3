import LruCache from 'lru-cache';
import { Refusal } from '../../domain/refusal';
import { Instant, SECOND_MS } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';
import { getOrCreate } from '../../platform/collections';

/** A bucket refills in a second, so forgetting the longest idle one loses nothing. */
const BUCKETS = 20_000;

interface Bucket {
  tokens: number;
  at: Instant;
}

/** Counts one request against an actor's bucket, which holds a second's worth, or refuses it. */
export function createRateLimiter(clock: Clock): (actor: string, perSecond: number) => void {
  const buckets = new LruCache<string, Bucket>({ max: BUCKETS });
  return (actor, perSecond) => {
    const now = clock.now();
    const bucket = getOrCreate<string, Bucket>(buckets, actor, () => ({ tokens: perSecond, at: now }));
    bucket.tokens = Math.min(perSecond, bucket.tokens + (Math.max(0, now - bucket.at) * perSecond) / SECOND_MS);
    bucket.at = now;
    if (bucket.tokens < 1) {
      const retryAfterMs = Math.ceil(((1 - bucket.tokens) * SECOND_MS) / perSecond);
      throw new Refusal('RATE_LIMITED', `This key or token may make ${perSecond} requests a second.`, { retryAfterMs });
    }
    bucket.tokens -= 1;
  };
}
