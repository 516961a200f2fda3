import { DATE_STYLES, DateStyle, formatMoment, formatNumber, pluralCategory, toMoment } from './formats';
import { Run } from './run';
import { invalid, isBlank, isTruthy, missing, property, toNumber, toText } from './values';

/** What is the same for every run of one helper call. */
export interface Call {
  /** How the template spells each argument. */
  labels: string[];
  options: Record<string, unknown>;
}

interface Rule {
  expected: string;
  accepts(literal: unknown): boolean;
}

export interface Helper {
  usage: string;
  arguments: [least: number, most: number];
  /** Checks an argument that is written out in the template, by position. */
  literals?: Record<number, Rule>;
  /** Options are always written out. */
  options?: Record<string, Rule>;
  /** `format` yields nothing when its first argument is blank. `compare` would give a secret away. */
  kind: 'compare' | 'logic' | 'fallback' | 'format';
  steps?: number;
  /** What else a call needs, given which of its arguments are written out. */
  isComplete?(written: boolean[], options: Call['options']): boolean;
  apply(values: unknown[], call: Call, run: Run): unknown;
}

const INTL_STEPS = 20;

const oneOf = (choices: readonly string[]): Rule => ({
  expected: `one of ${choices.join(', ')}`,
  accepts: (value) => choices.includes(value as string),
});
const TEXT: Rule = { expected: 'text in quotes', accepts: (value) => typeof value === 'string' };
const NUMBER: Rule = { expected: 'a number', accepts: (value) => Number.isFinite(toNumber(value)) };
const MOMENT: Rule = { expected: 'an ISO 8601 date or time', accepts: (value) => toMoment(value) !== undefined };
const DECIMALS: Rule = {
  expected: 'a whole number from 0 to 20',
  accepts: (value) => typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= 20,
};
const CURRENCY: Rule = {
  expected: 'a currency code such as EUR',
  accepts: (value) => typeof value === 'string' && /^[A-Za-z]{3}$/.test(value),
};
const ZONE: Rule = {
  expected: 'a time zone such as Europe/Lisbon',
  accepts(value) {
    try {
      return typeof value === 'string' && Boolean(formatMoment(0, undefined, { timeZone: value }, ''));
    } catch {
      return false;
    }
  },
};

function localeOf(run: Run): string | undefined {
  return run.request.user.locale || run.contentLocale;
}

function numberOf(value: unknown, label: string): number {
  const number = toNumber(value);
  if (!Number.isFinite(number)) throw invalid(label, NUMBER.expected);
  return number;
}

/** Negative, zero or positive; NaN for values that have no order. */
function order(left: unknown, right: unknown): number {
  const difference = toNumber(left) - toNumber(right);
  if (!Number.isNaN(difference) || typeof left !== 'string' || typeof right !== 'string') return difference;
  return left < right ? -1 : Number(left > right);
}

function equals(left: unknown, right: unknown): boolean {
  if (left == null || right == null) return left == null && right == null;
  return typeof left === typeof right ? left === right : order(left, right) === 0;
}

function comparison(test: (left: unknown, right: unknown) => boolean): Helper {
  return { usage: 'A B', arguments: [2, 2], kind: 'compare', apply: ([left, right]) => test(left, right) };
}

function textFormat(change: (text: string) => string): Helper {
  return {
    usage: 'TEXT',
    arguments: [1, 1],
    kind: 'format',
    apply: ([value], { labels }) => change(toText(value, labels[0])),
  };
}

function momentFormat(shown: 'date' | 'time' | 'both'): Helper {
  return {
    usage: 'VALUE [ZONE] [style="long"]',
    arguments: [1, 2],
    literals: { 0: MOMENT, 1: ZONE },
    options: { style: oneOf(DATE_STYLES) },
    kind: 'format',
    steps: INTL_STEPS,
    apply([value, zone], { labels, options }, run) {
      const moment = toMoment(value);
      if (!moment) throw invalid(labels[0], MOMENT.expected);
      if (shown === 'time' && moment.kind === 'day') throw invalid(labels[0], 'a date with a time');
      const style = options.style as DateStyle | undefined;
      const dateStyle = shown === 'time' ? undefined : style ?? 'medium';
      const timeStyle = shown === 'time' ? style ?? 'short' : 'short';
      const isInstant = moment.kind === 'instant';
      const hasZone = !isBlank(zone);
      const timeZone = hasZone ? toText(zone, labels[1]) : run.request.user.timeZone;
      return formatMoment(
        moment.epochMs,
        localeOf(run),
        {
          dateStyle,
          // The longer styles name the zone, which a wall time does not have.
          timeStyle:
            shown === 'date' || moment.kind === 'day'
              ? undefined
              : isInstant || timeStyle === 'short'
              ? timeStyle
              : 'medium',
          timeZone: (isInstant && timeZone) || 'UTC',
        },
        hasZone ? labels[1] : 'user.timeZone',
      );
    },
  };
}

const plural: Helper = {
  usage: 'COUNT "# item" "# items", or COUNT one="…" few="…" other="…"',
  arguments: [1, 3],
  literals: { 0: NUMBER, 1: TEXT, 2: TEXT },
  options: { zero: TEXT, one: TEXT, two: TEXT, few: TEXT, many: TEXT, other: TEXT },
  kind: 'format',
  steps: INTL_STEPS,
  isComplete: (written, options) => (written.length === 1 ? 'other' in options : written[1] && written[2]),
  apply([value, one, other], { labels, options }, run) {
    const count = numberOf(value, labels[0]);
    // Grammar follows the words, not the reader: English text for a Japanese reader still says "1 item".
    const hasMoreForms = 'two' in options || 'few' in options || 'many' in options;
    const language = run.contentLocale ?? (hasMoreForms ? run.request.user.locale : undefined);
    const category = count === 0 && 'zero' in options ? 'zero' : pluralCategory(count, language);
    const form = (options[category] ?? (category === 'one' ? one : undefined) ?? other ?? options.other) as string;
    return form.includes('#') ? form.replaceAll('#', formatNumber(count, localeOf(run))) : form;
  },
};

const DEFINITIONS: Record<string, Helper> = {
  eq: comparison(equals),
  ne: comparison((left, right) => !equals(left, right)),
  lt: comparison((left, right) => order(left, right) < 0),
  lte: comparison((left, right) => order(left, right) <= 0),
  gt: comparison((left, right) => order(left, right) > 0),
  gte: comparison((left, right) => order(left, right) >= 0),
  contains: comparison((whole, part) =>
    Array.isArray(whole)
      ? whole.some((item) => equals(item, part))
      : typeof whole === 'string' && typeof part === 'string' && whole.includes(part),
  ),
  and: { usage: 'A B …', arguments: [2, 20], kind: 'logic', apply: (values) => values.every(isTruthy) },
  or: { usage: 'A B …', arguments: [2, 20], kind: 'logic', apply: (values) => values.some(isTruthy) },
  not: { usage: 'A', arguments: [1, 1], kind: 'logic', apply: ([value]) => !isTruthy(value) },
  default: {
    usage: 'VALUE FALLBACK …',
    arguments: [2, 20],
    kind: 'fallback',
    apply: (values) => values.find((value) => !isBlank(value)) ?? values[values.length - 1],
  },
  lookup: {
    usage: 'OBJECT KEY',
    arguments: [2, 2],
    kind: 'format',
    apply: ([holder, key], { labels }) => property(holder, toText(key, labels[1])),
  },
  plural,
  number: {
    usage: 'VALUE [decimals=2] [style="percent"]',
    arguments: [1, 1],
    literals: { 0: NUMBER },
    options: { decimals: DECIMALS, style: oneOf(['decimal', 'percent']) },
    kind: 'format',
    steps: INTL_STEPS,
    apply: ([value], { labels, options }, run) => formatNumber(numberOf(value, labels[0]), localeOf(run), options),
  },
  currency: {
    usage: 'AMOUNT "EUR" [decimals=0]',
    arguments: [2, 2],
    literals: { 0: NUMBER, 1: CURRENCY },
    options: { decimals: DECIMALS },
    kind: 'format',
    steps: INTL_STEPS,
    apply([value, code], { labels, options }, run) {
      if (isBlank(code)) throw missing(labels[1]);
      if (!CURRENCY.accepts(code)) throw invalid(labels[1], CURRENCY.expected);
      const style = { style: 'currency', currency: code as string, decimals: options.decimals as number | undefined };
      return formatNumber(numberOf(value, labels[0]), localeOf(run), style);
    },
  },
  date: momentFormat('date'),
  time: momentFormat('time'),
  dateTime: momentFormat('both'),
  join: {
    usage: 'LIST [", "]',
    arguments: [1, 2],
    kind: 'format',
    apply: ([list, separator = ', '], { labels }) => toText(list, labels[0], toText(separator, labels[1])),
  },
  upper: textFormat((text) => text.toUpperCase()),
  lower: textFormat((text) => text.toLowerCase()),
  // The trip through UTF-8 replaces lone surrogates, on which encodeURIComponent throws.
  urlEncode: textFormat((text) => encodeURIComponent(Buffer.from(text).toString())),
};

export const HELPERS: ReadonlyMap<string, Helper> = new Map(Object.entries(DEFINITIONS));
