import { Empty, StreamIdentifier, UUID } from '@eventstore/db-client/generated/shared_pb';
import { ReadResp } from '@eventstore/db-client/generated/streams_pb';

export interface NewRecord {
  id: string;
  type: string;
  contentType: string;
  data: Uint8Array;
  metadata: Uint8Array;
}

export interface LogRecord extends NewRecord {
  stream: string;
  revision: number;
  /** A byte offset, so positions have gaps. */
  position: number;
  createdMs: number;
  scavenged?: boolean;
  wire?: Buffer;
}

interface Stream {
  records: LogRecord[];
  /** Revisions below this are hidden. A soft delete hides them all, until the next append. */
  truncatedBefore: number;
}

const RECORD_HEADER_BYTES = 100;
const NO_POSITION = '18446744073709551615';

/** The storage rules of EventStoreDB 21.10: see IndexWriter.CheckCommit and StorageWriterService in its source. */
export function createRecords(onWrite: (record: LogRecord) => void) {
  const all: LogRecord[] = [];
  const streams = new Map<string, Stream>();
  let nextPosition = 1000;

  function write(name: string, event: NewRecord) {
    const stream = streams.get(name) ?? { records: [], truncatedBefore: 0 };
    streams.set(name, stream);
    const revision = stream.records.length;
    const record = { ...event, stream: name, revision, position: nextPosition, createdMs: Date.now() };
    nextPosition += RECORD_HEADER_BYTES + event.data.length + event.metadata.length;
    stream.records.push(record);
    all.push(record);
    onWrite(record);
    return record;
  }

  function truncate(name: string, before: number) {
    streams.get(name)!.truncatedBefore = before;
    const id = `00000000-0000-4000-8000-${String(all.length).padStart(12, '0')}`;
    const data = Buffer.from(JSON.stringify({ $tb: Math.min(before, Number.MAX_SAFE_INTEGER) }));
    write(`$$${name}`, { id, type: '$metadata', contentType: 'application/json', data, metadata: Buffer.alloc(0) });
  }

  return {
    all,

    /** `expected` is -1 for no stream. */
    append(name: string, expected: number, events: NewRecord[]) {
      const { records, truncatedBefore } = streams.get(name) ?? { records: [], truncatedBefore: 0 };
      const current = records.length - 1;
      const deleted = truncatedBefore === Infinity;
      const stored = events.map(({ id }, index) => {
        const record = records[expected + 1 + index];
        return record?.id === id && !record.scavenged;
      });
      if (stored.length > 0 && stored.every(Boolean)) {
        const { revision, position } = records[expected + events.length];
        return { ok: true, revision, position: revision >= truncatedBefore ? position : undefined };
      }
      const reopens = expected === -1 && deleted && !stored[0];
      if (expected !== current && !reopens) return { ok: false, revision: current };
      const position = events.map((event) => write(name, event)).pop()?.position;
      if (deleted) truncate(name, current + 1);
      return { ok: true, revision: current + events.length, position };
    },

    softDelete(name: string) {
      if (streams.has(name)) truncate(name, Infinity);
      return streams.has(name);
    },

    /** Undefined when the stream is missing or deleted. */
    readStream(name: string, fromRevision: number) {
      const stream = streams.get(name);
      if (!stream || stream.truncatedBefore === Infinity) return undefined;
      return stream.records.slice(Math.max(fromRevision, stream.truncatedBefore));
    },

    /** The index of the first record at or after `position`. */
    indexAt(position: number) {
      let [low, high] = [0, all.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (all[middle].position < position) low = middle + 1;
        else high = middle;
      }
      return low;
    },

    /** Drops hidden events, except each stream's last. */
    scavenge() {
      for (const { records, truncatedBefore } of streams.values()) {
        for (const record of records.slice(0, Math.min(truncatedBefore, records.length - 1))) record.scavenged = true;
      }
    },
  };
}

function serialize(record: LogRecord, position?: string) {
  const event = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new UUID().setString(record.id))
    .setStreamIdentifier(new StreamIdentifier().setStreamName(Buffer.from(record.stream)))
    .setStreamRevision(String(record.revision))
    .setCommitPosition(position ?? NO_POSITION)
    .setPreparePosition(position ?? NO_POSITION)
    .setData(record.data)
    .setCustomMetadata(record.metadata);
  const metadata = event.getMetadataMap();
  metadata.set('type', record.type).set('content-type', record.contentType).set('created', `${record.createdMs}0000`);
  const read = new ReadResp.ReadEvent().setEvent(event);
  if (position) read.setCommitPosition(position);
  else read.setNoPosition(new Empty());
  return Buffer.from(new ReadResp().setEvent(read).serializeBinary());
}

/** Only readers of the whole log get positions. Their copy is kept, since every follower asks for it. */
export const asReadFromLog = (record: LogRecord) => (record.wire ??= serialize(record, String(record.position)));
export const asReadFromStream = (record: LogRecord) => serialize(record);
