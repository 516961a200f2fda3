import { batchOfStream, notificationId } from '../../domain/batch/events';
import { ALL_EVENTS, DomainEvent, Recorded } from '../../domain/events';
import { ReceiptEvent } from '../../domain/suppression';
import { getOrCreate } from '../../platform/collections';
import { decode } from '../../platform/journal';
import { readAll } from '../../platform/log/read-all';
import { Service } from '../service';
import { compareOrder, OrderedEntry } from './entries';
import { entriesOfNotifications, entriesOfPerson, NotificationPointer, readHistory, Sources } from './history';
import { loadPerson } from './person';

export interface HistoryVerification {
  agrees: boolean;
  eventsScanned: number;
  indexedEntries: number;
  scannedEntries: number;
}

/** Builds a history from a scan of the whole log, with no help from the index, and compares the two. */
export async function verifyHistory(service: Service, recipientId: string): Promise<HistoryVerification> {
  // What happens during the scan would otherwise be found by only one of the two.
  const until = service.clock.now();
  const person = await loadPerson(service, recipientId);
  const streams = new Map<string, Recorded[]>();
  const receipts = new Map<string, Recorded<ReceiptEvent>[]>();
  const pointers = new Map<string, NotificationPointer>();
  let eventsScanned = 0;

  function keep(recorded: Recorded): void {
    const { event, stream } = recorded;
    const item = event.type === 'Queued' ? event.recipients.indexOf(recipientId) : -1;
    if (item >= 0) pointers.set(notificationId(batchOfStream(stream), item), { batchId: batchOfStream(stream), item });
    const aboutAddress = 'hash' in event && person.addresses.has(event.hash);
    if (item >= 0 || aboutAddress || streams.has(stream)) getOrCreate(streams, stream, () => []).push(recorded);
    if (event.type === 'Retired')
      for (const [id, { batchId }] of pointers) if (event.batchIds.includes(batchId)) pointers.delete(id);
    if (!('receipts' in event)) return;
    for (const subject of new Set(event.receipts.map((receipt) => receipt.notificationId ?? receipt.hash ?? ''))) {
      if (pointers.has(subject) || person.addresses.has(subject))
        getOrCreate(receipts, subject, () => []).push({ ...recorded, event });
    }
  }

  for await (const events of readAll(service.log, ALL_EVENTS)) {
    eventsScanned += events.length;
    for (const stored of events) keep(decode(stored));
  }

  const sources: Sources = {
    stream: async <Event extends DomainEvent>(name: string) => (streams.get(name) ?? []) as Recorded<Event>[],
    receipts: async () => (subject) => receipts.get(subject) ?? [],
  };
  const found: OrderedEntry[] = [
    ...(await entriesOfPerson(service, sources, person)),
    ...(await entriesOfNotifications(await service.catalog(), sources, person, [...pointers.values()])),
  ];
  const scanned = found.filter(({ at }) => at <= until).sort((a, b) => compareOrder(a.order, b.order));
  const indexed = await readHistory(service, recipientId, { until }, undefined, Infinity);
  const agrees = JSON.stringify(scanned) === JSON.stringify(indexed);
  return { agrees, eventsScanned, indexedEntries: indexed.length, scannedEntries: scanned.length };
}
