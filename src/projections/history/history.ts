import { z } from 'zod';
import { BatchEvent, batchStream, notificationId } from '../../domain/batch/events';
import { DomainEvent, Recorded } from '../../domain/events';
import { ReceiptEvent, SuppressionEvent, suppressionStream } from '../../domain/suppression';
import { Instant } from '../../domain/vocabulary';
import { chunks, getOrCreate, groupBy } from '../../platform/collections';
import { readStream } from '../../platform/journal';
import { Catalog } from '../catalog/snapshot';
import { deliveries } from '../deliveries/projection';
import { connection, Connection, countCursor, Paging, readCursor, textCursor } from '../paging';
import { Service } from '../service';
import {
  batchEntries,
  compareOrder,
  heldAt,
  HistoryEntry,
  OrderedEntry,
  personalEntries,
  receiptEntries,
  suppressionEntries,
} from './entries';
import { loadPerson, Person } from './person';

/** How a history finds its events: through the index, or in a scan of the whole log. */
export interface Sources {
  stream<Event extends DomainEvent>(name: string): Promise<Recorded<Event>[]>;
  /** For each notification id or address hash, the receipt events that may mention it. */
  receipts(subjects: string[]): Promise<(subject: string) => Recorded<ReceiptEvent>[]>;
}

export interface NotificationPointer {
  batchId: string;
  item: number;
}

export async function entriesOfPerson(service: Service, sources: Sources, person: Person): Promise<OrderedEntry[]> {
  const hashes = [...person.addresses.keys()];
  const [receiptsOf, operators] = await Promise.all([
    sources.receipts(hashes),
    Promise.all(hashes.map((hash) => sources.stream<SuppressionEvent>(suppressionStream(hash)))),
  ]);
  const ofAddress = (hash: string): OrderedEntry[] =>
    receiptEntries(
      person,
      receiptsOf(hash),
      (receipt, at) => !receipt.notificationId && receipt.hash === hash && heldAt(person, hash, at),
    );
  return [
    ...personalEntries(person),
    ...suppressionEntries(person, operators.flat(), service.keyring.system),
    ...hashes.flatMap(ofAddress),
  ];
}

export async function entriesOfNotifications(
  catalog: Catalog,
  sources: Sources,
  person: Person,
  pointers: readonly NotificationPointer[],
): Promise<OrderedEntry[]> {
  const receipts = sources.receipts(pointers.map(({ batchId, item }) => notificationId(batchId, item)));
  const loading = pointers.map(async ({ batchId, item }) => {
    const [events, receiptsOf] = await Promise.all([sources.stream<BatchEvent>(batchStream(batchId)), receipts]);
    const queued = events[0]?.event;
    if (queued?.type !== 'Queued') return [];
    const template =
      queued.sealed === undefined ? undefined : await catalog.template(queued.templateId, queued.templateVersion);
    const id = notificationId(batchId, item);
    const reports = receiptEntries(person, receiptsOf(id), (receipt) => receipt.notificationId === id, events[0].at);
    return [...batchEntries(person, events, item, template), ...reports];
  });
  return (await Promise.all([...loading, receipts.then(() => [])])).flat();
}

function indexedSources({ database, log }: Service): Sources {
  return {
    stream: (name) => readStream(log, name),
    async receipts(subjects) {
      const rows = await database.urgent
        .selectFrom('mentions')
        .selectAll()
        .where(database.dialect.isIn('subject', subjects))
        .execute();
      const reads = new Map<string, Promise<Recorded<ReceiptEvent>[]>>();
      const read = async ({
        subject,
        stream,
      }: typeof rows[number]): Promise<{ subject: string; events: Recorded<ReceiptEvent>[] }> => ({
        subject,
        events: await getOrCreate(reads, stream, () => readStream<ReceiptEvent>(log, stream)),
      });
      const bySubject = groupBy(await Promise.all(rows.map(read)), ({ subject }) => subject);
      return (subject) => (bySubject.get(subject) ?? []).flatMap(({ events }) => events);
    },
  };
}

export interface Period {
  since?: Instant | null;
  until?: Instant | null;
}

const orderCursor = z.tuple([countCursor, textCursor, countCursor, countCursor]);

/** A sent notification has three entries at least, so this many usually fill a page in one round of reads. */
const notificationsFor = (entries: number): number => Math.min(Math.ceil(entries / 3) + 1, 100);

/** The first `limit` entries of the period that come after `after`. */
export async function readHistory(
  service: Service,
  recipientId: string,
  period: Period,
  after: OrderedEntry['order'] | undefined,
  limit: number,
): Promise<OrderedEntry[]> {
  const [since, until] = [period.since ?? 0, period.until ?? Number.MAX_SAFE_INTEGER];
  const [catalog, person] = await Promise.all([
    service.catalog(),
    loadPerson(service, recipientId),
    service.caughtUp(deliveries),
  ]);
  const sources = indexedSources(service);
  const pointers = await service.database.urgent
    .selectFrom('deliveries')
    .innerJoin('batches', 'batches.seq', 'deliveries.batch')
    .select(['id as batchId', 'item', 'queued_at'])
    .where('recipient_id', '=', recipientId)
    .where('updated_at', '>=', Math.max(since, after?.[0] ?? 0))
    .where('queued_at', '<=', until)
    .orderBy('queued_at')
    .execute();

  let entries: OrderedEntry[] = [];
  function take(more: OrderedEntry[]): void {
    const wanted = more.filter(
      ({ at, order }) => at >= since && at <= until && (!after || compareOrder(order, after) > 0),
    );
    entries = [...entries, ...wanted].sort((a, b) => compareOrder(a.order, b.order)).slice(0, limit);
  }

  take(await entriesOfPerson(service, sources, person));
  for (const some of chunks(pointers, notificationsFor(limit))) {
    if (entries.length === limit && entries[limit - 1].order[0] < some[0].queued_at) break;
    take(await entriesOfNotifications(catalog, sources, person, some));
  }
  return entries;
}

export async function history(
  service: Service,
  recipientId: string,
  period: Period,
  paging: Paging,
): Promise<Connection<HistoryEntry>> {
  const entries = await readHistory(service, recipientId, period, readCursor(paging, orderCursor), paging.first + 1);
  return connection(
    entries,
    paging,
    ({ order }) => order,
    (entry) => entry,
  );
}
