import { performance } from 'node:perf_hooks';
import { Clock } from '../clock';
import { Logger } from '../logger';
import { Coordination } from './coordination';
import { createListeners } from './listeners';
import { createCounters } from './memory-counters';

const SWEEP_EVERY_MS = 10_000;

interface Expiring<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value, ttlMs: number): void;
  delete(key: string): void;
  sweep(): void;
}

function createExpiring<Value>(): Expiring<Value> {
  const entries = new Map<string, { value: Value; expiresAt: number }>();
  return {
    get(key) {
      const entry = entries.get(key);
      return entry && entry.expiresAt > performance.now() ? entry.value : undefined;
    },
    set: (key, value, ttlMs) => void entries.set(key, { value, expiresAt: performance.now() + ttlMs }),
    delete: (key) => void entries.delete(key),
    sweep() {
      const now = performance.now();
      for (const [key, { expiresAt }] of entries) if (expiresAt <= now) entries.delete(key);
    },
  };
}

/** For a single process. */
export function createMemoryCoordination({ clock, logger }: { clock: Clock; logger?: Logger }): Coordination {
  const buckets = createExpiring<{ tokens: number; at: number }>();
  const locks = createExpiring<string>();
  const values = createExpiring<Buffer>();
  const counters = createCounters();
  const listeners = createListeners(logger);
  const sweeper = setInterval(() => {
    for (const entries of [buckets, locks, values]) entries.sweep();
    counters.sweep(clock.now());
  }, SWEEP_EVERY_MS).unref();

  return {
    async takeTokens({ bucket, ratePerSecond, burst, wanted, reserve }) {
      const now = performance.now();
      const perMs = ratePerSecond / 1000;
      const last = buckets.get(bucket);
      const tokens = last ? Math.min(burst, last.tokens + (now - last.at) * perMs) : burst;
      const granted = Math.floor(Math.min(wanted, tokens - reserve));
      if (granted <= 0) return { granted: 0, waitMs: Math.max(0, Math.ceil((reserve + 1 - tokens) / perMs)) };
      buckets.set(bucket, { tokens: tokens - granted, at: now }, burst / perMs);
      return { granted, waitMs: 0 };
    },
    async admit(requests) {
      const now = clock.now();
      return requests.map((request) => counters.admit(request, now));
    },
    async lock(name, owner, ttlMs) {
      if ((locks.get(name) ?? owner) !== owner) return false;
      locks.set(name, owner, ttlMs);
      return true;
    },
    async unlock(name, owner) {
      if (locks.get(name) === owner) locks.delete(name);
    },
    // Copied both ways, as Redis would, so that a caller may go on changing its buffer.
    put: async (key, value, ttlMs) => values.set(key, Buffer.from(value), ttlMs),
    async get(key) {
      const value = values.get(key);
      return value && Buffer.from(value);
    },
    signal: listeners.tell,
    listen: listeners.add,
    ping: async () => undefined,
    close: async () => clearInterval(sweeper),
  };
}
