import { DomainEvent, Recorded } from '../domain/events';
import { Refusal } from '../domain/refusal';
import { envelop, readStream } from '../platform/journal';
import { AppendResult, NO_STREAM, Position } from '../platform/log/event-log';
import { Follower } from '../projections/projection';
import { Service } from '../projections/service';

const MAX_CONFLICTS = 100;

export interface Command<Event extends DomainEvent> {
  stream: string;
  actor: string;
  bulk?: boolean;
  /** May run again, on more events, when another writer gets in first. */
  decide(past: Recorded<Event>[]): Event[] | Promise<Event[]>;
}

/** Load, decide, append. Gives the position of the last event, or nothing when there was nothing to record. */
export async function execute<Event extends DomainEvent>(
  service: Service,
  command: Command<Event>,
): Promise<Position | undefined> {
  const { stream, actor, bulk, decide } = command;
  let past: Recorded<Event>[] = [];
  for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts += 1) {
    const revisionOf = (events: Recorded<Event>[]): number => events[events.length - 1]?.revision ?? NO_STREAM;
    past = past.concat(await readStream<Event>(service.log, stream, { afterRevision: revisionOf(past), bulk }));
    const events = await decide(past);
    if (events.length === 0) return undefined;
    const result = await service.log.append({
      stream,
      expectedRevision: revisionOf(past),
      events: envelop(events, actor, service.clock.now()),
      bulk,
    });
    if (!result.conflict) return result.position;
  }
  throw new Refusal('UNAVAILABLE', 'Too many requests are changing the same thing at once. Try again.');
}

/** For a stream whose name makes the command idempotent: a conflict means that it has been done. */
export function begin(
  service: Service,
  stream: string,
  events: DomainEvent[],
  actor: string,
  bulk?: boolean,
): Promise<AppendResult> {
  return service.log.append({
    stream,
    expectedRevision: NO_STREAM,
    events: envelop(events, actor, service.clock.now()),
    bulk,
  });
}

/**
 * Waits until a read model shows these commands. One that recorded nothing may repeat a request that is itself still
 * waiting, and must not be acknowledged sooner.
 */
export async function shown(
  service: Service,
  follower: Follower,
  ...positions: (Position | undefined)[]
): Promise<void> {
  if (positions.includes(undefined)) return service.caughtUp(follower);
  if (positions.length > 0)
    await service.reached(
      follower,
      (positions as Position[]).reduce((a, b) => (a > b ? a : b)),
    );
}

export function fold<State, Event extends DomainEvent>(
  past: Recorded<Event>[],
  evolve: (state: State, event: Event) => State,
  initial: State,
): State {
  return past.reduce((state, { event }) => evolve(state, event), initial);
}

export interface Rejection {
  index: number;
  code: string;
  message: string;
}

export interface UpsertResult {
  upserted: number;
  rejected: Rejection[];
}

export function rejection(index: number, { code, message }: Refusal): Rejection {
  return { index, code, message };
}
