import { begin } from '../commands/execute';
import { batchStream } from '../domain/batch/events';
import { pageBatchId, pageStream } from '../domain/campaign';
import { noteStream, Retired } from '../domain/operations';
import { Channel, DAY_MS, HOUR_MS } from '../domain/vocabulary';
import { pause } from '../platform/clock';
import { chunks } from '../platform/collections';
import { decode } from '../platform/journal';
import { lead } from '../platform/leadership';
import { randomId } from '../platform/random';
import { Catalog } from '../projections/catalog/snapshot';
import { JobState, jobsSettledBefore } from '../projections/deliveries/jobs';
import { deliveries } from '../projections/deliveries/projection';
import { reachOf } from '../projections/deliveries/reach';
import { awaitsDigests, finishedSingles } from '../projections/deliveries/retirement';
import { Follower } from '../projections/projection';
import { relay } from '../projections/relay';
import { advanceCheckpoint, readCheckpoint } from '../projections/runner';
import { confirmReads, Service } from '../projections/service';
import { suppressions, suppressionsCausedBy } from '../projections/suppressions';

const SINGLES_PER_STEP = 2000;
const POLL_MS = 1000;

/** Removes the streams that `Retired` events name. Its own checkpoint makes sure that a crash forgets none. */
export const sweeper: Follower = { name: 'sweeper', types: ['Retired'] };

async function retire(service: Service, since: Catalog, batchIds: string[], job?: Retired['job']): Promise<void> {
  await service.caughtUp(suppressions);
  const event: Retired = {
    type: 'Retired',
    batchIds,
    job,
    suppressions: await suppressionsCausedBy(service, batchIds.map(batchStream)),
  };
  await confirmReads(service, since, true);
  const result = await begin(service, noteStream(randomId()), [event], 'system:retention', true);
  if (!result.conflict) await service.reached(deliveries, result.position);
}

async function retireJob(
  service: Service,
  since: Catalog,
  { job, progress, settledAt }: JobState,
  signal: AbortSignal,
): Promise<void> {
  const pageCount = Math.max(...Object.values(progress.channels).map(({ pages }) => pages));
  for (let page = 0; page < pageCount && !signal.aborted; page += 1) {
    const { id, plan } = job;
    const reached: Partial<Record<Channel, string[]>> = {};
    for (const channel of plan.channels) reached[channel] = await reachOf(service, pageBatchId(id, page, channel));
    const kept = { ...progress, retired: page === pageCount - 1 || undefined };
    const batchIds = plan.channels.map((channel) => pageBatchId(id, page, channel));
    await retire(service, since, batchIds, { id, page, reached, progress: kept, settledAt: settledAt ?? 0 });
  }
}

async function retireAll(service: Service, days: number, signal: AbortSignal): Promise<void> {
  const before = service.clock.now() - days * DAY_MS;
  const since = await service.catalog(true);
  await service.caughtUp(deliveries);
  for (const state of await jobsSettledBefore(service, before)) {
    if (signal.aborted) return;
    if (!state.progress.retired && !(await awaitsDigests(service, state.job.id)))
      await retireJob(service, since, state, signal);
  }
  while (!signal.aborted) {
    const batchIds = await finishedSingles(service, before, SINGLES_PER_STEP);
    if (batchIds.length === 0) return;
    await retire(service, since, batchIds);
  }
}

async function sweep(service: Service, signal: AbortSignal): Promise<void> {
  const { log, database } = service;
  const checkpoint = await readCheckpoint(database.bulk, sweeper.name);
  for await (const page of log.follow({
    types: sweeper.types,
    after: checkpoint.position,
    maxEvents: 1,
    bulk: true,
    signal,
  })) {
    for (const { event, position } of page.events.map((stored) => decode<Retired>(stored))) {
      await Promise.all([deliveries, suppressions, relay].map((follower) => service.reached(follower, position)));
      const pages = event.job ? [pageStream(event.job.id, event.job.page)] : [];
      for (const some of chunks([...event.batchIds.map(batchStream), ...pages], 20))
        await Promise.all(some.map((stream) => log.remove(stream)));
    }
    if (!(await advanceCheckpoint(database.bulk, checkpoint, page))) return;
  }
}

/** Once an hour, removes finished batches in which nothing has happened for `days`. */
export async function runRetention(service: Service, days: number, signal: AbortSignal): Promise<void> {
  async function retireHourly(term: AbortSignal): Promise<void> {
    for (let dueAt = 0; !term.aborted; await pause(POLL_MS, term)) {
      if (service.clock.now() < dueAt) continue;
      dueAt = service.clock.now() + HOUR_MS;
      await retireAll(service, days, term);
    }
  }
  await Promise.all([
    lead(service, 'retention', signal, retireHourly),
    lead(service, sweeper.name, signal, (term) => sweep(service, term)),
  ]);
}
