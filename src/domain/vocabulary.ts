export const CHANNELS = ['EMAIL', 'SMS', 'PUSH'] as const;
export type Channel = typeof CHANNELS[number];

/** Most urgent first. */
export const PRIORITIES = ['CRITICAL', 'HIGH', 'BULK'] as const;
export type Priority = typeof PRIORITIES[number];

export const PLATFORMS = ['FCM', 'APNS', 'ONESIGNAL'] as const;
export type Platform = typeof PLATFORMS[number];

export const ROLES = ['ADMIN', 'SENDER', 'MARKETER', 'AUDITOR', 'VIEWER'] as const;
export type Role = typeof ROLES[number];

export const NOTIFICATION_STATUSES = [
  'QUEUED',
  'DEFERRED',
  'SENT',
  'DELIVERED',
  'BOUNCED',
  'FAILED',
  'SKIPPED',
  'DIGESTED',
  'EXPIRED',
  'CANCELLED',
] as const;
export type NotificationStatus = typeof NOTIFICATION_STATUSES[number];

/** One priority of one channel: it has its own queue and its own dispatcher capacity. */
export interface Lane {
  priority: Priority;
  channel: Channel;
}

export const LANES: readonly Lane[] = PRIORITIES.flatMap((priority) =>
  CHANNELS.map((channel) => ({ priority, channel })),
);

/** Such as `bulk.email`. */
export function laneName({ priority, channel }: Lane): string {
  return `${priority}.${channel}`.toLowerCase();
}

export type Json = string | number | boolean | null | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** Milliseconds since the epoch. */
export type Instant = number;

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
