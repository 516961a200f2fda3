import { Message, PushContent } from '../../../domain/message';
import { DAY_MS, Instant, SECOND_MS } from '../../../domain/vocabulary';
import { sha256 } from './webhooks';

export const MAX_PUSH_TTL_SECONDS = (28 * DAY_MS) / SECOND_MS;

/** What the app gets beside the alert. */
export function dataOf({ notificationId, content: { data, link } }: Message<PushContent>): Record<string, string> {
  return { ...data, ...(link && { link }), notificationId };
}

/** In the form of a version 4 UUID, and the same for every attempt. */
export function uuidOf({ idempotencyKey, to }: Message): string {
  const hex = sha256(`${idempotencyKey}\n${to}`).toString('hex');
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

/** Apple takes at most 64 bytes, in a header. */
export function collapseIdOf({ collapseKey }: PushContent): string | undefined {
  if (!collapseKey) return undefined;
  return /^[!-~]{1,64}$/.test(collapseKey) ? collapseKey : sha256(collapseKey).toString('hex');
}

export function apnsHeadersOf(message: Message<PushContent>, now: Instant): Record<string, string> {
  const collapseId = collapseIdOf(message.content);
  return {
    'apns-push-type': 'alert',
    'apns-priority': message.priority === 'BULK' ? '5' : '10',
    'apns-expiration': String(
      Math.floor(Math.min(message.expiresAt / SECOND_MS, now / SECOND_MS + MAX_PUSH_TTL_SECONDS)),
    ),
    ...(collapseId && { 'apns-collapse-id': collapseId }),
  };
}
