import { performance } from 'node:perf_hooks';
import pLimit from 'p-limit';
import { Refusal } from '../../../domain/refusal';
import { pause } from '../../clock';
import { Logger } from '../../logger';

export interface Timing {
  /** How long a call may stay silent. It outlasts the server's write timeout of two seconds. */
  answerMs: number;
  /** No attempt starts later than this after the first. */
  retryForMs: number;
  /** How often a follower that hears nothing looks at the head of the log. */
  idleMs: number;
}

export const DEFAULT_TIMING: Timing = { answerMs: 3000, retryForMs: 7000, idleMs: 2000 };

/** An answer that asking again would not change. */
export class Rejection extends Error {
  override name = 'Rejection';
}

export const noAnswer = (waitedMs: number): Error => new Error(`EventStoreDB gave no answer in ${waitedMs} ms.`);

export const backoffMs = (failures: number): number => Math.min(25 * 2 ** failures, 1000) * (0.5 + Math.random() / 2);

export type Persist = <T>(attempt: () => Promise<T>) => Promise<T>;

/** Runs at most `concurrency` attempts at once, and repeats each until it works or is refused as `UNAVAILABLE`. */
export function persistently(concurrency: number, timing: Timing, closed: AbortSignal, logger: Logger): Persist {
  const limit = pLimit(concurrency);
  let lastFailure: unknown;

  return async (attempt) => {
    const giveUpAt = performance.now() + timing.retryForMs;
    const overdue = (): boolean => closed.aborted || performance.now() > giveUpAt;
    for (let failures = 0; ; failures++) {
      try {
        return await limit(async () => {
          // A long queue is served to its end, unless each turn would only wait for a server that is not answering.
          if (lastFailure && overdue()) throw lastFailure;
          const result = await attempt().catch(noteFailure);
          lastFailure = undefined;
          return result;
        });
      } catch (error) {
        if (isFinal(error)) throw error;
        if (overdue()) throw unavailable();
        await pause(backoffMs(failures));
      }
    }
  };

  function noteFailure(error: unknown): never {
    if (isFinal(error)) throw error;
    if (!lastFailure && !closed.aborted) logger.warn({ err: error }, 'A call to EventStoreDB failed');
    lastFailure = error;
    throw error;
  }
}

const isFinal = (error: unknown): boolean => error instanceof Refusal || error instanceof Rejection;
const unavailable = (): Refusal => new Refusal('UNAVAILABLE', 'The event log cannot be reached. Try again shortly.');
