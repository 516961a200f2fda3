import { createHash, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { LIMITS } from '../../../domain/limits';
import { Receipt } from '../../../domain/message';
import { Refusal } from '../../../domain/refusal';
import { Instant } from '../../../domain/vocabulary';
import { WebhookRequest } from '../provider';
import { clip, readJson } from './outcomes';

const LAST_INSTANT = Date.UTC(9999, 0);

export function forged(what = 'signature'): Refusal {
  return new Refusal('UNAUTHENTICATED', `The webhook's ${what} is missing or wrong.`);
}

export function configured<T>(value: T | undefined, setting: string): T {
  if (value === undefined) throw new Refusal('UNAUTHENTICATED', `Set ${setting} to take this provider's webhooks.`);
  return value;
}

export function headerText({ headers }: WebhookRequest, lowerCaseName: string): string {
  const value = headers[lowerCaseName];
  return typeof value === 'string' ? value : '';
}

export function sha256(value: string | Buffer): Buffer {
  return createHash('sha256').update(value).digest();
}

/** In constant time, whatever the lengths. */
export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(sha256(given), sha256(expected));
}

export function checkUrlSecret({ query }: WebhookRequest, webhookSecret: string | undefined): void {
  const expected = configured(webhookSecret, '"webhookSecret"');
  if (!isSameSecret(new URLSearchParams(query).get('secret') ?? '', expected)) throw forged('secret');
}

export function webhookJson<T>(json: Buffer | string, schema: z.ZodType<T, z.ZodTypeDef, unknown>, what: string): T {
  const value = readJson(json, schema);
  if (value === undefined) throw new Refusal('INVALID_INPUT', `The webhook's body is not ${what}.`);
  return value;
}

/** For a body that holds its own signature: anyone can have it parsed, so it must be small. */
export function envelopeJson<T>(body: Buffer, schema: z.ZodType<T, z.ZodTypeDef, unknown>, what: string): T {
  if (body.length > LIMITS.webhookEnvelopeBytes)
    throw new Refusal('LIMIT_EXCEEDED', `The body is over the limit of ${LIMITS.webhookEnvelopeBytes} bytes.`);
  return webhookJson(body, schema, what);
}

/** Skips events of another shape, so that an odd one does not lose the rest. */
export function eventsOf<T>(items: unknown[], schema: z.ZodType<T, z.ZodTypeDef, unknown>): T[] {
  return items.flatMap((item) => {
    const parsed = schema.safeParse(item);
    return parsed.success ? [parsed.data] : [];
  });
}

/** An optional field, read as absent when it is null or of another type. */
export const looseText = z.unknown().transform((value) => (typeof value === 'string' ? value : undefined));

interface Report {
  /** What tells this report from others. Hashed, so it may hold an address. */
  key: unknown[];
  kind: Receipt['kind'] | undefined;
  notificationId?: unknown;
  address?: unknown;
  occurredAt?: Instant;
  detail?: unknown;
}

/** A receipt, or none if the report is of no interest or names nobody. */
export function receiptsOf({ key, kind, notificationId, address, occurredAt, detail }: Report): Receipt[] {
  if (!kind) return [];
  const receipt: Receipt = { id: sha256(JSON.stringify([kind, key])).toString('base64url', 0, 18), kind };
  if (typeof notificationId === 'string' && /^[\w-]{1,64}$/.test(notificationId)) {
    receipt.notificationId = notificationId;
  }
  if (typeof address === 'string' && address !== '') receipt.address = address;
  if (occurredAt !== undefined && occurredAt > 0 && occurredAt < LAST_INSTANT) {
    receipt.occurredAt = Math.round(occurredAt);
  }
  if (typeof detail === 'string' && detail !== '') receipt.detail = clip(detail);
  return receipt.notificationId || receipt.address ? [receipt] : [];
}

/** Several providers leave out the `+`. */
export function e164Of(number: unknown): string | undefined {
  const isText = typeof number === 'string' || typeof number === 'number';
  const digits = isText ? /^\+?([1-9]\d{6,14})$/.exec(String(number))?.[1] : undefined;
  return digits && `+${digits}`;
}
