import { Refusal } from '../../domain/refusal';
import { withDeadline } from '../deadline';
import { ConnectionLost, isUnavailable } from '../sql/errors';
import { Position, START, StoredEvent } from './event-log';
import { EventRow } from './log-tables';

const DEADLINE_MS = 9000;

/** As many as the greatest safe integer has. */
const POSITION_DIGITS = 16;

/** Where writers name the types that they appended, as a JSON list. */
export const APPENDED_TOPIC = 'appended';

export function toPosition(offset: number): Position {
  return offset === 0 ? START : String(offset).padStart(POSITION_DIGITS, '0');
}

/** A position that another kind of log made gives undefined. */
export function toOffset(position: Position): number | undefined {
  const offset = Number(position);
  return Number.isSafeInteger(offset) && toPosition(offset) === position ? offset : undefined;
}

export function requireOffset(position: Position): number {
  const offset = toOffset(position);
  if (offset === undefined) throw new Error(`${position} is not a position in the SQL event log.`);
  return offset;
}

export function toStoredEvent(row: EventRow): StoredEvent {
  const { id, type, schema_version: schemaVersion, at, actor, stream, revision } = row;
  return { id, type, schemaVersion, at, actor, data: JSON.parse(row.data), stream, revision };
}

/** Turns an outage, or a database that does not answer, into the refusal `UNAVAILABLE`. */
export async function reach<Result>(work: Promise<Result>): Promise<Result> {
  try {
    return await withDeadline(work, DEADLINE_MS, () => new ConnectionLost('The database did not answer in time.'));
  } catch (error) {
    if (!isUnavailable(error)) throw error;
    throw Object.assign(new Refusal('UNAVAILABLE', 'The event log is unavailable. Try again shortly.'), {
      cause: error,
    });
  }
}

/** The driver's error behind a refusal from `reach`, for the operator. */
export function causeOf(error: unknown): unknown {
  return (error as { cause?: unknown }).cause ?? error;
}
