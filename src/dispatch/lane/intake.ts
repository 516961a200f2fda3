import { abandon } from '../../domain/batch/attempt';
import { Batch, Item, QUIET_HOURS } from '../../domain/batch/batch';
import { isInFlight } from '../../domain/batch/standing';
import { categoryNamed } from '../../domain/category';
import { Instant } from '../../domain/vocabulary';
import { Catalog } from '../../projections/catalog/snapshot';
import { OpenBatch } from './open-batch';
import { LaneContext } from './work';

function isDue(item: Item, now: Instant, early: 'ALL' | 'BY_ZONE' | undefined): boolean {
  if (item.outcome === 'QUEUED') return !isInFlight(item);
  if (item.outcome !== 'DEFERRED') return false;
  if (item.dueAt === null || item.dueAt <= now || early === 'ALL') return true;
  return early === 'BY_ZONE' && (item.reason === QUIET_HOURS || item.reason === 'SCHEDULED');
}

/**
 * Settles attempts whose lease has run out. The function that it gives lists the items that need a decision; nothing
 * may be awaited between calling it and taking them.
 */
export async function takeStock(
  { service }: LaneContext,
  catalog: Catalog,
  source: OpenBatch,
  recheck: boolean,
): Promise<() => number[]> {
  const batch = source.state;
  if (!batch) return () => [];
  const now = service.clock.now();
  const free = (holds: (item: Item) => boolean): number[] =>
    [...batch.items.keys()].filter((index) => !source.held.has(index) && holds(batch.items[index]));
  const lapsed = (item: Item): boolean => isInFlight(item) && (item.dueAt ?? 0) <= now;

  const abandoned = batch.items.some(lapsed) ? free(lapsed) : [];
  if (abandoned.length > 0) {
    const category = categoryNamed(catalog.categories, batch.queued.category, 'category');
    for (const index of abandoned) source.held.add(index);
    const decide = ({ items }: Batch): ReturnType<typeof abandon>[] =>
      abandoned.filter((index) => lapsed(items[index])).map((index) => abandon(items[index], index, category));
    await source.commit(decide).finally(() => abandoned.forEach((index) => source.held.delete(index)));
  }
  const job = batch.queued.job && (await catalog.job(batch.queued.job.id));
  const early = job?.control === 'CANCELLED' ? 'ALL' : recheck ? 'BY_ZONE' : undefined;
  return () => free((item) => isDue(item, now, early));
}
