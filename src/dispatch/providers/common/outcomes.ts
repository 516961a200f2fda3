import { z } from 'zod';
import { Message, Outcome } from '../../../domain/message';
import { HOUR_MS, SECOND_MS } from '../../../domain/vocabulary';
import { Clock } from '../../../platform/clock';
import type { Reply } from './http';

const DETAIL_CHARACTERS = 500;

export const NOT_TRIED: Outcome = { kind: 'NOT_TRIED' };
export const MALFORMED_ADDRESS: Outcome = { kind: 'ADDRESS', reason: 'INVALID_ADDRESS', detail: 'Malformed address' };

export function clip(detail: string): string {
  return detail.slice(0, DETAIL_CHARACTERS);
}

export function unreachable(detail: string): Outcome {
  return { kind: 'RETRY', reason: 'PROVIDER_UNREACHABLE', detail: clip(detail) };
}

export function providerError(detail: string, retryAfterMs?: number): Outcome {
  return { kind: 'RETRY', reason: 'PROVIDER_ERROR', detail: clip(detail), retryAfterMs };
}

export function throttled(detail: string, retryAfterMs?: number): Outcome {
  return { kind: 'THROTTLED', reason: 'PROVIDER_THROTTLED', detail: clip(detail), retryAfterMs };
}

export function accountFault(detail: string, reason = 'PROVIDER_ACCOUNT'): Outcome {
  return { kind: 'ACCOUNT', reason, detail: clip(detail) };
}

export function contentFault(detail: string, reason = 'CONTENT_REJECTED'): Outcome {
  return { kind: 'CONTENT', reason, detail: clip(detail) };
}

export function addressFault(reason: Extract<Outcome, { kind: 'ADDRESS' }>['reason'], detail: string): Outcome {
  return { kind: 'ADDRESS', reason, detail: clip(detail) };
}

export function isSuccess({ status }: Reply): boolean {
  return status >= 200 && status < 300;
}

export function headerOf({ rawHeaders }: Reply, lowerCaseName: string): string | undefined {
  const at = rawHeaders.findIndex((item, index) => index % 2 === 0 && String(item).toLowerCase() === lowerCaseName);
  return at < 0 ? undefined : String(rawHeaders[at + 1]);
}

/** Undefined unless the text is JSON of that shape. */
export function readJson<T>(json: Buffer | string, schema: z.ZodType<T, z.ZodTypeDef, unknown>): T | undefined {
  try {
    return schema.parse(JSON.parse(json.toString()));
  } catch {
    return undefined;
  }
}

export function detailOf({ status, body }: Reply): string {
  return clip(`HTTP ${status} ${body.toString('utf8', 0, DETAIL_CHARACTERS).replace(/\s+/g, ' ')}`.trim());
}

/** A provider's wish to be left alone, kept within reason. */
export function waitOf(ms: number): number | undefined {
  return ms > 0 ? Math.min(Math.ceil(ms), HOUR_MS) : undefined;
}

function retryAfterOf(reply: Reply, clock: Clock): number | undefined {
  const value = headerOf(reply, 'retry-after') ?? '';
  return waitOf(/^[\d.]+$/.test(value) ? Number(value) * SECOND_MS : Date.parse(value) - clock.now());
}

/** What an HTTP status says when the body adds nothing. It never blames the address. */
export function outcomeOfStatus(reply: Reply, clock: Clock, detail = detailOf(reply)): Outcome {
  const { status } = reply;
  if (status === 429) return throttled(detail, retryAfterOf(reply, clock));
  if (status === 408 || (status >= 500 && status <= 503)) return providerError(detail, retryAfterOf(reply, clock));
  // A gateway gave up waiting, or a success did not look like the provider's.
  if (status > 503 || status < 300) return { kind: 'UNKNOWN', detail: clip(detail) };
  return status === 400 || status === 413 || status === 422 ? contentFault(detail) : accountFault(detail);
}

/** Spreads the outcome of a whole call over its messages. When one of them is at fault, nobody knows which. */
export function outcomesOfCall(outcome: Outcome | Outcome[], count: number): Outcome[] {
  if (Array.isArray(outcome)) return outcome;
  const hasCulprit = count > 1 && (outcome.kind === 'CONTENT' || outcome.kind === 'ADDRESS');
  return new Array<Outcome>(count).fill(hasCulprit ? { kind: 'NOT_TRIED', alone: true } : outcome);
}

/** The time that a message has left, in whole units within a provider's bounds. */
export function timeToLive({ expiresAt }: Message, clock: Clock, max: number, unitMs = SECOND_MS): number {
  return Math.max(1, Math.min(max, Math.floor((expiresAt - clock.now()) / unitMs)));
}
