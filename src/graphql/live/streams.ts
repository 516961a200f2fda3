import { unknownJob } from '../../commands/campaigns';
import { Channel } from '../../domain/vocabulary';
import { catalog } from '../../projections/catalog/projection';
import { findJobs, JobView } from '../../projections/deliveries/jobs';
import { DeadLetterGroup } from '../../projections/deliveries/notifications';
import { deliveries } from '../../projections/deliveries/projection';
import { Counter, readCounters, readTotals, Totals } from '../../projections/deliveries/totals';
import { perService, Service } from '../../projections/service';
import { createFeed } from './feed';

/** The key of a feed that has only one state. */
const ALL = '';

const jobs = perService((service) =>
  createFeed<JobView>(service, {
    followers: [catalog, deliveries],
    everyMs: 200,
    read: async (ids) => new Map((await findJobs(service, ids)).map((job) => [job.id, job])),
    signature: JSON.stringify,
    isFinal: ({ finishedAt }) => finishedAt !== null,
  }),
);

const totals = perService((service) =>
  createFeed<Totals>(service, {
    followers: [deliveries],
    everyMs: 500,
    read: async () => new Map([[ALL, await readTotals(service)]]),
    signature: ({ at, ...counts }) => JSON.stringify(counts),
  }),
);

const deaths = perService((service) =>
  createFeed<Counter[]>(service, {
    followers: [deliveries],
    everyMs: 500,
    read: async () => new Map([[ALL, (await readCounters(service))('died')]]),
    signature: JSON.stringify,
  }),
);

export async function jobProgress(service: Service, id: string): Promise<AsyncIterableIterator<JobView>> {
  const stream = await jobs(service)(id, (job) => job);
  if (!stream) throw unknownJob(id);
  return stream;
}

export function totalsChanges(service: Service): Promise<AsyncIterableIterator<Totals> | undefined> {
  return totals(service)(ALL, (state) => state);
}

/** Each subscriber gets the growth since its own last update, so a slow one misses none. */
export function deadLettersAdded(service: Service): Promise<AsyncIterableIterator<DeadLetterGroup[]> | undefined> {
  // The highest counts so far, since a rebuild takes them to zero and up again.
  const highest = new Map<string, number>();
  let started = false;
  return deaths(service)(ALL, (counters) => {
    const groups = counters.flatMap(({ labels: [channel, reason], count: total }) => {
      const count = total - (highest.get(`${channel} ${reason}`) ?? 0);
      if (count <= 0) return [];
      highest.set(`${channel} ${reason}`, total);
      return [{ channel: channel as Channel, reason, count, latestAt: service.clock.now() }];
    });
    const isNews = started && groups.length > 0;
    started = true;
    return isNews ? groups : undefined;
  });
}
