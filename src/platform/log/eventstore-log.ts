import { Logger } from '../logger';
import { Append, AppendResult, EventLog, NO_STREAM, Position, StoredEvent } from './event-log';
import { Appender, createAppender } from './eventstore/appender';
import { connect, Connection } from './eventstore/connection';
import { followLog } from './eventstore/follow';
import {
  decode,
  encode,
  idOf,
  isPosition,
  logBackwards,
  logFrom,
  positionOf,
  Recorded,
  streamFrom,
  typeOf,
} from './eventstore/messages';
import { DEFAULT_TIMING, Persist, persistently, Timing } from './eventstore/patience';
import { findFirst, readHead, scan } from './eventstore/reads';

export interface EventStoreLogOptions {
  /** A connection string of EventStoreDB 21.10 or later. On a secure server, its user must be able to read `$all`. */
  url: string;
  logger: Logger;
  timing?: Partial<Timing>;
}

/** Urgent and bulk work each have their own socket, batch call and queues. */
interface Lane {
  connection: Connection;
  send: Appender;
  writing: Persist;
  reading: Persist;
}

/** The server allows 100 calls on a connection, and followers need two each. */
const STREAM_READS_AT_ONCE = 48;
const LOOKUPS_AT_ONCE = 16;
/** The server has a single writer, where an urgent append waits for the bulk ones that arrived before it. */
const APPENDS_AT_ONCE = { urgent: 512, bulk: 64 };

const GRPC_UNKNOWN = 2;

/** Connects on first use. */
export function createEventStoreLog({ url, logger, ...options }: EventStoreLogOptions): EventLog {
  const timing = { ...DEFAULT_TIMING, ...options.timing };
  const { answerMs } = timing;
  const closing = new AbortController();
  const followers = new Set<AbortController>();
  const queue = (concurrency: number): Persist => persistently(concurrency, timing, closing.signal, logger);

  function openLane(name: 'urgent' | 'bulk'): Lane {
    const connection = connect(url, name === 'bulk');
    const send = createAppender(connection, answerMs);
    return { connection, send, writing: queue(APPENDS_AT_ONCE[name]), reading: queue(STREAM_READS_AT_ONCE) };
  }

  const lanes = { urgent: openLane('urgent'), bulk: openLane('bulk') };
  const laneOf = (bulk?: boolean): Lane => (bulk ? lanes.bulk : lanes.urgent);
  const urgent = lanes.urgent.connection;
  const lookingUp = queue(LOOKUPS_AT_ONCE);

  async function append({ stream, expectedRevision, events, bulk }: Append): Promise<AppendResult> {
    const { connection, send, writing, reading } = laneOf(bulk);
    const proposed = encode(events);
    let written = await writing(() => send(stream, expectedRevision, proposed));
    if (written.conflict && expectedRevision === NO_STREAM) {
      // The server looks for a repeat at revision 0, but a removed stream starts again where it left off.
      const first = await reading(() => findFirst(connection, streamFrom(stream, 0, 1), { answerMs }));
      if (first && idOf(first) === events[0].id) {
        written = await writing(() => send(stream, Number(first.getStreamRevision()) - 1, proposed));
      }
    }
    if (written.conflict) return written;
    return { ...written, position: written.position ?? (await reading(() => readHead(connection, { answerMs }))) };
  }

  /** Looks forwards first, because a backward search that finds nothing would run on past `after`. */
  async function latest(types: readonly string[], after: Position): Promise<Position | undefined> {
    const where = (event: Recorded): boolean => positionOf(event) > after && types.includes(typeOf(event));
    if (!(await findFirst(urgent, logFrom(after, { types }), { answerMs, where }))) return undefined;
    const last = await findFirst(urgent, logBackwards({ types }), { answerMs, where });
    return last && positionOf(last);
  }

  async function holds(position: Position, eventId: string): Promise<boolean> {
    if (!isPosition(position) || position > (await readHead(urgent, { answerMs }))) return false;
    const event = await findFirst(urgent, logFrom(position, { count: 1 }), { answerMs }).catch((error) => {
      // This is how the server answers a position that falls inside a record, as one from another log will.
      if (error.code !== GRPC_UNKNOWN) throw error;
    });
    return !!event && positionOf(event) === position && idOf(event) === eventId;
  }

  return {
    append,

    read(stream, { afterRevision = NO_STREAM, bulk } = {}) {
      const { connection, reading } = laneOf(bulk);
      return reading(async () => {
        const events: StoredEvent[] = [];
        const take = (event: Recorded): boolean => events.push(decode(event)) > 0;
        await scan(connection, streamFrom(stream, afterRevision + 1), { answerMs, take });
        return events;
      });
    },

    async *follow(following) {
      if (following.signal.aborted || closing.signal.aborted) return;
      const follower = new AbortController();
      const stop = (): void => follower.abort();
      followers.add(follower);
      following.signal.addEventListener('abort', stop);
      try {
        yield* followLog(laneOf(following.bulk).connection, { ...following, signal: follower.signal }, timing, logger);
      } finally {
        following.signal.removeEventListener('abort', stop);
        followers.delete(follower);
      }
    },

    latest: (types, after) => lookingUp(() => latest(types, after)),
    holds: (position, eventId) => lookingUp(() => holds(position, eventId)),
    remove: (stream) => lanes.bulk.writing(() => lanes.bulk.connection.softDelete(stream, answerMs)),

    async ping() {
      await readHead(urgent, { answerMs });
    },

    async close() {
      closing.abort();
      for (const follower of followers) follower.abort();
      for (const { connection } of Object.values(lanes)) connection.close();
    },
  };
}
