import { parseAddress } from '../domain/address';
import { parseNotificationId } from '../domain/batch/events';
import { LIMITS } from '../domain/limits';
import { Receipt } from '../domain/message';
import { changesSuppression, RECEIPT_EVENT_OF, ReceiptEvent, ReceiptFact, receiptsStream } from '../domain/suppression';
import { chunks, groupBy, isPresent } from '../platform/collections';
import { Seal } from '../platform/keys/seal';
import { Position } from '../platform/log/event-log';
import { recipientsOf } from '../projections/deliveries/notifications';
import { ProviderSummary, Service } from '../projections/service';
import { suppressions } from '../projections/suppressions';
import { begin, shown } from './execute';

/** A history reads a whole stream for each of its receipts. */
const RECEIPTS_PER_STREAM = 100;

/** The provider's words go under the key of the person they are about, and are dropped if that person is unknown. */
async function sealsFor(
  service: Service,
  receipts: readonly Receipt[],
): Promise<(id: string | undefined) => Seal | undefined> {
  const ids = receipts.map(({ detail, notificationId }) => (detail ? notificationId : undefined)).filter(isPresent);
  const owners = await recipientsOf(service, ids);
  const seals = await service.keyring.findAll(service.database.bulk, [...owners.values()]);
  return (id) => seals.get(owners.get(id ?? '') ?? '');
}

/** Resolves once the receipts are durable, and any suppression that they bring is in force. */
export async function recordReceipts(
  service: Service,
  { name, channel }: ProviderSummary,
  receipts: readonly Receipt[],
): Promise<void> {
  const sealOf = await sealsFor(service, receipts);

  function factOf({ id, kind, notificationId = '', address, occurredAt, detail }: Receipt): ReceiptFact {
    const ours = parseNotificationId(notificationId) && notificationId;
    const needsAddress = address !== undefined && kind !== 'DELIVERED';
    const normalised = needsAddress ? parseAddress(channel, address) : undefined;
    return {
      id: id.slice(0, LIMITS.idCharacters),
      kind,
      notificationId: ours,
      hash: normalised && service.keyring.addressHash(channel, normalised),
      occurredAt:
        Number.isSafeInteger(occurredAt) && Number(occurredAt) > 0
          ? Math.min(Number(occurredAt), service.clock.now())
          : undefined,
      detail: detail ? sealOf(ours)?.seal(detail.slice(0, LIMITS.textCharacters)) : undefined,
    };
  }

  const facts = receipts
    .map(factOf)
    .filter(({ notificationId, hash }) => notificationId !== undefined || hash !== undefined);
  const suppressing: (Position | undefined)[] = [];
  const appending = chunks(facts, RECEIPTS_PER_STREAM).map(async (some) => {
    const byType = [...groupBy(some, ({ kind }) => RECEIPT_EVENT_OF[kind])];
    // `Delivered` goes first, so that the append's last event is one that the suppressions follow, if any is.
    byType.sort(([a], [b]) => Number(b === 'Delivered') - Number(a === 'Delivered'));
    const events = byType.map(([type, own]): ReceiptEvent => ({ type, provider: name, channel, receipts: own }));
    // A repeated request names the same stream, so a late repeat of STOP cannot undo a START.
    const streamId = service.keyring.hash('receipts', `${name}\n${some.map(({ id, kind }) => id + kind).join('\n')}`);
    const result = await begin(service, receiptsStream(streamId), events, `provider:${name}`, true);
    if (some.some(changesSuppression)) suppressing.push(result.conflict ? undefined : result.position);
  });
  await Promise.all(appending);
  await shown(service, suppressions, ...suppressing);
}
