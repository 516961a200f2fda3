import { BATCH_EVENTS, BatchEvent } from './batch/events';
import { CampaignEvent, PageScanned } from './campaign';
import { CategoryEvent } from './category';
import { ApiKeyEvent, DeadLettersCleared, HoldEvent, Retired } from './operations';
import { RECIPIENT_EVENTS, RecipientEvent } from './recipient';
import { RECEIPT_EVENTS, ReceiptEvent, SuppressionEvent } from './suppression';
import { LayoutEvent, TemplateEvent } from './template-versions';
import { Instant } from './vocabulary';

/** Of every event that this release writes, and the newest that it can read. */
export const SCHEMA_VERSION = 1;

/** What staff do to the service as a whole. */
export type StaffEvent =
  | TemplateEvent
  | LayoutEvent
  | CategoryEvent
  | CampaignEvent
  | ApiKeyEvent
  | HoldEvent
  | DeadLettersCleared;

export const STAFF_EVENTS: readonly StaffEvent['type'][] = [
  'TemplateCreated',
  'TemplateRevised',
  'TemplateArchived',
  'TemplateRestored',
  'LayoutSaved',
  'CategorySaved',
  'JobLaunched',
  'JobPaused',
  'JobResumed',
  'JobCancelled',
  'ApiKeyCreated',
  'ApiKeyRevoked',
  'Held',
  'Released',
  'DeadLettersReplayed',
  'DeadLettersDiscarded',
];

export type DomainEvent =
  | StaffEvent
  | RecipientEvent
  | BatchEvent
  | PageScanned
  | SuppressionEvent
  | ReceiptEvent
  | Retired;

export const ALL_EVENTS: readonly DomainEvent['type'][] = [
  ...STAFF_EVENTS,
  ...RECIPIENT_EVENTS,
  ...BATCH_EVENTS,
  ...RECEIPT_EVENTS,
  'PageScanned',
  'Suppressed',
  'SuppressionLifted',
  'Retired',
];

/** An event as the log gives it back. */
export interface Recorded<Event extends DomainEvent = DomainEvent> {
  event: Event;
  stream: string;
  revision: number;
  at: Instant;
  /** `admin`, `key:ID`, `recipient:ID`, `provider:NAME` or `system:ROLE`. */
  actor: string;
}
