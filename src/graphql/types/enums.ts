import { registerEnumType } from 'type-graphql';
import { OVER_CAP_ACTIONS, QUIET_HOURS_RULES, UNKNOWN_OUTCOME_ACTIONS } from '../../domain/category';
import { OPERATORS } from '../../domain/filter';
import { JOB_STATUSES } from '../../domain/job-progress';
import { CHANNELS, NOTIFICATION_STATUSES, PLATFORMS, PRIORITIES, ROLES } from '../../domain/vocabulary';
import { BREAKER_STATES } from '../../projections/provider-health';

function enumOf<Value extends string>(
  name: string,
  values: readonly Value[],
  description?: string,
  meanings: Partial<Record<Value, string>> = {},
): Record<Value, Value> {
  const members = Object.fromEntries(values.map((value) => [value, value]));
  const valuesConfig = Object.fromEntries(values.map((value) => [value, { description: meanings[value] }]));
  registerEnumType(members, { name, description, valuesConfig });
  return members as Record<Value, Value>;
}

export const Channel = enumOf('Channel', CHANNELS);
export type Channel = keyof typeof Channel;

export const Priority = enumOf('Priority', PRIORITIES, 'Each priority has its own queues and dispatcher capacity.', {
  CRITICAL: 'One-time codes, security alerts.',
  HIGH: 'Receipts, ride updates, chat.',
  BULK: 'Marketing and digests.',
});
export type Priority = keyof typeof Priority;

export const Operator = enumOf(
  'Operator',
  OPERATORS,
  'A missing attribute matches only NEQ, NOT_IN and `EXISTS false`.',
);
export type Operator = keyof typeof Operator;

export const NotificationStatus = enumOf('NotificationStatus', NOTIFICATION_STATUSES);
export type NotificationStatus = keyof typeof NotificationStatus;

export const JobStatus = enumOf('JobStatus', JOB_STATUSES);
export type JobStatus = keyof typeof JobStatus;

export const Platform = enumOf('Platform', PLATFORMS);
export type Platform = keyof typeof Platform;

export const Role = enumOf('Role', ROLES);
export type Role = keyof typeof Role;

export const QuietHoursRule = enumOf('QuietHoursRule', QUIET_HOURS_RULES);
export type QuietHoursRule = keyof typeof QuietHoursRule;

export const OverCapAction = enumOf('OverCapAction', OVER_CAP_ACTIONS);
export type OverCapAction = keyof typeof OverCapAction;

export const UnknownOutcomeAction = enumOf('UnknownOutcomeAction', UNKNOWN_OUTCOME_ACTIONS);
export type UnknownOutcomeAction = keyof typeof UnknownOutcomeAction;

export const BreakerState = enumOf('BreakerState', BREAKER_STATES);
export type BreakerState = keyof typeof BreakerState;
