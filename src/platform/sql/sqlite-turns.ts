import { performance } from 'node:perf_hooks';
import { setImmediate as nextTurn } from 'node:timers/promises';

export type Lane = 'urgent' | 'bulk';

/** How long a chain of statements may keep the event loop to itself. */
const SLICE_MS = 5;

/** Under endless urgent work, bulk work still gets one turn this often. */
const BULK_PATIENCE_MS = 250;

export interface Turns {
  /** Resolves when the caller has the connection to itself. */
  take(lane: Lane): Promise<void>;
  release(): void;
  /** To be awaited before each statement. */
  pace(): Promise<void> | undefined;
}

/** Shares one synchronous connection. Urgent callers go first, and each bulk caller waits for a turn of the event loop. */
export function createTurns(): Turns {
  const waiting: Record<Lane, (() => void)[]> = { urgent: [], bulk: [] };
  let holder: Lane | undefined;
  let bulkScheduled = false;
  let bulkWaitingSince = 0;
  let sliceStartedAt: number | undefined;

  function grant(lane: Lane): void {
    holder = lane;
    waiting[lane].shift()?.();
  }

  function advance(): void {
    if (holder) return;
    if (waiting.urgent.length > 0) {
      const overdue = waiting.bulk.length > 0 && performance.now() - bulkWaitingSince > BULK_PATIENCE_MS;
      grant(overdue ? 'bulk' : 'urgent');
    } else if (waiting.bulk.length > 0 && !bulkScheduled) {
      bulkScheduled = true;
      setImmediate(() => {
        bulkScheduled = false;
        if (!holder && waiting.bulk.length > 0) grant('bulk');
      });
    }
  }

  return {
    take: (lane) =>
      new Promise((resolve) => {
        if (lane === 'bulk' && waiting.bulk.length === 0) bulkWaitingSince = performance.now();
        waiting[lane].push(resolve);
        advance();
      }),
    release() {
      // However long a bulk turn was, it does not earn the next one.
      if (holder === 'bulk') bulkWaitingSince = performance.now();
      holder = undefined;
      advance();
    },
    pace() {
      if (sliceStartedAt === undefined) {
        sliceStartedAt = performance.now();
        setImmediate(() => (sliceStartedAt = undefined));
      }
      return performance.now() - sliceStartedAt > SLICE_MS ? nextTurn() : undefined;
    },
  };
}
