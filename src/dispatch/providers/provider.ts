import { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';
import { Content, Message, Outcome, Receipt } from '../../domain/message';
import { Channel, Platform } from '../../domain/vocabulary';
import { Clock } from '../../platform/clock';

/** What every entry of the providers file has, defaults applied. */
export interface ProviderSettings {
  name: string;
  type: string;
  /** Messages a second across all processes. */
  ratePerSecond?: number;
  /** Calls in flight per process. */
  concurrency: number;
  timeoutMs: number;
  /** SMS only: the ISO 3166 codes of the countries that it serves. Absent: all. */
  countries?: string[];
}

export interface ProviderContext {
  clock: Clock;
  /** The public address of this provider's webhook, when `TIDINGS_PUBLIC_URL` is set. */
  webhookUrl?: string;
  /** For receipts that come by no webhook. Never rejects. */
  report(receipts: Receipt[]): void;
}

export interface WebhookRequest {
  method: string;
  /** As received, without the `?`. */
  query: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

export interface Provider<C extends Content = Content> {
  /**
   * One outcome for each of 1 to `maxBatch` messages, in order. Never rejects, never sends a message twice, and
   * settles within `timeoutMs`, after which nothing more leaves.
   */
  send(messages: Message<C>[]): Promise<Outcome[]>;
  /** Refuses a forged request with `UNAUTHENTICATED` and a malformed one with `INVALID_INPUT`. */
  receive?(request: WebhookRequest): Promise<Receipt[]>;
  /** The body of a successful webhook answer, for a provider that reads it. */
  webhookReply?: { contentType: string; body: string };
  close(): Promise<void>;
}

/** A kind of provider. Its file loads the SDK inside `create`, so that only configured ones cost start-up time. */
export interface ProviderType<Shape extends z.ZodRawShape = z.ZodRawShape, C extends Content = Content> {
  channel: C['channel'];
  platform?: Platform;
  maxBatch: number;
  /** For a provider that takes many messages a call, or few connections. */
  defaultConcurrency?: number;
  /** Its own fields in the providers file. */
  fields: Shape;
  create(settings: ProviderSettings & z.infer<z.ZodObject<Shape>>, context: ProviderContext): Promise<Provider<C>>;
}

/** One checked entry of the providers file. */
export interface ProviderEntry extends ProviderSettings {
  channel: Channel;
  platform?: Platform;
  maxBatch: number;
  create(context: ProviderContext): Promise<Provider>;
}
