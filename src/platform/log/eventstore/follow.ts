import { performance } from 'node:perf_hooks';
import { StreamsService } from '@eventstore/db-client/generated/streams_grpc_pb';
import { pause } from '../../clock';
import { Logger } from '../../logger';
import { Following, Page, Position, PositionedEvent, START } from '../event-log';
import { Connection } from './connection';
import { decode, liveEvents, logFrom, positionOf, Recorded, typeOf } from './messages';
import { backoffMs, Timing } from './patience';
import { readHead, scan } from './reads';

const MAX_PAGE_BYTES = 4_000_000;
/** The server is silent while it passes over other events, and those already here should not wait for that. */
const LINGER_MS = 100;
const RESUBSCRIBE_MS = 50;

interface Bell {
  ended: boolean;
  /** Resolves to whether it rang since the last wait. */
  wait(timeoutMs: number): Promise<boolean>;
  close(): void;
}

/** A live subscription whose messages are not even decoded. Its confirmation rings too, which covers the gap before. */
function openBell(connection: Connection, { types, signal }: Following): Bell {
  const { path, requestSerialize } = StreamsService.read;
  let confirmed = false;
  let rung = false;
  let wake: (() => void) | undefined;

  function ring(): void {
    confirmed = rung = true;
    wake?.();
  }

  const hangUp = connection.call({
    start: (stub, ...callArguments) =>
      stub
        .makeServerStreamRequest(path, requestSerialize, () => true, liveEvents(types), ...callArguments)
        .on('data', ring),
    onEnd() {
      bell.ended = true;
      if (confirmed) ring();
    },
  });

  const bell: Bell = {
    ended: false,
    async wait(timeoutMs) {
      if (!rung && !signal.aborted) {
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => (timer = setTimeout((wake = resolve), timeoutMs)));
        clearTimeout(timer);
      }
      const rang = rung;
      rung = false;
      return rang;
    },
    close() {
      bell.ended = true;
      signal.removeEventListener('abort', bell.close);
      hangUp();
      wake?.();
    },
  };
  signal.addEventListener('abort', bell.close);
  return bell;
}

async function readPage(
  connection: Connection,
  { types, after, maxEvents = 1000, signal }: Following,
  answerMs: number,
): Promise<{ events: PositionedEvent[]; complete: boolean }> {
  const events: PositionedEvent[] = [];
  let bytes = 0;
  function take(event: Recorded): boolean {
    const position = positionOf(event);
    if (position > after && types.includes(typeOf(event))) {
      events.push({ ...decode(event), position });
      bytes += event.getData_asU8().length;
    }
    return events.length < maxEvents && bytes < MAX_PAGE_BYTES;
  }
  const linger = { ms: LINGER_MS, enough: () => events.length > 0 };
  const complete = await scan(connection, logFrom(after, { types }), { answerMs, take, linger, signal });
  return { events, complete };
}

/**
 * Events come from filtered reads, one page at a time, and a subscription only says when to read. Subscriptions of
 * 21.10 can stall, drop a slow consumer, and send checkpoints ahead of their events, none of which can then lose one.
 * A read that reaches the end of the log has covered the head as it was beforehand, so `through` may move there.
 */
export async function* followLog(
  connection: Connection,
  following: Following,
  { answerMs, idleMs }: Timing,
  logger: Logger,
): AsyncGenerator<Page> {
  const { signal } = following;
  let through = following.after;
  let head: Position = START;
  let headReadAt = -Infinity;
  let expectingEvents = true;
  let failures = 0;
  let bell = openBell(connection, following);

  async function nextPage(): Promise<Page & { complete: boolean }> {
    if (!expectingEvents || failures > 0 || performance.now() - headReadAt >= idleMs) {
      head = await readHead(connection, { answerMs, signal });
      headReadAt = performance.now();
      if (head <= through) return { events: [], through, complete: true };
    }
    // Passing over millions of other events is one long silence, so each try waits longer than the last.
    const patienceMs = answerMs * 2 ** Math.min(failures + 2, 10);
    const { events, complete } = await readPage(connection, { ...following, after: through }, patienceMs);
    const last = events[events.length - 1]?.position ?? through;
    return { events, through: complete && head > last ? head : last, complete };
  }

  try {
    while (!signal.aborted) {
      const page = await nextPage().catch((error) => {
        if (failures++ === 0 && !signal.aborted) logger.warn({ err: error }, 'Cannot follow EventStoreDB; retrying');
      });
      if (signal.aborted) return;
      if (!page) {
        await pause(backoffMs(failures), signal);
        continue;
      }
      failures = 0;
      const stalled = !expectingEvents && page.events.length > 0;
      if (page.through > through) {
        through = page.through;
        yield { events: page.events, through };
      }
      if (stalled || bell.ended) {
        bell.close();
        await pause(RESUBSCRIBE_MS, signal);
        bell = openBell(connection, following);
      }
      expectingEvents = !page.complete || (await bell.wait(idleMs));
    }
  } finally {
    bell.close();
  }
}
