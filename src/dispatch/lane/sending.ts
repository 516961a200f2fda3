import { Answer, isSettled, reasonOf, settle } from '../../domain/batch/attempt';
import { Happening, notificationId } from '../../domain/batch/events';
import { isWaiting } from '../../domain/batch/standing';
import { expiryOf } from '../../domain/gate';
import { Message, Outcome } from '../../domain/message';
import { SECOND_MS } from '../../domain/vocabulary';
import { chunks, getOrCreate } from '../../platform/collections';
import { Target } from '../../projections/recipients/contacts';
import { Outlet, Reservation } from '../outlet';
import { serves } from './routing';
import { Cleared } from './screening';
import { commitAll, isCurrent, LaneContext, sealDetail, Work } from './work';

/** A lease lasts the provider's timeout and this much more, for the claim before the call and the outcome after it. */
const LEASE_MARGIN_MS = 15 * SECOND_MS;
/** Outcomes that arrive within this long of each other share an append. */
const GATHER_MS = 20;

interface Flight extends Cleared {
  targets: Target[];
  moreDevices: boolean;
  number: number;
  answers: Answer[];
  detail?: string;
}

interface Parcel {
  flight: Flight;
  hash: string;
  message: Message;
}

function flightOf(lane: LaneContext, outlet: Outlet, { work, facts, content, footer }: Cleared): Flight {
  const push = lane.channel === 'PUSH';
  const targets = push ? facts.targets.filter((target) => serves(outlet, target)) : facts.targets;
  const moreDevices =
    push &&
    facts.targets.some((target) => !targets.includes(target) && lane.outlets.some((other) => serves(other, target)));
  return { work, facts, content, footer, targets, moreDevices, number: work.item.attempts + 1, answers: [] };
}

function parcelsOf(lane: LaneContext, flight: Flight): Parcel[] {
  const { work, facts, content } = flight;
  const id = notificationId(work.source.id, work.index);
  const expiresAt = expiryOf(facts);
  return flight.targets.map(({ address, hash, platform }) => ({
    flight,
    hash,
    message: {
      notificationId: id,
      idempotencyKey: `${id}.${hash}.${work.item.replayedAt ?? 0}`,
      to: address,
      platform,
      priority: lane.priority,
      expiresAt,
      content,
    },
  }));
}

/** Only those whose `Attempted` is in the log may be sent. This, and nothing in Redis, is what prevents duplicates. */
export function claim(lane: LaneContext, provider: string, leaseUntil: number, flights: Flight[]): Promise<Flight[]> {
  const happenings = new Map<unknown, Happening>();
  return commitAll(flights, ({ work, facts, footer, targets }) => {
    if (!isCurrent(work)) return [];
    const happening = getOrCreate(
      happenings,
      work.source,
      (): Happening => ({ type: 'Attempted', provider, leaseUntil, footer, members: facts.draft.members }),
    );
    const own = {
      revision: facts.contact.revision,
      resend: work.item.uncertain || undefined,
      devices: lane.channel === 'PUSH' ? targets.map(({ hash }) => hash) : undefined,
    };
    return [{ item: work.index, happening, own }];
  });
}

/** Notes what the rest of the round needs to know of an attempt that left the message unsent. */
function noteSetback(work: Work, outcomes: Outcome[], provider: string, trusted: boolean): void {
  for (const outcome of outcomes) {
    if (outcome.kind === 'THROTTLED') work.throttles += 1;
    else if (outcome.kind === 'NOT_TRIED') work.alone ||= outcome.alone;
    else {
      work.tried = [...(work.tried ?? []), provider];
      // A message that may have arrived always uses up a round, which bounds how often it can be repeated.
      if (trusted || outcome.kind === 'UNKNOWN') {
        work.setback = {
          reason: reasonOf(outcome),
          retryAfterMs: outcome.kind === 'RETRY' ? outcome.retryAfterMs : undefined,
        };
      }
    }
  }
}

async function record(lane: LaneContext, outlet: Outlet, trusted: boolean, flights: Flight[]): Promise<void> {
  const { service, channel } = lane;
  const provider = outlet.entry.name;
  const sealing = flights.flatMap((flight) => {
    const words = flight.answers.map(({ outcome }) => ('detail' in outcome ? outcome.detail : undefined)).find(Boolean);
    return words ? [sealDetail(service, flight.work, words).then((detail) => (flight.detail = detail))] : [];
  });
  if (sealing.length > 0) await Promise.all(sealing);
  await commitAll(flights, ({ work, facts, number, answers, moreDevices, detail }) =>
    settle(work.item, { item: work.index, number, provider, channel, answers, moreDevices, detail }, facts.category),
  );
  for (const { work, facts, answers } of flights) {
    if (!isWaiting(work.item) || !isCurrent(work)) {
      work.finish();
      continue;
    }
    const unsettled = answers.map(({ outcome }) => outcome).filter((outcome) => !isSettled(outcome, facts.category));
    noteSetback(work, unsettled, provider, trusted);
    work.takenAt = service.clock.now();
    lane.enqueue(work);
  }
}

/** Claims, sends and records. Each message is then finished, or queued again for another provider or a deferral. */
export async function send(
  lane: LaneContext,
  outlet: Outlet,
  reservation: Reservation,
  cleared: Cleared[],
): Promise<void> {
  const { clock } = lane.service;
  const { name, timeoutMs } = outlet.entry;
  const leaseUntil = clock.now() + timeoutMs + LEASE_MARGIN_MS;
  const wanted = cleared.map((entry) => flightOf(lane, outlet, entry));
  const messages = wanted.reduce((sum, { targets }) => sum + targets.length, 0);
  let slots = Math.ceil(messages / reservation.perCall);
  reservation.use(messages, slots);

  try {
    const flights = await claim(lane, name, leaseUntil, wanted);
    if (flights.length < wanted.length)
      for (const flight of wanted) if (!flights.includes(flight)) flight.work.finish();
    const calls = chunks(
      flights.flatMap((flight) => parcelsOf(lane, flight)),
      reservation.perCall,
    );
    const leaseHolds = clock.now() + timeoutMs < leaseUntil;
    const recording: Promise<void>[] = [];
    let landed: Flight[] = [];
    let answeredCalls = 0;
    let gathering: NodeJS.Timeout | undefined;

    const flush = (): void => {
      const [some, freed] = [landed, Math.min(answeredCalls, slots)];
      [landed, answeredCalls, gathering, slots] = [[], 0, undefined, slots - freed];
      const recorded = record(lane, outlet, reservation.trusted, some).finally(() => reservation.release(freed));
      recorded.catch(() => undefined);
      recording.push(recorded);
    };
    const call = async (parcels: Parcel[]): Promise<void> => {
      const outcomes = leaseHolds ? await reservation.send(parcels.map(({ message }) => message)) : undefined;
      parcels.forEach(({ flight, hash }, index) => {
        const answered = flight.answers.push({ hash, outcome: outcomes?.[index] ?? { kind: 'NOT_TRIED' } });
        if (answered === flight.targets.length) landed.push(flight);
      });
      answeredCalls += 1;
      gathering ??= setTimeout(flush, GATHER_MS);
    };
    await Promise.all(calls.map(call));
    clearTimeout(gathering);
    flush();
    await Promise.all(recording);
  } finally {
    reservation.release(slots);
  }
}
