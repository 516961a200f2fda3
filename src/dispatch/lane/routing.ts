import { countryOf } from '../../domain/address';
import { backOff } from '../../domain/batch/attempt';
import { Happening } from '../../domain/batch/events';
import { PROVIDER_UNAVAILABLE } from '../../domain/batch/standing';
import { providerHold } from '../../domain/operations';
import { Instant, MINUTE_MS, SECOND_MS } from '../../domain/vocabulary';
import { Target } from '../../projections/recipients/contacts';
import { Outlet } from '../outlet';
import { LaneContext, Work } from './work';

/** A provider that keeps throttling one message is objecting to its destination, so the message steps aside. */
const MAX_THROTTLES = 8;
/** RabbitMQ allows 30 minutes for an acknowledgement. */
export const LONGEST_WAIT_MS = 10 * MINUTE_MS;

/** Whether the address decides among the providers, so that it must be read before one is waited for. */
export function isSelective(outlets: readonly Outlet[]): boolean {
  return (
    outlets.length > 1 &&
    outlets.some(({ entry }) => entry.countries !== undefined || entry.platform !== outlets[0].entry.platform)
  );
}

/**
 * How long a message may wait in memory, where it holds a place among the lane's queue messages. Past it the message
 * is deferred: soon if others could be using that place, and in any case before the broker's acknowledgement timeout.
 */
export function patienceMs(outlets: readonly Outlet[]): number {
  return isSelective(outlets) ? 5 * SECOND_MS : LONGEST_WAIT_MS;
}

export function serves({ entry: { platform, countries } }: Outlet, target: Target): boolean {
  if (platform !== undefined && target.platform !== undefined && platform !== target.platform) return false;
  return countries === undefined || countries.includes(countryOf(target.address) ?? '');
}

export interface Routing {
  now: Instant;
  holds: ReadonlySet<string>;
  /** The outlet whose quota is in hand. */
  reserved?: Outlet;
  /** From 0 to 1, and the same for a whole step, so that its deferrals share an event. */
  jitter: number;
}

/** The first provider that can take a message now, or else what becomes of the message. */
export function route(
  lane: LaneContext,
  work: Work,
  targets: Target[],
  { now, holds, reserved, jitter }: Routing,
): Outlet | Happening {
  const able = lane.outlets.filter((outlet) => targets.some((target) => serves(outlet, target)));
  if (able.length === 0)
    return {
      type: 'Failed',
      reason: lane.channel === 'SMS' && lane.outlets.length > 0 ? 'COUNTRY_NOT_ALLOWED' : 'NO_PROVIDER',
    };
  if (work.throttles >= MAX_THROTTLES)
    return { type: 'Deferred', reason: PROVIDER_UNAVAILABLE, dueAt: now + MINUTE_MS };

  const untried = able.filter(
    ({ entry }) => !work.tried?.includes(entry.name) && (holds.size === 0 || !holds.has(providerHold(entry.name))),
  );
  const ready = untried.find((outlet) => outlet === reserved || outlet.availability(lane.priority) === 'READY');
  const chosen = ready ?? untried.find((outlet) => outlet.availability(lane.priority) === 'BUSY');
  work.patient = ready === undefined;
  if (chosen && (chosen === reserved || now - work.takenAt < patienceMs(lane.outlets))) return chosen;
  if (work.setback && !chosen) return backOff(work.item, work.setback, now, jitter);
  return { type: 'Deferred', reason: PROVIDER_UNAVAILABLE, dueAt: null };
}
