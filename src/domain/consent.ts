import { Category } from './category';
import { QuietHours } from './quiet-hours';
import { Channel, CHANNELS, Instant } from './vocabulary';

/** Null stands for all categories, or all channels. */
export interface Scope {
  category: string | null;
  channel: Channel | null;
}

export interface Choice extends Scope {
  enabled: boolean;
}

export interface Evidence {
  source: string;
  policyVersion?: string | null;
  occurredAt?: Instant | null;
}

export interface Consent {
  /** One per scope. */
  choices: readonly Choice[];
  quietHours: QuietHours | null;
  /** Categories gathered into one digest a day. */
  dailyDigests: readonly string[];
}

export const NO_CHOICES: Consent = { choices: [], quietHours: null, dailyDigests: [] };

export function sameScope(a: Scope, b: Scope): boolean {
  return a.category === b.category && a.channel === b.channel;
}

/** Widest first, so that a preference centre can show the switch that has to change. */
const OPT_OUT_REASONS = ['OPTED_OUT_GLOBAL', 'OPTED_OUT_CHANNEL', 'OPTED_OUT_CATEGORY', 'OPTED_OUT_CATEGORY_CHANNEL'];

/** The reason why consent forbids this category on this channel, if it does. */
export function blockedBy(consent: Consent, category: Category, channel: Channel): string | undefined {
  if (!category.allowsOptOut) return undefined;
  let widest = OPT_OUT_REASONS.length;
  let optedIn = false;
  for (const choice of consent.choices) {
    if ((choice.category ?? category.id) !== category.id || (choice.channel ?? channel) !== channel) continue;
    if (choice.enabled) optedIn ||= choice.category !== null;
    else widest = Math.min(widest, (choice.category === null ? 0 : 2) + (choice.channel === null ? 0 : 1));
  }
  return OPT_OUT_REASONS[widest] ?? (category.requiresOptIn && !optedIn ? 'OPT_IN_REQUIRED' : undefined);
}

export interface EffectivePreference {
  category: string;
  categoryName: string;
  channel: Channel;
  enabled: boolean;
  locked: boolean;
  blockedBy: string | null;
}

export function preferenceMatrix(
  consent: Consent,
  categories: Iterable<Category>,
  suppressed: readonly Channel[] = [],
): EffectivePreference[] {
  return [...categories].flatMap((category) =>
    CHANNELS.map((channel) => {
      const reason = blockedBy(consent, category, channel) ?? (suppressed.includes(channel) ? 'SUPPRESSED' : null);
      const { id, name, allowsOptOut } = category;
      return { category: id, categoryName: name, channel, enabled: !reason, locked: !allowsOptOut, blockedBy: reason };
    }),
  );
}
