import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Instant } from '../domain/vocabulary';

/** Every time that is stored or compared comes from here. Timers only set the pace of polling. */
export interface Clock {
  now(): Instant;
}

export const systemClock: Clock = { now: () => Date.now() };

/** Resolves after `ms`, or at once when `signal` aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await delay(ms, undefined, { signal }).catch(() => undefined);
}

export async function untilAborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, 'abort');
}
