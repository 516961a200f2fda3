import { sql } from 'kysely';
import { pause } from '../clock';
import { Coordination } from '../coordination/coordination';
import { Logger } from '../logger';
import { Database } from '../sql/database';
import { isUnavailable } from '../sql/errors';
import { Following, Page, PositionedEvent } from './event-log';
import { EventRow } from './log-tables';
import { APPENDED_TOPIC, causeOf, reach, requireOffset, toPosition, toStoredEvent } from './sql-access';
import { WatchHead } from './sql-head';

/** How much of the log one query looks at. */
const WINDOW_BYTES = 4 * 1000 * 1000;
const DEFAULT_MAX_EVENTS = 1000;
const RETRY_MS = 500;

export interface SqlLogOptions {
  database: Database;
  coordination: Coordination;
  logger: Logger;
}

interface Scan {
  events: PositionedEvent[];
  through: number;
  head: number;
}

async function scan(database: Database, following: Following, after: number): Promise<Scan> {
  const { types, bulk, maxEvents = DEFAULT_MAX_EVENTS } = following;
  const end = after + WINDOW_BYTES;
  // The head comes as one more row, so that it and the events are seen at the same instant.
  const query = sql<EventRow | { position: number; id: null }>`
    select * from (
      select position, at, revision, schema_version, id, stream, type, actor, data from events
      where position > ${after} and position <= ${end} and ${database.dialect.isIn('type', types)}
      order by position limit ${maxEvents}
    ) as page
    union all select position, null, null, null, null, null, null, null, null from log_head where id = 1`;
  const { rows } = await reach(query.execute(bulk ? database.bulk : database.urgent));

  const events: PositionedEvent[] = [];
  let head = 0;
  let last = after;
  for (const row of rows.sort((a, b) => a.position - b.position)) {
    if (row.id === null) {
      head = row.position;
    } else {
      events.push(Object.assign(toStoredEvent(row), { position: toPosition(row.position) }));
      last = row.position;
    }
  }
  return { events, head, through: events.length === maxEvents ? last : Math.min(head, end) };
}

export async function* followSqlLog(
  { database, coordination, logger }: SqlLogOptions,
  following: Following,
  watchHead: WatchHead,
  closed: AbortSignal,
): AsyncGenerator<Page> {
  const stops = [following.signal, closed];
  const stopped = (): boolean => following.signal.aborted || closed.aborted;
  const types = new Set(following.types);
  let after = requireOffset(following.after);
  let failing = false;
  let woken = false;
  let resume: (() => void) | undefined;

  function wake(): void {
    woken = true;
    resume?.();
  }

  const unwatch = watchHead((head) => head > after && wake());
  const unlisten = coordination.listen(APPENDED_TOPIC, (payload) => {
    if (!woken && (JSON.parse(payload) as string[]).some((type) => types.has(type))) wake();
  });
  for (const stop of stops) stop.addEventListener('abort', wake);
  try {
    while (!stopped()) {
      woken = false;
      let found: Scan;
      try {
        found = await scan(database, following, after);
        failing = false;
      } catch (error) {
        if (stopped()) return;
        if (!isUnavailable(error)) throw error;
        if (!failing) logger.warn({ err: causeOf(error) }, 'Cannot read the event log; retrying');
        failing = true;
        await pause(RETRY_MS, following.signal);
        continue;
      }
      if (found.through > after && !stopped()) {
        after = found.through;
        yield { events: found.events, through: toPosition(after) };
      }
      if (after >= found.head && !woken) await new Promise<void>((resolve) => (resume = resolve));
    }
  } finally {
    unwatch();
    unlisten();
    for (const stop of stops) stop.removeEventListener('abort', wake);
  }
}
