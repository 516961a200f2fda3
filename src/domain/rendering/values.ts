import { RenderFailure } from './failure';
import { checkSize } from './run';

/** Own properties only, so that no path reaches a prototype. */
export function property(holder: unknown, key: string): unknown {
  return holder != null && Object.prototype.hasOwnProperty.call(holder, key)
    ? (holder as Record<string, unknown>)[key]
    : undefined;
}

export function isTruthy(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Nothing to read. Zero and false are values. */
export function isBlank(value: unknown): boolean {
  if (typeof value === 'string') return value.trim() === '';
  return value == null || (Array.isArray(value) && value.length === 0);
}

export function invalid(label: string, expected: string): RenderFailure {
  return new RenderFailure('INVALID_VALUE', `${label} must be ${expected}.`);
}

export function missing(label: string): RenderFailure {
  return new RenderFailure('MISSING_VALUE', `${label} has no value.`);
}

export function toText(value: unknown, label: string, separator = ','): string {
  if (!Array.isArray(value)) return scalarText(value, label);
  checkSize(value.length * separator.length);
  return value.map((item) => scalarText(item, label)).join(separator);
}

function scalarText(value: unknown, label: string): string {
  if (typeof value === 'string') return value;
  if (value == null) return '';
  if (typeof value === 'object') throw invalid(label, 'text, a number or a list of them');
  return String(value);
}

const DECIMAL = /^-?\d{1,30}(\.\d{1,30})?$/;

/** Amounts often travel as text, such as "19.90". Anything else is NaN. */
export function toNumber(value: unknown): number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' && DECIMAL.test(value) ? Number(value) : NaN;
}

const CONTROLS = /[\p{Cc}\u2028\u2029]+/gu;

/** No value may start a header of its own, whoever assembles the mail. */
export function oneLine(text: string): string {
  return text.replace(CONTROLS, ' ').trim();
}

const SCRIPT_SCHEMES = ['javascript:', 'vbscript:', 'data:'];
const INLINE_PICTURE = /^data:image\/(png|gif|jpeg|webp)[;,]/;

/** Also refuses the mere start of such a scheme, which the next value could complete. */
export function checkLink(link: string, label: string): void {
  if (link.startsWith('http') || INLINE_PICTURE.test(link)) return;
  // Browsers ignore blanks and control characters in a scheme.
  const start = link.replace(/[^!-\uffff]/g, '').toLowerCase();
  if (start && SCRIPT_SCHEMES.some((scheme) => start.startsWith(scheme) || scheme.startsWith(start))) {
    throw invalid(label, 'a link that runs no script');
  }
}

/** Rules out only what could name a second recipient or break out of a header. */
export function isOneAddress(text: string): boolean {
  return /^[^\s\p{Cc}@<>,;:"()\\]+@[^\s\p{Cc}@<>,;:"()\\]+$/u.test(text);
}
