import LRUCache from 'lru-cache';
import { invalid } from './values';

export const DATE_STYLES = ['short', 'medium', 'long', 'full'] as const;
export type DateStyle = typeof DATE_STYLES[number];

const DEFAULT_LOCALE = 'en';

/** A formatter takes far longer to make than to use. */
const formatters = new LRUCache<string, object>({ max: 2000 });

export function isLocale(tag: string): boolean {
  try {
    return Boolean(new Intl.Locale(tag));
  } catch {
    return false;
  }
}

function formatter<T extends object>(kind: string, locale: string | undefined, make: (locales: string[]) => T): T {
  const key = `${kind}\n${locale}`;
  let found = formatters.get(key) as T | undefined;
  if (!found) {
    const tag = locale?.replaceAll('_', '-');
    // Naming the default keeps the server's own locale out of messages.
    found = make(tag && isLocale(tag) ? [tag, DEFAULT_LOCALE] : [DEFAULT_LOCALE]);
    formatters.set(key, found);
  }
  return found;
}

export interface NumberStyle {
  style?: string;
  currency?: string;
  decimals?: number;
}

export function formatNumber(value: number, locale: string | undefined, options: NumberStyle = {}): string {
  const { style, currency, decimals } = options;
  return formatter(
    `number ${style} ${currency} ${decimals}`,
    locale,
    (locales) =>
      new Intl.NumberFormat(locales, {
        style,
        currency,
        minimumFractionDigits: decimals,
        maximumFractionDigits: decimals,
      }),
  ).format(value);
}

export function pluralCategory(count: number, locale: string | undefined): string {
  return formatter('plural', locale, (locales) => new Intl.PluralRules(locales)).select(count);
}

export interface Moment {
  epochMs: number;
  /** A `day` or a `wallTime` has no offset: it is held as UTC and shown as written, in every zone. */
  kind: 'instant' | 'wallTime' | 'day';
}

const ISO_8601 = /^(\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

export function toMoment(value: unknown): Moment | undefined {
  if (typeof value === 'number') {
    return Number.isNaN(new Date(value).getTime()) ? undefined : { epochMs: value, kind: 'instant' };
  }
  const match = typeof value === 'string' && ISO_8601.exec(value);
  if (!match) return undefined;
  const [, date, day, time, offset] = match;
  const epochMs = Date.parse(`${date}T${time ?? '00:00'}${offset ?? 'Z'}`);
  // Date.parse turns 30 February into 2 March.
  if (Number.isNaN(epochMs) || new Date(date).getUTCDate() !== Number(day)) return undefined;
  return { epochMs, kind: offset ? 'instant' : time ? 'wallTime' : 'day' };
}

export interface MomentStyle {
  dateStyle?: DateStyle;
  timeStyle?: DateStyle;
  timeZone: string;
}

export function formatMoment(
  epochMs: number,
  locale: string | undefined,
  style: MomentStyle,
  zoneLabel: string,
): string {
  return formatter(`date ${style.dateStyle} ${style.timeStyle} ${style.timeZone}`, locale, (locales) => {
    try {
      return new Intl.DateTimeFormat(locales, style);
    } catch {
      throw invalid(zoneLabel, 'a time zone such as Europe/Lisbon');
    }
  }).format(epochMs);
}
