import type { Channel } from '../generated/graphql';

export { CHANNELS, NOTIFICATION_STATUSES as STATUSES, PRIORITIES } from '../../../src/domain/vocabulary';

export const ADDRESS_LABELS: Record<Channel, string> = {
  EMAIL: 'Email address',
  SMS: 'Phone number',
  PUSH: 'Device token',
};

export const REASONS: Partial<Record<string, string>> = {
  CANCELLED_BY_CALLER: 'It was cancelled before it went out.',
  CONTENT_REJECTED: 'The provider refused the content.',
  DAILY_DIGEST: 'The person gets this category as a daily digest.',
  DEAD_TOKEN: 'The device no longer takes pushes.',
  FREQUENCY_CAP: "The person has reached the category's cap.",
  INVALID_ADDRESS: 'The provider says that the address does not exist.',
  INVALID_VALUE: 'A value is not of the kind that the template needs.',
  JOB_CANCELLED: 'The campaign was cancelled.',
  JOB_PAUSED: 'The campaign is paused.',
  LANE_PAUSED: 'Its lane is paused.',
  MAX_AGE: 'It grew too old to send.',
  MISSING_VALUE: 'The template prints a value that the person lacks.',
  NO_ADDRESS: 'The person has no address on this channel.',
  NO_CONTENT: 'The template has nothing for this channel and locale.',
  OPT_IN_REQUIRED: 'The category needs an opt-in that the person has not given.',
  OPTED_OUT_CATEGORY: 'The person opted out of the category.',
  OPTED_OUT_CATEGORY_CHANNEL: 'The person opted out of the category on this channel.',
  OPTED_OUT_CHANNEL: 'The person opted out of the channel.',
  OPTED_OUT_GLOBAL: 'The person opted out of everything optional.',
  OUTCOME_UNKNOWN: 'The provider gave no clear answer, so the message may have arrived.',
  PROVIDER_ACCOUNT: 'The provider refused our credentials or account.',
  PROVIDER_ERROR: 'The provider answered with an error.',
  PROVIDER_THROTTLED: 'The provider asked us to slow down.',
  PROVIDER_UNAVAILABLE: 'No provider could take it in time.',
  PROVIDER_UNREACHABLE: 'The provider could not be reached.',
  QUIET_HOURS: "It waits for the person's quiet hours to end.",
  RECIPIENT_ERASED: 'The person was erased.',
  SCHEDULED: 'It waits for its send time.',
  SUPPRESSED: 'The address is on the suppression list.',
};
