import { Channel, NotificationStatus, Platform, Priority, Role } from '../../domain/vocabulary';
import { LogTables } from '../log/log-tables';

/** Times are milliseconds since the epoch, flags are 0 or 1, and structured values are JSON text. */
export interface Tables extends LogTables {
  system_keys: { name: string; value: string };
  recipient_keys: { recipient_id: string; tag: string; wrapped: string };
  checkpoints: CheckpointRow;

  templates: { id: string; version: number; definition: string; created_at: number; actor: string };
  template_heads: { id: string; version: number; archived: number };
  layouts: { id: string; definition: string };
  categories: { id: string; definition: string };
  api_keys: ApiKeyRow;
  holds: { subject: string; at: number; actor: string; reason: string | null };
  jobs: JobRow;
  staff_actions: { position: string; type: string; at: number; actor: string; details: string };

  recipients: RecipientRow;
  addresses: { hash: string; recipient_id: string };
  devices: { hash: string; recipient_id: string; platform: Platform; token: string; registered_at: number };
  suppressions: SuppressionRow;

  batches: BatchRow;
  deliveries: DeliveryRow;
  job_progress: { job_id: string; progress: string; settled_at: number | null };
  digest_members: DigestMemberRow;
  digest_counts: { digest_key: string; count: number };
  /** Whom a job had reached when retention removed its batches, so that a relaunch still skips them. */
  retired_reach: { job_id: string; channel: Channel; recipient_id: string };
  mentions: { subject: string; stream: string };
  totals: { name: string; count: number };
}

export interface CheckpointRow {
  name: string;
  /** Where reading resumes. */
  position: string;
  /** The last event applied. */
  event_position: string;
  event_id: string;
  /** The read model is being rebuilt until `position` reaches this. */
  target: string;
  /** How many times it has been reset. */
  generation: number;
}

export interface ApiKeyRow {
  id: string;
  name: string;
  role: Role;
  hash: string;
  rate_per_second: number | null;
  created_at: number;
  revoked_at: number | null;
}

export interface JobRow {
  id: string;
  campaign_id: string;
  /** Of the launch. */
  position: string;
  plan: string;
  control: 'ACTIVE' | 'PAUSED' | 'CANCELLED';
  pause_reason: string | null;
  launched_at: number;
  resumed_at: number | null;
  actor: string;
}

export interface RecipientRow {
  id: string;
  revision: number;
  /** Whether there is a profile. Without one the row only carries consent, and joins no audience. */
  listed: number;
  name: string | null;
  email: string | null;
  phone: string | null;
  locale: string | null;
  time_zone: string | null;
  attributes: string;
  /** The attributes in the form that filters search. */
  facets: string;
  email_hash: string | null;
  phone_hash: string | null;
  /** Of addresses that the recipient no longer has. */
  past_hashes: string | null;
  consent: string | null;
  erased_at: number | null;
}

export interface SuppressionRow {
  hash: string;
  channel: Channel;
  active: number;
  reason: string;
  at: number;
  /** The stream that caused it. */
  source: string;
}

export interface BatchRow {
  seq: number;
  id: string;
  job_id: string | null;
  channel: Channel;
  priority: Priority;
  category: string;
  template_id: string;
  template_version: number;
  size: number;
  to_hash: string | null;
  queued_at: number;
  touched_at: number;
  /** When it was last free to go, from which latency is counted. */
  ready_at: number;
  /** Since when its oldest message has been waiting for a dispatcher. */
  waiting_since: number | null;
  /** When a deferral or a lease ends. */
  due_at: number | null;
  /** When the scheduler looks at it next; null once it is finished. */
  wake_at: number | null;
  /** How often the scheduler has queued it since its last event. */
  nudges: number;
}

export interface DeliveryRow {
  batch: number;
  updated_at: number;
  due_at: number | null;
  /** Set while it is a dead letter. */
  dead_at: number | null;
  item: number;
  attempts: number;
  uncertain: number;
  recipient_id: string;
  /** What dispatch alone concluded. */
  outcome: NotificationStatus;
  receipt: 'DELIVERED' | 'BOUNCED' | null;
  /** The two together. */
  status: NotificationStatus;
  reason: string | null;
  provider: string | null;
}

export interface DigestMemberRow {
  notification_id: string;
  digest_key: string;
  job_id: string | null;
  recipient_id: string;
  category: string;
  channel: Channel;
  joined_at: number;
  due_at: number;
  /** Null until a digest lists it. */
  digest_id: string | null;
}
