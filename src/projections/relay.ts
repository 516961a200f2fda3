import { batchOfStream, Queued } from '../domain/batch/events';
import { CampaignEvent } from '../domain/campaign';
import { Recorded } from '../domain/events';
import { Retired } from '../domain/operations';
import { pause } from '../platform/clock';
import { decode } from '../platform/journal';
import { childController, lead } from '../platform/leadership';
import { Page } from '../platform/log/event-log';
import { Platform } from '../platform/platform';
import { PROJECTED } from './checkpoints';
import { Follower } from './projection';
import { BatchPointer, JOB_QUEUE, queueBatches } from './queues';
import { advanceCheckpoint, readCheckpoint } from './runner';

/** It follows `Retired` only so that its checkpoint never names an event that has been removed. */
export const relay: Follower = { name: 'relay', types: ['Queued', 'JobLaunched', 'Retired'] };

const MAX_UNCONFIRMED_PAGES = 200;
const CHECKPOINT_EVERY_MS = 200;
/** Under a flood of single sends, a short rest lets far more of them share each queue message and each query after it. */
const FLOOD = { fromEvents: 10, restMs: 20 };
const PAGE_EVENTS = 1000;

async function publish({ broker }: Platform, events: Recorded<Queued | CampaignEvent | Retired>[]): Promise<void> {
  const batches: BatchPointer[] = [];
  const publishing: Promise<void>[] = [];
  for (const { event, stream, at } of events) {
    if (event.type === 'Queued' && event.recipients.length > 0 && (event.sendAt ?? at) <= at) {
      batches.push({
        id: batchOfStream(stream),
        size: event.recipients.length,
        priority: event.priority,
        channel: event.channel,
      });
    } else if (event.type === 'JobLaunched') {
      publishing.push(
        ...event.plan.channels.map((channel) => broker.publish(JOB_QUEUE, { jobId: event.jobId, channel })),
      );
    }
  }
  await Promise.all([...publishing, queueBatches(broker, batches)]);
}

/**
 * Points the queues at new work; the scheduler does so for whatever comes due later. It reads on while confirmations
 * are outstanding, so an urgent send never waits for those of bulk ones, and its checkpoint trails behind them.
 */
export function runRelay(platform: Platform, signal: AbortSignal): Promise<void> {
  const { database, log, coordination } = platform;
  return lead(platform, relay.name, signal, async (term) => {
    const checkpoint = await readCheckpoint(database.urgent, relay.name);
    const run = childController(term);
    const unconfirmed: { page: Page; published: Promise<void> }[] = [];
    let trailing: Promise<void> | undefined;
    let failure: unknown;

    async function trail(): Promise<void> {
      while (unconfirmed.length > 0) {
        await pause(CHECKPOINT_EVERY_MS, run.signal);
        const pages = [...unconfirmed];
        await Promise.all(pages.map(({ published }) => published));
        const { through } = pages[pages.length - 1].page;
        const events = pages.flatMap(({ page }) => page.events);
        if (!(await advanceCheckpoint(database.urgent, checkpoint, { events, through }))) return run.abort();
        unconfirmed.splice(0, pages.length);
        if (events.length > 0) coordination.signal(PROJECTED, `${relay.name} ${through}`);
      }
      trailing = undefined;
    }

    function fail(error: unknown): void {
      failure ??= error;
      run.abort();
    }

    try {
      for await (const { events, through } of log.follow({
        types: relay.types,
        after: checkpoint.position,
        maxEvents: PAGE_EVENTS,
        signal: run.signal,
      })) {
        const published = publish(
          platform,
          events.map((stored) => decode(stored)),
        );
        published.catch(fail);
        unconfirmed.push({ page: { events: events.slice(-1), through }, published });
        trailing ??= trail().catch(fail);
        if (unconfirmed.length >= MAX_UNCONFIRMED_PAGES)
          await unconfirmed[unconfirmed.length - MAX_UNCONFIRMED_PAGES].published;
        if (events.length >= FLOOD.fromEvents && events.length < PAGE_EVENTS) await pause(FLOOD.restMs, run.signal);
      }
    } finally {
      run.abort();
      await trailing;
    }
    if (failure) throw failure;
  });
}
