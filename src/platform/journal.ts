import { randomUUID } from 'node:crypto';
import { DomainEvent, Recorded, SCHEMA_VERSION } from '../domain/events';
import { RecipientEvent } from '../domain/recipient';
import { Instant } from '../domain/vocabulary';
import { Seal } from './keys/seal';
import { Envelope, EventLog, Position, PositionedEvent, StoredEvent } from './log/event-log';

export interface Positioned<Event extends DomainEvent = DomainEvent> extends Recorded<Event> {
  position: Position;
}

// Here and in `decode`, spreading objects of so many shapes would cost several times as much.
export function envelop(events: readonly DomainEvent[], actor: string, at: Instant): Envelope[] {
  return events.map((event) => {
    const data = Object.assign({}, event, { type: undefined });
    return { id: randomUUID(), type: event.type, schemaVersion: SCHEMA_VERSION, at, actor, data };
  });
}

export function decode<Event extends DomainEvent>(stored: PositionedEvent): Positioned<Event>;
export function decode<Event extends DomainEvent>(stored: StoredEvent): Recorded<Event>;
export function decode<Event extends DomainEvent>(stored: StoredEvent & { position?: Position }): Recorded<Event> {
  const { type, schemaVersion, data, stream, revision, at, actor, position } = stored;
  if (schemaVersion > SCHEMA_VERSION) {
    throw new Error(`Event ${revision} of ${stream} was written by a newer release of Tidings. Upgrade this one.`);
  }
  return { event: Object.assign(data as Event, { type }), stream, revision, at, actor, position } as Recorded<Event>;
}

export async function readStream<Event extends DomainEvent>(
  log: EventLog,
  stream: string,
  options?: Parameters<EventLog['read']>[1],
): Promise<Recorded<Event>[]> {
  return (await log.read(stream, options)).map((stored) => decode<Event>(stored));
}

/** In the log, a recipient event's `personal` is replaced by `sealed`. */
export type SealedEvent = RecipientEvent & { sealed?: string };

export function sealPersonal(event: RecipientEvent, seal: Seal): SealedEvent {
  return 'personal' in event && event.personal
    ? Object.assign({}, event, { personal: undefined, sealed: seal.seal(event.personal) })
    : event;
}

export function openPersonal(event: SealedEvent, seal: Seal | undefined): RecipientEvent {
  if (event.sealed === undefined) return event;
  return Object.assign({}, event, { sealed: undefined, personal: seal?.open<never>(event.sealed) });
}
