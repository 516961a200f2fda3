import { clearDeadLetters } from '../domain/batch/batch';
import { OUTCOME_UNKNOWN } from '../domain/batch/standing';
import { noteStream } from '../domain/operations';
import { Refusal } from '../domain/refusal';
import { DAY_MS, HOUR_MS, Json } from '../domain/vocabulary';
import { groupBy } from '../platform/collections';
import { Position } from '../platform/log/event-log';
import { randomId } from '../platform/random';
import { jobsOfCampaign } from '../projections/deliveries/jobs';
import { DeadLetterFilter, NotificationRow, Place, searchNotifications } from '../projections/deliveries/notifications';
import { deliveries } from '../projections/deliveries/projection';
import { reachedBy } from '../projections/deliveries/reach';
import { queueBatches } from '../projections/queues';
import { Service } from '../projections/service';
import { Caller } from './caller';
import { changeBatch } from './cancel';
import { begin } from './execute';

const STEP = 5000;

async function* deadLetters(
  service: Service,
  filter: DeadLetterFilter,
  exceptUnknown: boolean,
): AsyncIterable<NotificationRow[]> {
  if (Object.values(filter).every((value) => value == null)) {
    throw new Refusal('INVALID_INPUT', 'filter is empty: name ids, a job, a channel or a reason.');
  }
  await service.caughtUp(deliveries);
  for (let place: Place | undefined; ; ) {
    const rows = await searchNotifications(service, { ...filter, deadLetters: true, exceptUnknown }, place, STEP);
    if (rows.length > 0) yield rows;
    if (rows.length < STEP) return;
    place = [rows[STEP - 1].batch, rows[STEP - 1].item];
  }
}

/**
 * Leaves out anyone whom another job of the campaign has reached. While a later job is still scanning it may be about to,
 * so nothing of an earlier one is replayed until then.
 */
async function notReachedSince(
  service: Service,
  rows: NotificationRow[],
  taken: Set<string>,
): Promise<NotificationRow[]> {
  const catalog = await service.catalog();
  const kept: NotificationRow[] = [];
  for (const group of groupBy(rows, ({ jobId, channel }) => `${jobId} ${channel}`).values()) {
    const [{ jobId, channel }] = group;
    const job = jobId === null ? undefined : await catalog.job(jobId);
    if (!job) {
      kept.push(...group);
      continue;
    }
    const jobs = await jobsOfCampaign(service, job.campaignId);
    const index = jobs.findIndex((state) => state.job.id === job.id);
    const scanning = jobs.slice(0, index).some(({ progress }) => progress.channels[channel]?.done === false);
    if (scanning || job.control === 'CANCELLED') continue;
    const others = jobs.filter((_, at) => at < index || (at > index && job.plan.dedupe)).map((state) => state.job);
    const reached = await reachedBy(
      service,
      others,
      channel,
      group.map(({ recipientId }) => recipientId),
    );
    for (const row of group) {
      // Two jobs may each hold a dead letter for the same person; the newer one goes.
      const person = `${job.campaignId}\n${channel}\n${row.recipientId}`;
      if (reached.has(row.recipientId) || taken.has(person)) continue;
      if (jobs.length > 1) taken.add(person);
      kept.push(row);
    }
  }
  return kept;
}

async function clear(
  service: Service,
  rows: NotificationRow[],
  type: 'Replayed' | 'Discarded',
  actor: string,
): Promise<number> {
  let count = 0;
  const clearing = [...groupBy(rows, ({ batchId }) => batchId)].map(async ([id, listed]) => {
    let cleared = 0;
    const position = await changeBatch(service, id, actor, (batch) => {
      const changes = clearDeadLetters(
        batch,
        listed.map(({ item, attempts }) => ({ item, seenAttempts: attempts })),
        type,
      );
      cleared = changes.length;
      return changes;
    });
    count += position === undefined ? 0 : cleared;
    return position === undefined ? [] : [{ ...listed[0], id, position }];
  });
  const changed = (await Promise.all(clearing)).flat();
  // Should the broker be down, the scheduler finds them.
  if (type === 'Replayed') await queueBatches(service.broker, changed).catch(() => undefined);
  const last = changed.reduce<Position | undefined>(
    (latest, { position }) => (latest && latest > position ? latest : position),
    undefined,
  );
  if (last) await service.reached(deliveries, last);
  return count;
}

async function note(
  service: Service,
  type: 'DeadLettersReplayed' | 'DeadLettersDiscarded',
  filter: DeadLetterFilter,
  count: number,
  actor: string,
): Promise<number> {
  if (count > 0) await begin(service, noteStream(randomId()), [{ type, filter: { ...filter } as Json, count }], actor);
  return count;
}

export async function replayDeadLetters(
  service: Service,
  filter: DeadLetterFilter,
  dryRun: boolean,
  { actor }: Caller,
): Promise<number> {
  // Retention could be removing older ones at this moment.
  const retiringBefore = service.clock.now() - (service.setup.retentionDays ?? Infinity) * DAY_MS + HOUR_MS;
  const taken = new Set<string>();
  let count = 0;
  for await (const rows of deadLetters(service, filter, filter.reason !== OUTCOME_UNKNOWN)) {
    const wanted = await notReachedSince(
      service,
      rows.filter(({ updatedAt }) => updatedAt > retiringBefore),
      taken,
    );
    count += dryRun ? wanted.length : await clear(service, wanted, 'Replayed', actor);
  }
  return dryRun ? count : note(service, 'DeadLettersReplayed', filter, count, actor);
}

export async function discardDeadLetters(
  service: Service,
  filter: DeadLetterFilter,
  { actor }: Caller,
): Promise<number> {
  let count = 0;
  for await (const rows of deadLetters(service, filter, false)) count += await clear(service, rows, 'Discarded', actor);
  return note(service, 'DeadLettersDiscarded', filter, count, actor);
}
