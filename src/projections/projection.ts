import { DomainEvent } from '../domain/events';
import { Positioned } from '../platform/journal';
import { Platform } from '../platform/platform';
import { Sql } from '../platform/sql/database';
import { Tables } from '../platform/sql/tables';

/** Writes one page of events, inside the transaction that moves the checkpoint. It reads through `sql` alone. */
export type Apply<Event extends DomainEvent> = (sql: Sql, events: Positioned<Event>[]) => Promise<void>;

/** A reader of the log that keeps a checkpoint. */
export interface Follower {
  name: string;
  types: readonly DomainEvent['type'][];
}

export interface Projection<Event extends DomainEvent = DomainEvent> extends Follower {
  /** What a rebuild empties. */
  tables: readonly (keyof Tables)[];
  /** Runs beside bulk work, and rests between pages so that one write serves several events about a row. */
  bulk?: { restMs: number; maxEvents: number };
  /** Called anew after any failure or takeover, so what it caches never outlives a page that did not commit. */
  start(platform: Platform): Apply<Event>;
}
