import { setImmediate as nextTurn } from 'node:timers/promises';
import { isUnavailable } from '../sql/errors';
import { AppendResult } from './event-log';
import { EncodedAppend } from './sql-commit';

/** Every commit takes the head's lock, so this bounds how long an urgent one can wait for a bulk one. */
const MAX_GROUP_BYTES = 256 * 1024;

interface Waiting {
  append: EncodedAppend;
  resolve(result: AppendResult): void;
  reject(error: unknown): void;
}

export interface Writer {
  write(append: EncodedAppend): Promise<AppendResult>;
  /** Resolves once every append so far has its answer. */
  idle(): Promise<void>;
}

/** Group commit with no timer: whatever arrives during one commit goes into the next. */
export function createWriter(commit: (group: EncodedAppend[]) => Promise<AppendResult[]>): Writer {
  let waiting: Waiting[] = [];
  let draining: Promise<void> | undefined;

  /** A stream's second append is left for the next group, where it sees what became of the first. */
  function takeGroup(): Waiting[] {
    const group = new Map<string, Waiting>();
    const postponed: Waiting[] = [];
    let bytes = 0;
    let seen = 0;
    for (const entry of waiting) {
      if (group.size > 0 && bytes + entry.append.bytes > MAX_GROUP_BYTES) break;
      seen++;
      if (group.has(entry.append.stream)) {
        postponed.push(entry);
      } else {
        group.set(entry.append.stream, entry);
        bytes += entry.append.bytes;
      }
    }
    waiting = postponed.concat(waiting.slice(seen));
    return [...group.values()];
  }

  async function settle(group: Waiting[]): Promise<void> {
    try {
      const results = await commit(group.map(({ append }) => append));
      group.forEach(({ resolve }, index) => resolve(results[index]));
    } catch (error) {
      if (isUnavailable(error)) {
        // Those in line would each wait out a timeout of their own.
        for (const { reject } of [...group, ...waiting.splice(0)]) reject(error);
      } else if (group.length === 1) {
        group[0].reject(error);
      } else {
        // The database refused some value, which must not fail the other appends.
        for (const entry of group) await settle([entry]);
      }
    }
  }

  async function drain(): Promise<void> {
    do {
      await nextTurn();
      await settle(takeGroup());
    } while (waiting.length > 0);
    draining = undefined;
  }

  return {
    write: (append) =>
      new Promise((resolve, reject) => {
        waiting.push({ append, resolve, reject });
        draining ??= drain();
      }),
    idle: async () => draining,
  };
}
