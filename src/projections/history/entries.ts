import {
  BatchEvent,
  batchOfStream,
  ItemEvent,
  notificationId,
  Particulars,
  particularsOf,
  Queued,
  SendPayload,
} from '../../domain/batch/events';
import { Recorded } from '../../domain/events';
import { RecipientEvent } from '../../domain/recipient';
import { MASK } from '../../domain/rendering/render';
import { ReceiptEvent, ReceiptFact, SuppressionEvent } from '../../domain/suppression';
import { Template } from '../../domain/template';
import { Channel, Instant } from '../../domain/vocabulary';
import { Seal } from '../../platform/keys/seal';
import { Person } from './person';

export interface HistoryEntry {
  type: string;
  at: Instant;
  actor: string;
  notificationId?: string;
  details: object;
}

/**
 * Time, then stream and place in it. A stream read from EventStoreDB carries no position in the whole log, so time is
 * what orders streams; within one it is never allowed to run backwards.
 */
export type Order = [at: Instant, stream: string, revision: number, row: number];

export interface OrderedEntry extends HistoryEntry {
  order: Order;
}

export function compareOrder(a: Order, b: Order): number {
  return a[0] - b[0] || Number(a[1] > b[1]) - Number(a[1] < b[1]) || a[2] - b[2] || a[3] - b[3];
}

function entryOf(
  { event, stream, revision, at, actor }: Recorded,
  details: object,
  notBefore = 0,
  row = 0,
): OrderedEntry {
  return { type: event.type, at, actor, details, order: [Math.max(at, notBefore), stream, revision, row] };
}

function personalDetails(person: Person, event: RecipientEvent): object {
  switch (event.type) {
    case 'ProfileChanged':
      return event.personal ?? { erased: true };
    case 'PreferenceChanged':
      return {
        category: event.category,
        channel: event.channel,
        enabled: event.enabled,
        evidence: event.personal && { ...event.personal, occurredAt: isoOf(event.personal.occurredAt) },
      };
    case 'DeviceRegistered':
      return event.personal ?? { erased: true };
    case 'DeviceUnregistered':
      return { token: person.addresses.get(event.device)?.address, reason: event.reason };
    case 'Erased':
      return {};
    default:
      return { ...event, type: undefined };
  }
}

export function personalEntries(person: Person): OrderedEntry[] {
  let latest = 0;
  return person.events.map((recorded) =>
    entryOf(recorded, personalDetails(person, recorded.event), (latest = Math.max(latest, recorded.at))),
  );
}

function payloadOf(person: Person, { sealed }: Queued): SendPayload | undefined {
  return sealed === undefined ? undefined : person.seal?.open<SendPayload>(sealed);
}

/** Where an attempt went. */
export function addressesOf(person: Person, channel: Channel, to: string | undefined, own: Particulars): string[] {
  const { email, phone } = person.at(own.revision).profile ?? {};
  const devices = (own.devices ?? []).map((hash) => person.addresses.get(hash)?.address);
  const addresses = to !== undefined ? [to] : { EMAIL: [email], SMS: [phone], PUSH: devices }[channel];
  return addresses.filter((address): address is string => address !== undefined);
}

function queuedDetails(queued: Queued, payload: SendPayload | undefined, template: Template | undefined): object {
  const { channel, priority, category, templateId, templateVersion, sendAt, expiresAt, test, job, digest } = queued;
  const isOpen = (name: string): boolean =>
    template?.variables.some((declared) => declared.name === name && !declared.secret) ?? false;
  const variables = Object.entries(payload?.variables ?? {}).map(([name, value]) => [
    name,
    isOpen(name) ? value : MASK,
  ]);
  return {
    ...{ channel, priority, category, templateId, templateVersion, test, jobId: job?.id, digestOf: digest?.members },
    ...{ sendAt: isoOf(sendAt), expiresAt: isoOf(expiresAt), to: payload?.to },
    variables: variables.length > 0 ? Object.fromEntries(variables) : undefined,
  };
}

export function isoOf(instant: Instant | null | undefined): string | undefined {
  return instant == null ? undefined : new Date(instant).toISOString();
}

function itemDetails(
  person: Person,
  queued: Queued,
  to: string | undefined,
  event: ItemEvent,
  own: Particulars,
): object {
  const { profile, consent } = person.at(own.revision);
  const known = queued.toHash === undefined || to !== undefined;
  const addresses = event.type === 'Attempted' && known ? addressesOf(person, queued.channel, to, own) : undefined;
  const tokens = (hashes?: string[]): unknown => hashes?.map((hash) => person.addresses.get(hash)?.address ?? null);
  return {
    provider: 'provider' in event ? event.provider : undefined,
    reason: 'reason' in event ? event.reason : undefined,
    dueAt: 'dueAt' in event ? isoOf(event.dueAt) : undefined,
    address: addresses?.join(', ') || undefined,
    locale: addresses && profile?.locale,
    digestOf: event.type === 'Attempted' ? event.members : undefined,
    possibleDuplicate: own.resend,
    providerMessageId: own.reference,
    detail: own.detail && person.seal?.open(own.detail),
    accepted: event.type === 'DevicesAnswered' ? tokens(own.devices) : undefined,
    refused: tokens(own.failedDevices),
    suppressed: own.suppress && true,
    profileRevision: own.revision,
    consent: own.revision === undefined ? undefined : consent,
  };
}

/** A batch's events, cut down to one item. */
export function batchEntries(
  person: Person,
  events: Recorded<BatchEvent>[],
  item: number,
  template: Template | undefined,
): OrderedEntry[] {
  const queued = events[0].event as Queued;
  const payload = payloadOf(person, queued);
  const id = notificationId(batchOfStream(events[0].stream), item);
  let latest = 0;
  return events.flatMap((recorded) => {
    const { event } = recorded;
    const row = event.type === 'Queued' ? 0 : event.items.indexOf(item);
    if (row < 0) return [];
    const details =
      event.type === 'Queued'
        ? queuedDetails(event, payload, template)
        : itemDetails(person, queued, payload?.to, event, particularsOf(event, row));
    return [{ ...entryOf(recorded, details, (latest = Math.max(latest, recorded.at))), notificationId: id }];
  });
}

/** The receipts that `concerns` picks, each once however often the provider repeated it. */
export function receiptEntries(
  person: Person,
  events: Recorded<ReceiptEvent>[],
  concerns: (receipt: ReceiptFact, at: Instant) => boolean,
  notBefore = 0,
): OrderedEntry[] {
  const seen = new Set<string>();
  const oldestFirst = [...events].sort((a, b) =>
    compareOrder([a.at, a.stream, a.revision, 0], [b.at, b.stream, b.revision, 0]),
  );
  return oldestFirst.flatMap((recorded) =>
    recorded.event.receipts.flatMap((receipt, row) => {
      if (!concerns(receipt, recorded.at) || seen.has(receipt.id)) return [];
      seen.add(receipt.id);
      const { kind, occurredAt, detail, hash = '' } = receipt;
      const details = {
        ...{ provider: recorded.event.provider, kind, occurredAt: isoOf(occurredAt) },
        ...{ address: person.addresses.get(hash)?.address, detail: detail && person.seal?.open(detail) },
      };
      return [{ ...entryOf(recorded, details, notBefore, row), notificationId: receipt.notificationId }];
    }),
  );
}

/** What happened to an address after it passed to someone else is that person's history. */
export function heldAt(person: Person, hash: string | undefined, at: Instant): boolean {
  return at < (person.addresses.get(hash ?? '')?.until ?? 0);
}

export function suppressionEntries(person: Person, events: Recorded<SuppressionEvent>[], system: Seal): OrderedEntry[] {
  return events.flatMap((recorded) => {
    const { hash, channel, note } = recorded.event;
    const details = { channel, address: person.addresses.get(hash)?.address, note: note && system.open(note) };
    return heldAt(person, hash, recorded.at) ? [entryOf(recorded, details)] : [];
  });
}
