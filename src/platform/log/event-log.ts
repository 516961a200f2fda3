import { Instant } from '../../domain/vocabulary';

/** Opaque, but a later event's position compares greater as a string. */
export type Position = string;
export const START: Position = '';

/** The expected revision of a stream that does not exist. The first event has revision 0. */
export const NO_STREAM = -1;

/** EventStoreDB's limit, less room for its framing. Every adapter refuses more with `LIMIT_EXCEEDED`. */
export const MAX_APPEND_BYTES = 1000 * 1000;

export interface Envelope<Data = unknown> {
  /** A UUID, random per decision and reused only to retry that same append. */
  id: string;
  type: string;
  schemaVersion: number;
  at: Instant;
  actor: string;
  /** Any JSON object. */
  data: Data;
}

export interface StoredEvent<Data = unknown> extends Envelope<Data> {
  stream: string;
  revision: number;
}

/** EventStoreDB gives positions only to readers of the whole log. */
export interface PositionedEvent<Data = unknown> extends StoredEvent<Data> {
  position: Position;
}

export interface Append {
  stream: string;
  expectedRevision: number;
  events: Envelope[];
  /** Bulk appends never share a queue, a connection or a commit with urgent ones. */
  bulk?: boolean;
}

/** `revision` and `position` are those of the last event. */
export type AppendResult = { conflict: false; revision: number; position: Position } | { conflict: true };

export interface Page {
  events: PositionedEvent[];
  /** Every matching event up to here has been given. It may advance in a page with no events. */
  through: Position;
}

export interface Following {
  types: readonly string[];
  after: Position;
  /** A page holds what has arrived, up to this many events (default 1,000) and about 4 MB. It never waits to fill. */
  maxEvents?: number;
  bulk?: boolean;
  signal: AbortSignal;
}

export interface EventLog {
  /**
   * Durable once it resolves. Concurrent calls share a commit. Repeating an append that went through, with the same
   * event ids and expected revision, succeeds and writes nothing. Rejects with the refusal `UNAVAILABLE` within about
   * ten seconds when the log is unreachable or full; the append may then have been written.
   */
  append(append: Append): Promise<AppendResult>;
  /** A stream's events after a revision (default: all). Concurrent calls share a query where the store allows. */
  read(stream: string, options?: { afterRevision?: number; bulk?: boolean }): Promise<StoredEvent[]>;
  /** Events of these types in log order, none skipped or repeated, until `signal` aborts. It outlives outages. */
  follow(following: Following): AsyncIterable<Page>;
  /** The position of the last event of these types that lies after `after`, if there is one. */
  latest(types: readonly string[], after: Position): Promise<Position | undefined>;
  /** Whether the event at `position` has this id. */
  holds(position: Position, eventId: string): Promise<boolean>;
  /** Removes a stream, which may be written again expecting `NO_STREAM`. Followers may still meet its old events. */
  remove(stream: string): Promise<void>;
  /** Rejects when the log cannot be reached. */
  ping(): Promise<void>;
  close(): Promise<void>;
}
