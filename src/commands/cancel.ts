import { Batch, cancel } from '../domain/batch/batch';
import { BatchEvent, batchStream, Change, pack, parseNotificationId } from '../domain/batch/events';
import { isInFlight, isWaiting } from '../domain/batch/standing';
import { Refusal } from '../domain/refusal';
import { readStream } from '../platform/journal';
import { Position } from '../platform/log/event-log';
import { digestOf } from '../projections/deliveries/digests';
import { findNotification, foldBatch, Notification } from '../projections/deliveries/notifications';
import { deliveries } from '../projections/deliveries/projection';
import { Service } from '../projections/service';
import { Caller } from './caller';
import { execute } from './execute';

/** A batch that has been removed gives no changes. */
export function changeBatch(
  service: Service,
  batchId: string,
  actor: string,
  decide: (batch: Batch) => Change[] | Promise<Change[]>,
): Promise<Position | undefined> {
  return execute<BatchEvent>(service, {
    stream: batchStream(batchId),
    actor,
    async decide(past) {
      const batch = foldBatch(past);
      return batch ? pack(await decide(batch)) : [];
    },
  });
}

async function digestHasLeft(service: Service, memberId: string): Promise<boolean> {
  await service.caughtUp(deliveries);
  const digestId = await digestOf(service, memberId);
  const digest =
    digestId === undefined
      ? undefined
      : foldBatch(await readStream<BatchEvent>(service.log, batchStream(digestId)))?.items[0];
  return digest !== undefined && (!isWaiting(digest) || isInFlight(digest));
}

export async function cancelNotification(service: Service, id: string, { actor }: Caller): Promise<Notification> {
  const named = parseNotificationId(id);
  if (named) {
    await changeBatch(service, named.batchId, actor, async (batch) => {
      const item = batch.items[named.item];
      return item ? cancel(batch, named.item, item.outcome === 'DIGESTED' && (await digestHasLeft(service, id))) : [];
    });
  }
  const notification = await findNotification(service, id);
  if (!notification) throw new Refusal('UNKNOWN_NOTIFICATION', `id "${id}" names no notification.`);
  return notification;
}
