import { Channel, Instant, Priority } from '../vocabulary';

const STREAM_PREFIX = 'batch-';
export const batchStream = (batchId: string): string => STREAM_PREFIX + batchId;
export const batchOfStream = (stream: string): string => stream.slice(STREAM_PREFIX.length);

export const MAX_BATCH_SIZE = 500;

export const notificationId = (batchId: string, item: number): string => `${batchId}_${item}`;

export function parseNotificationId(id: string): { batchId: string; item: number } | undefined {
  const match = /^([\w-]{1,60})_(0|[1-9]\d{0,2})$/.exec(id);
  return match ? { batchId: match[1], item: Number(match[2]) } : undefined;
}

/** What a single send seals under its recipient's key. */
export interface SendPayload {
  variables?: Record<string, unknown>;
  to?: string;
}

/** The first event of a batch. An item is an index into `recipients`. */
export interface Queued {
  type: 'Queued';
  channel: Channel;
  priority: Priority;
  category: string;
  templateId: string;
  templateVersion: number;
  recipients: string[];
  sendAt?: Instant;
  /** Replaces the category's max age. */
  expiresAt?: Instant;
  /** A `SendPayload`. */
  sealed?: string;
  toHash?: string;
  /** Of the caller's input, to tell a repeat from a conflict. */
  fingerprint?: string;
  test?: true;
  job?: { id: string; page: number; last: boolean; duplicates: number };
  digest?: { sequence: number; members: string[] };
}

/** What the items of one event have in common. A null `dueAt` waits for a provider or an operator, not for a time. */
export type Happening =
  | { type: 'Attempted'; provider: string; leaseUntil: Instant; footer?: Footer; members?: string[] }
  | { type: 'Sent'; provider: string }
  | { type: 'AttemptFailed'; provider: string; reason: string }
  | { type: 'DevicesAnswered'; provider: string; uncertain?: true }
  | { type: 'Deferred'; reason: string; dueAt: Instant | null }
  | { type: 'Digested'; reason: string; dueAt: Instant }
  | { type: 'Failed' | 'Skipped' | 'Expired' | 'Cancelled'; reason: string }
  | { type: 'Replayed' | 'Discarded' };

/** The settings that an email's footer was made from. */
export interface Footer {
  publicUrl: string;
  postalAddress?: string;
}

/** What differs between the items of one event. Devices and addresses are hashes. */
export interface Particulars {
  /** Of the recipient's stream: the profile and consent that the decision rested on. */
  revision?: number;
  /** An earlier attempt may have arrived. */
  resend?: true;
  /** The provider's id for the message. */
  reference?: string;
  /** The provider's or the renderer's words, sealed. */
  detail?: string;
  /** Those attempted, or in `DevicesAnswered` those that accepted. */
  devices?: string[];
  failedDevices?: string[];
  /** Addresses that the provider refused for good. */
  suppress?: { hash: string; channel: Channel; reason: string }[];
}

/** Particulars are stored in columns, each as long as `items`. */
export type ItemEvent = Happening & {
  items: number[];
  each?: { [Name in keyof Particulars]?: (NonNullable<Particulars[Name]> | null)[] };
};

export type BatchEvent = Queued | ItemEvent;

export const BATCH_EVENTS: readonly BatchEvent['type'][] = [
  'Queued',
  'Attempted',
  'Sent',
  'AttemptFailed',
  'DevicesAnswered',
  'Deferred',
  'Digested',
  'Failed',
  'Skipped',
  'Expired',
  'Cancelled',
  'Replayed',
  'Discarded',
];

/** A decision about one item. */
export interface Change {
  item: number;
  happening: Happening;
  own?: Particulars;
}

function isSame(a: Happening, b: Happening): boolean {
  if (a === b) return true;
  const [one, other] = [a, b] as Record<string, unknown>[];
  for (const name in one) if (one[name] !== other[name]) return false;
  for (const name in other) if (one[name] !== other[name]) return false;
  return true;
}

/** Gathers like changes into one event, keeping each item's changes in their order. */
export function pack(changes: readonly Change[]): ItemEvent[] {
  const groups: Change[][] = [];
  const latestOfItem = new Map<number, number>();
  for (const change of changes) {
    let index = (latestOfItem.get(change.item) ?? -1) + 1;
    while (index < groups.length && !isSame(groups[index][0].happening, change.happening)) index += 1;
    (groups[index] ??= []).push(change);
    latestOfItem.set(change.item, index);
  }
  return groups.map((group) =>
    Object.assign({}, group[0].happening, { items: group.map(({ item }) => item), each: columnsOf(group) }),
  );
}

const PARTICULARS: readonly (keyof Particulars)[] = [
  'revision',
  'resend',
  'reference',
  'detail',
  'devices',
  'failedDevices',
  'suppress',
];

function columnsOf(group: readonly Change[]): ItemEvent['each'] {
  let columns: Record<string, unknown[]> | undefined;
  for (const name of PARTICULARS) {
    if (group.some(({ own }) => own?.[name] !== undefined))
      (columns ??= {})[name] = group.map(({ own }) => own?.[name] ?? null);
  }
  return columns;
}

export function particularsOf(event: ItemEvent, row: number): Particulars {
  const cells = Object.entries(event.each ?? {}).map(([name, column]) => [name, column[row]]);
  return Object.fromEntries(cells.filter(([, value]) => value != null));
}
