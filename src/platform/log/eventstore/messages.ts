import { Empty, StreamIdentifier, UUID } from '@eventstore/db-client/generated/shared_pb';
import { BatchAppendReq, ReadReq, ReadResp } from '@eventstore/db-client/generated/streams_pb';
import { Refusal } from '../../../domain/refusal';
import { Envelope, MAX_APPEND_BYTES, NO_STREAM, Position, START, StoredEvent } from '../event-log';

export type Recorded = ReadResp.ReadEvent.RecordedEvent;
export type Proposed = BatchAppendReq.ProposedMessage;

const { Options } = ReadReq;
const NO_LIMIT = Number.MAX_SAFE_INTEGER;

/** How many events the server examines in one step of a filtered read, and between a subscription's checkpoints. */
const SEARCH_WINDOW = 1000;

/** An event appended over gRPC has equal commit and prepare positions, so one 64-bit number names it. */
export const toPosition = (commitPosition: string): Position => commitPosition.padStart(20, '0');
export const isPosition = (text: string): boolean => /^\d{20}$/.test(text);
export const positionOf = (event: Recorded): Position => toPosition(event.getCommitPosition());
export const idOf = (event: Recorded): string | undefined => event.getId()?.getString();
export const typeOf = (event: Recorded): string => event.getMetadataMap().get('type') ?? '';

const textOf = (bytes: Uint8Array): string => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
const identify = (stream: string): StreamIdentifier => new StreamIdentifier().setStreamName(Buffer.from(stream));

export function decode(event: Recorded): StoredEvent {
  const { schemaVersion, at, actor } = JSON.parse(textOf(event.getCustomMetadata_asU8()));
  return {
    id: idOf(event) as string,
    type: typeOf(event),
    schemaVersion,
    at,
    actor,
    data: JSON.parse(textOf(event.getData_asU8())),
    stream: textOf((event.getStreamIdentifier() as StreamIdentifier).getStreamName_asU8()),
    revision: Number(event.getStreamRevision()),
  };
}

export function encode(events: Envelope[]): Proposed[] {
  let bytes = 0;
  const proposed = events.map(({ id, type, data, schemaVersion, at, actor }) => {
    const body = Buffer.from(JSON.stringify(data));
    const metadata = Buffer.from(JSON.stringify({ schemaVersion, at, actor }));
    bytes += body.length + metadata.length;
    const message = new BatchAppendReq.ProposedMessage();
    message.getMetadataMap().set('type', type).set('content-type', 'application/json');
    return message.setId(new UUID().setString(id)).setData(body).setCustomMetadata(metadata);
  });
  if (bytes > MAX_APPEND_BYTES) {
    throw new Refusal('LIMIT_EXCEEDED', `One change may hold ${MAX_APPEND_BYTES} bytes, and this one has ${bytes}.`);
  }
  return proposed;
}

/** It carries no deadline, which the server would compare with its own clock. The server's write timeout applies. */
export function appendRequest(
  correlationId: string,
  stream: string,
  expectedRevision: number,
  events: Proposed[],
): BatchAppendReq {
  const options = new BatchAppendReq.Options().setStreamIdentifier(identify(stream));
  if (expectedRevision === NO_STREAM) options.setNoStream(new Empty());
  else options.setStreamPosition(String(expectedRevision));
  return new BatchAppendReq()
    .setCorrelationId(new UUID().setString(correlationId))
    .setOptions(options)
    .setProposedMessagesList(events)
    .setIsFinal(true);
}

/** The server filters by prefix, since it compiles a regular expression anew for each call. Callers check the type. */
function readRequest(options: ReadReq.Options, types?: readonly string[]): ReadReq {
  if (types) {
    const prefixes = new Options.FilterOptions.Expression().setPrefixList([...types]);
    const filter = new Options.FilterOptions().setEventType(prefixes).setMax(SEARCH_WINDOW);
    options.setFilter(filter.setCheckpointintervalmultiplier(1));
  } else {
    options.setNoFilter(new Empty());
  }
  return new ReadReq().setOptions(options.setUuidOption(new Options.UUIDOption().setString(new Empty())));
}

export function streamFrom(stream: string, revision: number, count = NO_LIMIT): ReadReq {
  const from = new Options.StreamOptions().setStreamIdentifier(identify(stream)).setRevision(String(revision));
  return readRequest(new Options().setStream(from).setCount(String(count)));
}

interface Selection {
  types?: readonly string[];
  count?: number;
}

/** Includes the event at `position`. */
export function logFrom(position: Position, { types, count = NO_LIMIT }: Selection): ReadReq {
  const from = new Options.AllOptions();
  if (position === START) {
    from.setStart(new Empty());
  } else {
    const offset = BigInt(position).toString();
    from.setPosition(new Options.Position().setCommitPosition(offset).setPreparePosition(offset));
  }
  return readRequest(new Options().setAll(from).setCount(String(count)), types);
}

const fromEnd = (): ReadReq.Options => new Options().setAll(new Options.AllOptions().setEnd(new Empty()));

export function logBackwards({ types, count = NO_LIMIT }: Selection): ReadReq {
  return readRequest(fromEnd().setReadDirection(Options.ReadDirection.BACKWARDS).setCount(String(count)), types);
}

export function liveEvents(types: readonly string[]): ReadReq {
  return readRequest(fromEnd().setSubscription(new Options.SubscriptionOptions()), types);
}
