import { setTimeout as delay } from 'node:timers/promises';

/** Polls until `check` neither throws nor returns false, null or undefined, and gives what it returned. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 60_000): Promise<NonNullable<T>> {
  const deadline = Date.now() + timeoutMs;
  for (let waitMs = 5; ; waitMs = Math.min(waitMs * 1.5, 100)) {
    try {
      const result: any = await check();
      if (result !== false && result !== null && result !== undefined) return result;
      if (Date.now() > deadline) throw new Error(`Still not true after ${timeoutMs} ms: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await delay(waitMs);
  }
}
