import { Category } from '../../domain/category';
import { blockedBy, Consent, sameScope, Scope } from '../../domain/consent';

const ALL_EMAIL: Scope = { category: null, channel: 'EMAIL' };
const OWN_OPT_OUT = 'OPTED_OUT_CATEGORY_CHANNEL';

/** What one button asks for. Each changes one choice, so a stale page cannot change what the person did not press. */
export interface Wish {
  /** Null stands for all optional email. */
  category: string | null;
  enabled: boolean;
}

/** Any POST that is not from one of the page's buttons is a one-click unsubscribe, however its body is encoded. */
export function readWish(body: string): Wish | undefined {
  const form = new URLSearchParams(body);
  for (const [field, enabled] of [
    ['stop', false],
    ['resume', true],
  ] as const) {
    if (form.has(field)) return { category: form.get(field), enabled };
    if (form.has(`${field}-all`)) return { category: null, enabled };
  }
  return undefined;
}

function stoppedByEmail(consent: Consent, category: string | null): boolean {
  return consent.choices.some((made) => !made.enabled && sameScope(made, { category, channel: 'EMAIL' }));
}

/** Resuming counts as an opt-in, so it needs one that stands, or the email that came on the strength of one. */
function lacksOptIn(consent: Consent, category: Category, linkedId: string): boolean {
  const given = { ...consent, choices: consent.choices.filter(({ enabled }) => enabled) };
  return category.id !== linkedId && blockedBy(given, category, 'EMAIL') !== undefined;
}

/** A link can be forwarded, so resuming only takes back an opt-out from email. It reaches no other channel. */
export function mayResume(consent: Consent, category: Category | undefined, linkedId: string): boolean {
  return stoppedByEmail(consent, category?.id ?? null) && !(category && lacksOptIn(consent, category, linkedId));
}

export interface Topic {
  id: string;
  name: string;
  /** Why consent forbids its email, if it does. */
  blockedBy: string | undefined;
  /** Whether taking back its own opt-out would let its email through. */
  canResume: boolean;
}

export interface Standing {
  /** The category of the email that held the link, unless it has no opt-out any more. */
  linked: Topic | undefined;
  others: Topic[];
  allStopped: boolean;
  /** The names of the categories that taking back the opt-out from all email would let through. */
  resumedWithAll: string[];
}

export function standingOf(consent: Consent, categories: Iterable<Category>, linkedId: string): Standing {
  const optional = [...categories].filter(({ allowsOptOut }) => allowsOptOut);
  const withoutAll = { ...consent, choices: consent.choices.filter((made) => !sameScope(made, ALL_EMAIL)) };
  const topics = optional.map((category): Topic => {
    const reason = blockedBy(consent, category, 'EMAIL');
    return {
      id: category.id,
      name: category.name,
      blockedBy: reason,
      canResume: reason === OWN_OPT_OUT && mayResume(consent, category, linkedId),
    };
  });
  return {
    linked: topics.find(({ id }) => id === linkedId),
    others: topics.filter(({ id }) => id !== linkedId),
    allStopped: stoppedByEmail(consent, null),
    resumedWithAll: optional.filter((category) => !blockedBy(withoutAll, category, 'EMAIL')).map(({ name }) => name),
  };
}
