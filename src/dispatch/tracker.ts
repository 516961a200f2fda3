import { BloomFilter } from 'bloomfilter';
import { countsOf } from '../domain/job-progress';
import { Channel, DAY_MS } from '../domain/vocabulary';
import { JobState } from '../projections/deliveries/jobs';
import { queuedBy, reachedBy } from '../projections/deliveries/reach';
import { Service } from '../projections/service';

/** About one false "maybe" in a hundred. */
const BITS_PER_RECIPIENT = 10;
const HASHES = 7;
const MAX_BITS = 2 ** 29;

/** The library takes and keeps its bits as an array, which its type declarations leave out. */
type Filter = BloomFilter & { buckets: Int32Array };
const filterOf = (bits: number | Int32Array): Filter => new BloomFilter(bits as number, HASHES) as Filter;

async function buildFilter(service: Service, earlier: readonly JobState[], channel: Channel): Promise<Filter> {
  const queued = earlier.reduce((sum, { progress }) => sum + countsOf(progress).enqueued, 0);
  const filter = filterOf(Math.min(Math.max(queued, 100) * BITS_PER_RECIPIENT, MAX_BITS));
  for (const { job } of earlier)
    for await (const ids of queuedBy(service, job.id, channel)) for (const id of ids) filter.add(id);
  return filter;
}

/**
 * Tells which recipients a campaign's earlier jobs reached. A Bloom filter of everyone that they queued spares the
 * database the question for new recipients, and each "maybe" is confirmed there, so nobody is skipped by chance.
 * Those jobs queue nobody else, so the filter is built once for a job, kept in Redis, and built again if it is lost.
 */
export async function openTracker(
  service: Service,
  jobId: string,
  earlier: readonly JobState[],
  channel: Channel,
): Promise<(recipientIds: string[]) => Promise<Set<string>>> {
  if (earlier.length === 0) return async () => new Set();
  const key = `tracker:${jobId}:${channel}`;
  const kept = await service.coordination.get(key).catch(() => undefined);
  const filter = kept
    ? filterOf(new Int32Array(new Uint8Array(kept).buffer))
    : await buildFilter(service, earlier, channel);
  if (!kept) await service.coordination.put(key, Buffer.from(filter.buckets.buffer), DAY_MS).catch(() => undefined);
  const jobs = earlier.map(({ job }) => job);
  return (recipientIds) =>
    reachedBy(
      service,
      jobs,
      channel,
      recipientIds.filter((id) => filter.test(id)),
    );
}
