import { Receipt } from './message';
import { Channel, Instant } from './vocabulary';

export const suppressionStream = (hash: string): string => `suppression-${hash}`;
export const receiptsStream = (id: string): string => `receipts-${id}`;

/** An operator's decisions. `note` is sealed. */
export type SuppressionEvent = {
  type: 'Suppressed' | 'SuppressionLifted';
  hash: string;
  channel: Channel;
  note?: string;
};

export interface ReceiptFact {
  id: string;
  kind: Receipt['kind'];
  notificationId?: string;
  /** Of the address. */
  hash?: string;
  occurredAt?: Instant;
  /** Sealed under the key of the notification's recipient. */
  detail?: string;
}

export const RECEIPT_EVENT_OF = {
  DELIVERED: 'Delivered',
  HARD_BOUNCE: 'Bounced',
  SOFT_BOUNCE: 'Bounced',
  COMPLAINT: 'Complained',
  STOP: 'Stopped',
  START: 'Restarted',
} as const;

export interface ReceiptEvent {
  type: typeof RECEIPT_EVENT_OF[Receipt['kind']];
  provider: string;
  channel: Channel;
  receipts: ReceiptFact[];
}

export const RECEIPT_EVENTS: readonly ReceiptEvent['type'][] = [...new Set(Object.values(RECEIPT_EVENT_OF))];

/** What is known of an address at one time. The latest holds, in whatever order they reach the log. */
export interface SuppressionFact {
  hash: string;
  channel: Channel;
  active: boolean;
  reason: string;
  at: Instant;
}

export function changesSuppression({ kind, hash }: ReceiptFact): boolean {
  return hash !== undefined && kind !== 'DELIVERED' && kind !== 'SOFT_BOUNCE';
}

export function suppressionsFrom({ channel, receipts }: ReceiptEvent, receivedAt: Instant): SuppressionFact[] {
  return receipts.filter(changesSuppression).map(({ hash = '', kind, occurredAt = receivedAt }) => ({
    hash,
    channel,
    active: kind !== 'START',
    reason: kind,
    at: Math.min(occurredAt, receivedAt),
  }));
}
