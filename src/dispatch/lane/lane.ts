import { providerHold } from '../../domain/operations';
import { Refusal } from '../../domain/refusal';
import { Lane, laneName, SECOND_MS } from '../../domain/vocabulary';
import { createAdmission } from '../../platform/admission';
import { pause, untilAborted } from '../../platform/clock';
import { getOrCreate } from '../../platform/collections';
import { isUnavailable } from '../../platform/sql/errors';
import { Catalog } from '../../projections/catalog/snapshot';
import { laneMessage, readMessage } from '../../projections/queues';
import { Service } from '../../projections/service';
import { Outlet, Reservation } from '../outlet';
import { readFacts } from './facts';
import { takeStock } from './intake';
import { OpenBatch } from './open-batch';
import { isSelective, LONGEST_WAIT_MS, patienceMs } from './routing';
import { recordStopped, screen } from './screening';
import { send } from './sending';
import { isCurrent, LaneContext, Work } from './work';
import { WorkQueue } from './work-queue';

/** Queue messages in hand at once. An urgent one is often a single send, and a bulk one is 500. */
const PREFETCH = { urgent: 300, bulk: 64 };
/** Batches open at once, unless the providers can take more. It bounds memory when queue messages name many each. */
const OPEN_BATCHES = 1000;
const SORTING_STEP = 500;
const OUTAGE_PAUSE_MS = 250;

/** What waits for one provider, or for the gate alone. */
interface Line {
  works: WorkQueue;
  perCall: number;
  pumping: boolean;
}

/**
 * Dispatches one lane until `signal` aborts, and resolves once calls in flight are recorded. Messages wait in one
 * queue per provider, so a slow provider delays no other, and pass the gate only when theirs has room for them.
 */
export async function runLane(
  service: Service,
  { priority, channel }: Lane,
  outlets: readonly Outlet[],
  signal: AbortSignal,
): Promise<void> {
  const bulk = priority === 'BULK';
  const lane: LaneContext = { service, priority, channel, bulk, outlets, enqueue };
  const logger = service.logger.child({ lane: laneName(lane) });
  const selective = isSelective(outlets);
  const open = new Map<string, OpenBatch>();
  const [together, alone] = [new Map<Outlet | undefined, Line>(), new Map<Outlet | undefined, Line>()];
  const admit = createAdmission(Math.max(OPEN_BATCHES, ...outlets.map(({ entry }) => 2 * entry.concurrency)));
  let catalog: Catalog;

  function enqueue(work: Work, outlet?: Outlet): void {
    if (signal.aborted) return work.finish();
    const perCall = work.alone ? 1 : outlet?.entry.maxBatch ?? 1;
    const queue = getOrCreate(work.alone ? alone : together, outlet, () => ({
      works: new WorkQueue(),
      perCall,
      pumping: false,
    }));
    queue.works.push(work);
    if (queue.pumping) return;
    queue.pumping = true;
    // A turn later, so that all of a queue message's items go in one step.
    setImmediate(pump, outlet, queue);
  }

  /** A fault of ours. The scheduler brings the messages back, and until then they show as waiting. */
  function drop(works: Work[], err: unknown): void {
    logger.error(
      { err, batches: [...new Set(works.map(({ source }) => source.id))] },
      'Messages could not be dispatched and will be tried again',
    );
    for (const work of works) work.finish();
  }

  async function step(taken: Work[], outlet?: Outlet, reservation?: Reservation): Promise<void> {
    const works = taken.filter((work) => isCurrent(work) || work.finish());
    try {
      const read = await readFacts(lane, works, catalog);
      catalog = read.catalog;
      const { cleared, stopped, rerouted } = await screen(lane, read.facts, catalog.holds, outlet);
      for (const moved of rerouted) enqueue(moved.work, moved.outlet);
      const worksOf = (entries: { work: Work }[]): Work[] => entries.map(({ work }) => work);
      if (stopped.length > 0) {
        recordStopped(lane, stopped).then(
          () => stopped.forEach(({ work }) => work.finish()),
          (error) => drop(worksOf(stopped), error),
        );
      }
      if (outlet && reservation)
        send(lane, outlet, reservation, cleared).catch((error) => drop(worksOf(cleared), error));
    } catch (error) {
      reservation?.use(0, 0);
      if (!isUnavailable(error)) return drop(works, error);
      await pause(OUTAGE_PAUSE_MS, signal);
      catalog = await service.catalog(bulk).catch(() => catalog);
      for (const work of works) enqueue(work, outlet);
    }
  }

  async function pump(outlet: Outlet | undefined, queue: Line): Promise<void> {
    const { works } = queue;
    let sweptAt = service.clock.now();
    while (works.length > 0 && !signal.aborted) {
      if (!outlet) {
        await step(works.take(SORTING_STEP));
        continue;
      }
      const [availability, now] = [outlet.availability(priority), service.clock.now()];
      if (availability !== 'READY' || now - sweptAt > SECOND_MS) {
        sweptAt = now;
        const patientSince = now - patienceMs(outlets);
        const leaves = (work: Work): boolean =>
          availability === 'DOWN' || (availability === 'BUSY' && !work.patient) || work.takenAt <= patientSince;
        for (const work of works.takeWhere(leaves)) enqueue(work);
      }
      const reservation = works.length > 0 ? await outlet.reserve(priority, works.length, queue.perCall) : undefined;
      if (reservation) await step(works.take(reservation.messages), outlet, reservation);
    }
    for (const work of works.take(Infinity)) work.finish();
    queue.pumping = false;
  }

  function likelyOutlet(): Outlet | undefined {
    const usable = (outlet: Outlet): boolean =>
      outlet.availability(priority) === 'READY' && !catalog.holds.has(providerHold(outlet.entry.name));
    return selective ? undefined : outlets.find(usable);
  }

  /** Resolves when this process has done what it can for the batch. */
  async function work(source: OpenBatch, current: Promise<Catalog>, recheck: boolean): Promise<void> {
    await Promise.all([source.refresh(), current]);
    const dueItems = await takeStock(lane, await current, source, recheck);
    const [batch, indexes, takenAt, outlet] = [source.state, dueItems(), service.clock.now(), likelyOutlet()];
    if (!batch || indexes.length === 0) return;
    await new Promise<void>((resolve) => {
      let left = indexes.length;
      for (const index of indexes) {
        let finished = false;
        const finish = (): void => {
          if (finished) return;
          finished = true;
          source.held.delete(index);
          if ((left -= 1) === 0) resolve();
        };
        const item = batch.items[index];
        source.held.add(index);
        enqueue({ source, batch, index, item, version: item.version, takenAt, throttles: 0, finish }, outlet);
      }
    });
  }

  async function workOn(batches: string[], recheck: boolean): Promise<void> {
    const current = service.catalog(bulk).then((read) => (catalog ??= read) && read);
    current.catch(() => undefined);
    let outage: unknown;
    const working = batches.map(async (id) => {
      const source = getOrCreate(open, id, () => new OpenBatch(service, id, bulk));
      source.users += 1;
      try {
        await work(source, current, recheck);
      } catch (err) {
        if (isUnavailable(err)) outage = err;
        else logger.error({ err, batch: id }, 'A batch could not be read and will be tried again');
      }
      if ((source.users -= 1) === 0) open.delete(id);
    });
    await Promise.all(working);
    if (outage) throw outage;
  }

  async function handle(message: unknown): Promise<void> {
    const { batches, recheck = false } = readMessage(laneMessage, message);
    const staleAt = service.clock.now() + LONGEST_WAIT_MS;
    // One that has waited too long is left to the scheduler, or the broker's acknowledgement timeout would pass.
    await admit(batches.length, async () => {
      if (!signal.aborted && service.clock.now() < staleAt) await workOn(batches, recheck);
    });
    if (signal.aborted) throw new Refusal('UNAVAILABLE', 'This process is stopping, and leaves the rest to another.');
  }

  const consumer = service.broker.consume(laneName(lane), { prefetch: bulk ? PREFETCH.bulk : PREFETCH.urgent, handle });
  await untilAborted(signal);
  await consumer.stop();
}
