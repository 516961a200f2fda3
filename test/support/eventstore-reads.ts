import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { StreamIdentifier } from '@eventstore/db-client/generated/shared_pb';
import { ReadReq, ReadResp } from '@eventstore/db-client/generated/streams_pb';
import { ServerWritableStream, status } from '@grpc/grpc-js';
import { asReadFromLog, asReadFromStream, createRecords, LogRecord } from './eventstore-records';

type ReadCall = ServerWritableStream<ReadReq, Buffer>;

interface Subscription {
  matches(record: LogRecord): boolean;
  checkpointEvery: number;
  seen: number;
  stalled: boolean;
}

export const nameOf = (options: { getStreamIdentifier(): StreamIdentifier | undefined }) =>
  Buffer.from(options.getStreamIdentifier()!.getStreamName_asU8()).toString();

const wire = (response: ReadResp) => Buffer.from(response.serializeBinary());
const fail = (call: ReadCall, code: status, details = '') => void call.emit('error', { code, details });

function filterOf(options: ReadReq.Options) {
  const prefixes = options.getFilter()?.getEventType()?.getPrefixList();
  return (record: LogRecord) => !prefixes || prefixes.some((prefix) => record.type.startsWith(prefix));
}

/** Forward reads of a stream, reads of the log, and subscriptions from its end: see Streams.Read.cs and AllReader.cs. */
export function createReads(records: ReturnType<typeof createRecords>) {
  const subscriptions = new Map<ReadCall, Subscription>();
  const counts = { calls: 0, subscriptions: 0, eventsExamined: 0, eventsSent: 0, open: 0, mostOpen: 0 };
  let cuts = 0;
  let eventDelayMs = 0;

  function* fromLog(start: number, step: 1 | -1, matches: (record: LogRecord) => boolean) {
    for (let index = start; index >= 0 && index < records.all.length; index += step) {
      const record = records.all[index];
      counts.eventsExamined++;
      if (!record.scavenged && matches(record)) yield record;
    }
  }

  async function send(call: ReadCall, found: Iterable<LogRecord>, serialize: (record: LogRecord) => Buffer) {
    let left = Number(call.request.getOptions()!.getCount());
    let cut = false;
    let resume: (() => void) | undefined;
    call.on('drain', () => resume?.()).on('cancelled', () => resume?.());
    counts.mostOpen = Math.max(counts.mostOpen, ++counts.open);
    for (const record of found) {
      if (eventDelayMs > 0) await delay(eventDelayMs);
      if (call.cancelled) break;
      counts.eventsSent++;
      if (!call.write(serialize(record))) await new Promise<void>((resolve) => (resume = resolve));
      if (--left === 0) break;
      if ((cut = cuts > 0)) {
        cuts--;
        break;
      }
    }
    counts.open--;
    if (cut) fail(call, status.CANCELLED);
    else call.end();
  }

  function readStream(call: ReadCall, from: ReadReq.Options.StreamOptions) {
    const found = records.readStream(nameOf(from), Number(from.getRevision()));
    if (found) return send(call, found, asReadFromStream);
    const notFound = new ReadResp.StreamNotFound().setStreamIdentifier(from.getStreamIdentifier());
    call.write(wire(new ReadResp().setStreamNotFound(notFound)));
    call.end();
  }

  function readLogForwards(call: ReadCall, options: ReadReq.Options) {
    const position = Number(options.getAll()!.getPosition()?.getCommitPosition() ?? 0);
    const index = records.indexAt(position);
    if (position > 0 && index < records.all.length && records.all[index].position !== position) {
      return fail(call, status.UNKNOWN, 'Unexpected ReadAllResult: Error');
    }
    return send(call, fromLog(index, 1, filterOf(options)), asReadFromLog);
  }

  function subscribe(call: ReadCall, options: ReadReq.Options) {
    const filter = options.getFilter();
    const checkpointEvery = filter ? (filter.getMax() || 32) * filter.getCheckpointintervalmultiplier() : Infinity;
    counts.subscriptions++;
    subscriptions.set(call, { matches: filterOf(options), checkpointEvery, seen: 0, stalled: false });
    call.on('cancelled', () => subscriptions.delete(call));
    const confirmation = new ReadResp.SubscriptionConfirmation().setSubscriptionId(randomUUID());
    call.write(wire(new ReadResp().setConfirmation(confirmation)));
  }

  return {
    counts,

    serve(call: ReadCall) {
      counts.calls++;
      const options = call.request.getOptions()!;
      const [stream, log] = [options.getStream(), options.getAll()];
      const forwards = options.getReadDirection() === ReadReq.Options.ReadDirection.FORWARDS;
      if (options.hasSubscription()) {
        if (log?.hasEnd() && forwards) return subscribe(call, options);
      } else if (forwards) {
        if (stream && !stream.hasEnd()) return readStream(call, stream);
        if (log && !log.hasEnd()) return readLogForwards(call, options);
      } else if (log?.hasEnd()) {
        return send(call, fromLog(records.all.length - 1, -1, filterOf(options)), asReadFromLog);
      }
      return fail(call, status.UNIMPLEMENTED, 'The double does not serve this kind of read.');
    },

    announce(record: LogRecord) {
      for (const [call, subscription] of subscriptions) {
        if (subscription.stalled) continue;
        if (subscription.matches(record)) call.write(asReadFromLog(record));
        if (++subscription.seen % subscription.checkpointEvery === 0) {
          const position = String(record.position);
          const checkpoint = new ReadResp.Checkpoint().setCommitPosition(position).setPreparePosition(position);
          call.write(wire(new ReadResp().setCheckpoint(checkpoint)));
        }
      }
    },

    faults: {
      /** Ends every subscription, by default as the server does to a slow consumer. `OK` is a plain end. */
      dropSubscriptions(code: keyof typeof status = 'ABORTED') {
        for (const call of subscriptions.keys()) {
          if (code === 'OK') call.end();
          else fail(call, status[code]);
        }
        subscriptions.clear();
      },
      /** The present subscriptions stay open and never send again. */
      stallSubscriptions: () => subscriptions.forEach((subscription) => (subscription.stalled = true)),
      /** The next reads that ask for more than one event are cancelled after their first. */
      cutNextReads: (count: number) => void (cuts = count),
      slowReads: (msPerEvent: number) => void (eventDelayMs = msPerEvent),
    },
  };
}
