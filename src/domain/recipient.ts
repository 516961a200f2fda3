import { Category, categoryNamed } from './category';
import { checkCount, checkText } from './checks';
import { Choice, Consent, Evidence, NO_CHOICES, sameScope } from './consent';
import { mergeProfile, Profile, RecipientInput } from './profile';
import { checkQuietHours, QuietHours } from './quiet-hours';
import { Refusal } from './refusal';
import { Platform } from './vocabulary';

const STREAM_PREFIX = 'recipient-';
export const recipientStream = (id: string): string => STREAM_PREFIX + id;
export const recipientOfStream = (stream: string): string => stream.slice(STREAM_PREFIX.length);

export interface Device {
  platform: Platform;
  token: string;
}

/** `personal` is sealed in the log, and absent from an event that is read after an erasure. `device` is a hash. */
export type RecipientEvent =
  | { type: 'ProfileChanged'; personal?: Profile }
  | ({ type: 'PreferenceChanged'; personal?: Evidence } & Choice)
  | { type: 'QuietHoursChanged'; window: QuietHours | null }
  | { type: 'DailyDigestChanged'; category: string; enabled: boolean }
  | { type: 'DeviceRegistered'; device: string; personal?: Device }
  | { type: 'DeviceUnregistered'; device: string; reason: 'REMOVED' | 'TAKEN_OVER' | 'TOO_MANY_DEVICES' }
  | { type: 'Erased'; keyTag: string };

export const RECIPIENT_EVENTS: readonly RecipientEvent['type'][] = [
  'ProfileChanged',
  'PreferenceChanged',
  'QuietHoursChanged',
  'DailyDigestChanged',
  'DeviceRegistered',
  'DeviceUnregistered',
  'Erased',
];

export interface Recipient {
  profile?: Profile;
  consent: Consent;
}

export const NOBODY: Recipient = { consent: NO_CHOICES };

export function evolveRecipient(recipient: Recipient, event: RecipientEvent): Recipient {
  const { profile, consent } = recipient;
  switch (event.type) {
    case 'ProfileChanged':
      return { profile: event.personal, consent };
    case 'PreferenceChanged': {
      const choice = { category: event.category, channel: event.channel, enabled: event.enabled };
      const others = consent.choices.filter((other) => !sameScope(other, choice));
      return { profile, consent: { ...consent, choices: [...others, choice] } };
    }
    case 'QuietHoursChanged':
      return { profile, consent: { ...consent, quietHours: event.window } };
    case 'DailyDigestChanged': {
      const others = consent.dailyDigests.filter((category) => category !== event.category);
      return { profile, consent: { ...consent, dailyDigests: event.enabled ? [...others, event.category] : others } };
    }
    case 'Erased':
      return { consent: { ...NO_CHOICES, choices: consent.choices.filter(({ enabled }) => !enabled) } };
    default:
      return recipient;
  }
}

type Categories = ReadonlyMap<string, Category>;

function checkEvidence({ source, policyVersion, occurredAt }: Evidence): Evidence {
  return {
    source: checkText(source, 'evidence.source'),
    policyVersion: policyVersion == null ? undefined : checkText(policyVersion, 'evidence.policyVersion'),
    occurredAt: occurredAt ?? undefined,
  };
}

export function choose(
  recipient: Recipient,
  choice: Choice,
  evidence: Evidence | null | undefined,
  categories: Categories,
): RecipientEvent[] {
  const category = choice.category === null ? undefined : categoryNamed(categories, choice.category, 'category');
  if (category && !category.allowsOptOut && !choice.enabled) {
    throw new Refusal('OPT_OUT_NOT_ALLOWED', `category "${category.id}" has no opt-out.`);
  }
  const personal = evidence ? checkEvidence(evidence) : undefined;
  const stands = recipient.consent.choices.some((made) => sameScope(made, choice) && made.enabled === choice.enabled);
  // Consent that is given again, perhaps to a newer policy, is worth its evidence.
  if (stands && !(choice.enabled && personal)) return [];
  return [{ type: 'PreferenceChanged', ...choice, personal }];
}

export function optOut(recipient: Recipient, input: RecipientInput, categories: Categories): RecipientEvent[] {
  const events: RecipientEvent[] = [];
  checkCount(input.optOuts ?? [], 'optOuts');
  for (const { category = null, channel = null, evidence } of input.optOuts ?? []) {
    const sofar = events.reduce(evolveRecipient, recipient);
    events.push(...choose(sofar, { category, channel, enabled: false }, evidence, categories));
  }
  return events;
}

/** Opt-outs come before the profile, so that no reader of the log sees an address without them. */
export function upsert(recipient: Recipient, input: RecipientInput, categories: Categories): RecipientEvent[] {
  const events = optOut(recipient, input, categories);
  const profile = mergeProfile(recipient.profile, input);
  const unchanged = recipient.profile && JSON.stringify(profile) === JSON.stringify(recipient.profile);
  return unchanged ? events : [...events, { type: 'ProfileChanged', personal: profile }];
}

export function setQuietHours(recipient: Recipient, given: QuietHours | null): RecipientEvent[] {
  const window = given && checkQuietHours(given);
  const current = recipient.consent.quietHours;
  return window?.start === current?.start && window?.end === current?.end
    ? []
    : [{ type: 'QuietHoursChanged', window }];
}

export function setDailyDigest(recipient: Recipient, category: Category, enabled: boolean): RecipientEvent[] {
  if (enabled && category.priority === 'CRITICAL') {
    throw new Refusal('INVALID_INPUT', `category "${category.id}" is too urgent to wait for a digest.`);
  }
  if (recipient.consent.dailyDigests.includes(category.id) === enabled) return [];
  return [{ type: 'DailyDigestChanged', category: category.id, enabled }];
}
