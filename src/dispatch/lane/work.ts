import { Setback } from '../../domain/batch/attempt';
import { Batch, Item } from '../../domain/batch/batch';
import { Change } from '../../domain/batch/events';
import { Instant, Lane } from '../../domain/vocabulary';
import { groupBy } from '../../platform/collections';
import { Service } from '../../projections/service';
import { Outlet } from '../outlet';
import { OpenBatch } from './open-batch';

/** One notification on its way through a lane. None of this is stored: a crash only forgets the current round. */
export interface Work {
  source: OpenBatch;
  batch: Batch;
  index: number;
  item: Item;
  /** The item's version when this process last knew it to be free to take. */
  version: number;
  takenAt: Instant;
  /** Providers that have failed it in this round. */
  tried?: string[];
  /** Why, if that counts against it. */
  setback?: Setback;
  throttles: number;
  /** It was in a call that an unknown message spoiled. */
  alone?: boolean;
  /** It waits for its provider to come back, since no other could take it. */
  patient?: boolean;
  /** Lets go of it. */
  finish(): void;
}

/** What the steps of a lane share. */
export interface LaneContext extends Lane {
  service: Service;
  bulk: boolean;
  /** In failover order. */
  outlets: readonly Outlet[];
  /** With no outlet: for the gate alone, which finds one. */
  enqueue(work: Work, outlet?: Outlet): void;
}

export function isCurrent({ item, version }: Work): boolean {
  return item.version === version;
}

/** One append for each batch. Gives the entries for which `decide` recorded something. */
export async function commitAll<Entry extends { work: Work }>(
  entries: readonly Entry[],
  decide: (entry: Entry) => Change[],
): Promise<Entry[]> {
  const committing = [...groupBy(entries, ({ work }) => work.source)].map(async ([source, own]) => {
    let recorded: { entry: Entry; version: number }[] = [];
    const changes = await source.commit(() => {
      recorded = [];
      return own.flatMap((entry) => {
        const decided = decide(entry);
        if (decided.length > 0) recorded.push({ entry, version: entry.work.item.version + decided.length });
        return decided;
      });
    });
    if (changes.length === 0) return [];
    for (const { entry, version } of recorded) entry.work.version = version;
    return recorded.map(({ entry }) => entry);
  });
  return (await Promise.all(committing)).flat();
}

/** A provider's or the renderer's words about a recipient. They are left out rather than hold up the outcome. */
export async function sealDetail(
  { keyring }: Service,
  { batch, index }: Work,
  detail: string,
): Promise<string | undefined> {
  const seal = await keyring.find(batch.queued.recipients[index]).catch(() => undefined);
  return seal?.seal(detail.slice(0, 300));
}
