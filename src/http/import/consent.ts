import { Channel, Instant } from '../../domain/vocabulary';
import { Refusal } from '../../domain/refusal';
import { instantOf, readCountedDate, readDate } from './dates';
import { ImportOptions } from './options';
import { invalid, quote } from './problems';
import { readBoolean } from './values';
import { spellings, squash, wordsOf } from './words';

export const CONSENT_KINDS = ['unsubscribed', 'subscribed', 'status', 'suppressed'] as const;
export type ConsentKind = typeof CONSENT_KINDS[number];

/** With neither part, everything. */
export interface Scope {
  category?: string;
  channel?: Channel;
}

export interface ConsentField extends Scope {
  kind: ConsentKind;
}

export const CHANNEL_WORDS = spellings<Channel>({ EMAIL: 'email emails', SMS: 'sms text texts phone', PUSH: 'push' });

/** In order, since `unsubscribed` contains `subscribed`. Each is matched against a header's words. */
const HEADER_PHRASES: [RegExp, Omit<ConsentField, 'category'>][] = [
  [/\b(?:(?:hard ?)?bounced|hard ?bounce|complained)\b/, { kind: 'suppressed', channel: 'EMAIL' }],
  [/\b(?:suppress(?:ed)?|bl[ao]ck ?list(?:ed)?)\b/, { kind: 'suppressed' }],
  [/\bdo ?not ?e?mail\b/, { kind: 'unsubscribed', channel: 'EMAIL' }],
  [/\bdo ?not ?(?:text|sms)\b/, { kind: 'unsubscribed', channel: 'SMS' }],
  [/\b(?:un ?sub(?:scribed?|bed)?|opt(?:ed)? ?out|do ?not ?(?:contact|send)|dnc)\b/, { kind: 'unsubscribed' }],
  [/\b(?:subscribed?|opt(?:ed)? ?in|consent(?:ed)?|accepts(?= .*(?:marketing|email|sms)))\b/, { kind: 'subscribed' }],
  [/\bstatus\b/, { kind: 'status' }],
];
const FILLER = /^(?:is|has|of|from|to|for|all|global|globally|status|state|flag|subscriber|subscription|member)$/;
const TIME_WORD = /^(?:at|on|date|time|timestamp)$/;
/** `unsubscribe_reason` is about consent but does not state it. */
const DETAIL_WORD = /^(?:reason|url|link|ip|source|token|count|method|level|version|campaign|id)$/;

/** What `words` narrow consent to, or undefined if one of them is neither a channel nor a category. */
function scopeOf(words: string[], categoryIds: string[]): Scope | undefined {
  const categoryNamed = (parts: string[]): string | undefined =>
    categoryIds.find((id) => squash(id) === parts.join(''));
  if (words.length === 0) return {};
  if (categoryNamed(words)) return { category: categoryNamed(words) };
  const at = words.findIndex((word) => CHANNEL_WORDS.has(word));
  if (at < 0) return undefined;
  const rest = words.filter((_, index) => index !== at);
  const channel = CHANNEL_WORDS.get(words[at]);
  if (rest.length === 0) return { channel };
  return categoryNamed(rest) ? { category: categoryNamed(rest), channel } : undefined;
}

/** Reads `all`, `marketing`, `sms` or `marketing.sms`. */
export function readScope(text: string, categoryIds: string[]): Scope {
  const words = wordsOf(text);
  const scope = /^(?:all|global)$/i.test(text) ? {} : words.length > 0 && scopeOf(words, categoryIds);
  if (scope) return scope;
  throw new Refusal(
    'UNKNOWN_CATEGORY',
    `${quote(text)} is not "all", a channel (email, sms, push) or a category (${categoryIds.join(', ')}).`,
  );
}

/** `unclear` is a header that speaks of consent to something unknown. It must not pass as a mere attribute. */
export function consentFieldOf(header: string, categoryIds: string[]): ConsentField | 'unclear' | undefined {
  const phrase = wordsOf(header).join(' ');
  if (phrase === 'marketing' && categoryIds.includes(phrase)) return { kind: 'subscribed', category: phrase };
  const [pattern, field] = HEADER_PHRASES.find(([candidate]) => candidate.test(phrase)) ?? [];
  if (!pattern || !field) return undefined;

  const words = wordsOf(phrase.replace(pattern, ' ')).filter((word) => !FILLER.test(word));
  const timeless = words.filter((word) => !TIME_WORD.test(word));
  if (words.some((word) => DETAIL_WORD.test(word))) return undefined;
  if (timeless.length < words.length && (field.kind === 'subscribed' || field.kind === 'status')) return undefined;

  const scope = scopeOf(timeless, categoryIds);
  if (!scope) return field.kind === 'status' ? undefined : 'unclear';
  return field.kind === 'suppressed' && scope.category ? 'unclear' : { ...field, ...scope };
}

/** listmonk's `blocklisted` is both a person's wish and the result of bounces, so it does both. */
const STATES = spellings({
  sendable: 'subscribed active enabled confirmed optin optedin granted',
  optedOut: `unsubscribed unsubscribe unsub optout optedout disabled stop stopped donotcontact denied revoked
    notsubscribed nonsubscribed neversubscribed unconfirmed pending`,
  bounced: 'bounced bounce hardbounce hardbounced cleaned complained complaint spam',
  suppressed: 'suppressed',
  blocked: 'blocklisted blacklisted blocked',
});

export interface Verdict {
  optOut?: Scope;
  /** With no channel, every address of the row. */
  suppress?: { channel?: Channel };
  occurredAt?: Instant;
}

/** What one cell of a consent column asks for. Nothing here can opt anyone in. */
export function readConsent(text: string, { kind, ...scope }: ConsentField, options: ImportOptions): Verdict {
  const refusal: Verdict = kind === 'suppressed' ? { suppress: scope } : { optOut: scope };
  const flag = readBoolean(text);
  if (flag !== undefined && kind !== 'status') return flag === (kind === 'subscribed') ? {} : refusal;

  switch (STATES.get(squash(text))) {
    case 'sendable':
      // "Enabled" or "confirmed" under `unsubscribed` could mean either.
      if (kind === 'status' || kind === 'subscribed' || squash(text) === 'subscribed') return {};
      break;
    case 'optedOut':
      return refusal;
    case 'bounced':
      return { suppress: { channel: scope.channel ?? 'EMAIL' } };
    case 'suppressed':
      return { suppress: scope };
    case 'blocked':
      return { ...refusal, suppress: scope };
  }

  const date = kind !== 'status' && (readDate(text, options.dateOrder) ?? readCountedDate(text));
  if (date) return kind === 'subscribed' ? {} : { ...refusal, occurredAt: instantOf(date) };
  const expected = kind === 'status' ? 'subscribed, unsubscribed or bounced' : 'yes, no or a date';
  throw invalid(
    `${quote(text)} does not say whether this person may be contacted. Use ${expected}, ` +
      'or if the column is not about consent, map (--map) it to attributes.NAME.',
  );
}
