import type { ReactNode } from 'react';
import type { JobStatus, NotificationStatus } from '../generated/graphql';
import { humanize } from '../lib/format';

export type Tone = 'neutral' | 'info' | 'good' | 'warn' | 'bad';

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): JSX.Element {
  return <span className={`badge tone-${tone}`}>{children}</span>;
}

const TONES: Record<NotificationStatus | JobStatus, Tone> = {
  QUEUED: 'info',
  SCHEDULED: 'info',
  RUNNING: 'info',
  DEFERRED: 'warn',
  PAUSED: 'warn',
  SENT: 'good',
  DELIVERED: 'good',
  COMPLETED: 'good',
  BOUNCED: 'bad',
  FAILED: 'bad',
  SKIPPED: 'neutral',
  DIGESTED: 'neutral',
  EXPIRED: 'neutral',
  CANCELLED: 'neutral',
};

export function StatusBadge({ status }: { status: NotificationStatus | JobStatus }): JSX.Element {
  return <Badge tone={TONES[status]}>{humanize(status)}</Badge>;
}
