import { Sql } from '../sql/database';
import { reach } from './sql-access';

const POLL_MS = 1000;

/** Tells the listener the log's last offset every second, until the function that it gives is called. */
export type WatchHead = (listener: (head: number) => void) => () => void;

/** For when a signal is lost. All of a process's followers share one small query, which keeps an idle server idle. */
export function pollHead(database: Sql): WatchHead {
  const listeners = new Set<(head: number) => void>();
  const query = database.selectFrom('log_head').select('position').where('id', '=', 1);
  let timer: NodeJS.Timeout | undefined;

  async function poll(): Promise<void> {
    // On a failure each follower looks for itself, and reports what it meets.
    const { position } = await reach(query.executeTakeFirstOrThrow()).catch(() => ({ position: Infinity }));
    for (const listener of listeners) listener(position);
  }

  return (listener) => {
    if (listeners.size === 0) timer = setInterval(poll, POLL_MS);
    listeners.add(listener);
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) clearInterval(timer);
    };
  };
}
