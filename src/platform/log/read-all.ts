import { EventLog, PositionedEvent, START } from './event-log';

/** Every event of these types that the log holds now, in order, a page at a time. */
export async function* readAll(log: EventLog, types: readonly string[]): AsyncIterable<PositionedEvent[]> {
  const head = await log.latest(types, START);
  if (head === undefined) return;
  const reading = new AbortController();
  try {
    for await (const { events, through } of log.follow({ types, after: START, bulk: true, signal: reading.signal })) {
      yield events.filter(({ position }) => position <= head);
      if (through >= head) return;
    }
  } finally {
    reading.abort();
  }
}
