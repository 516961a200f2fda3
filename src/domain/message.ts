import { Instant, Platform, Priority } from './vocabulary';

/**
 * Rendered text as `own[0] + shared[0] + own[1] + ... + own[n]`. `shared` holds a template's long fixed stretches, and
 * messages that took the same path through a template hold the very same array, so a provider can send it once for
 * hundreds of recipients without comparing bodies.
 */
export interface Pieces {
  shared: readonly string[];
  own: readonly string[];
}

export const NOTHING_SHARED: readonly string[] = [];

export function joinPieces({ shared, own }: Pieces): string {
  return shared.reduce((text, stretch, index) => text + stretch + own[index + 1], own[0]);
}

export interface EmailContent {
  channel: 'EMAIL';
  /** One line, like `senderName` and `replyTo`. */
  subject: string;
  text: Pieces;
  html?: Pieces;
  senderName?: string;
  replyTo?: string;
  /** When set, the mail carries RFC 8058 one-click headers. */
  unsubscribeUrl?: string;
}

export interface SmsContent {
  channel: 'SMS';
  body: string;
}

export interface PushContent {
  channel: 'PUSH';
  title?: string;
  body: string;
  link?: string;
  data?: Record<string, string>;
  collapseKey?: string;
}

export type Content = EmailContent | SmsContent | PushContent;

/** One message for one address or device. */
export interface Message<C extends Content = Content> {
  /** Letters, digits, `-` and `_`, at most 64. Receipts must bring it back. */
  notificationId: string;
  /** The same for every attempt at this address, until an operator replays it. Not a UUID. */
  idempotencyKey: string;
  /** An email address, an E.164 number or a device token. */
  to: string;
  platform?: Platform;
  priority: Priority;
  expiresAt: Instant;
  content: C;
}

/** What became of one message. `reason` is a stable UPPER_SNAKE code; `detail` is the provider's text, personal data. */
export type Outcome =
  | { kind: 'ACCEPTED'; reference?: string }
  /** Certainly not sent, and may work later: a connect error, 500 to 503, SMTP 4xx. */
  | { kind: 'RETRY'; reason: string; detail?: string; retryAfterMs?: number }
  /** Not sent because we go too fast: 429, SMTP 421 or 454. */
  | { kind: 'THROTTLED'; reason: string; detail?: string; retryAfterMs?: number }
  /** Our account or its settings are at fault. */
  | { kind: 'ACCOUNT'; reason: string; detail?: string }
  /** The address is at fault and will be suppressed. */
  | { kind: 'ADDRESS'; reason: 'INVALID_ADDRESS' | 'STOP' | 'DEAD_TOKEN' | 'HARD_BOUNCE'; detail?: string }
  /** This message can never go, but the address is not to blame. */
  | { kind: 'CONTENT'; reason: string; detail?: string }
  /** The request left and no clear answer came. */
  | { kind: 'UNKNOWN'; detail?: string }
  /** Not sent because another message spoiled the call. `alone`: the culprit is unknown, so try smaller calls. */
  | { kind: 'NOT_TRIED'; alone?: boolean };

/** What a provider reports later. It names a notification, an address or both. */
export interface Receipt {
  /** The same for each repeat of this report. No personal data. */
  id: string;
  /** `SOFT_BOUNCE` is any final failure that does not condemn the address. `START` takes back `STOP`. */
  kind: 'DELIVERED' | 'HARD_BOUNCE' | 'SOFT_BOUNCE' | 'COMPLAINT' | 'STOP' | 'START';
  notificationId?: string;
  /** An email address, or an E.164 number with its `+`. */
  address?: string;
  occurredAt?: Instant;
  detail?: string;
}
