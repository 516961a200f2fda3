const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const dateTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const formatCount = (count: number): string => whole.format(count);
export const formatRate = (rate: number): string => (rate > 0 && rate < 10 ? rate.toFixed(1) : formatCount(rate));
export const formatTime = (iso: string): string => dateTime.format(new Date(iso));

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

export const people = (count: number): string => plural(count, 'person', 'people');

const UNITS = [
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export function formatDuration(seconds: number, unitDisplay: 'long' | 'short' = 'long'): string {
  const [unit, size] = UNITS.find(([, unitSeconds]) => seconds >= unitSeconds) ?? ['second', 1];
  const maximumFractionDigits = seconds / size < 10 ? 1 : 0;
  return (seconds / size).toLocaleString('en', { style: 'unit', unit, unitDisplay, maximumFractionDigits });
}

/** `NO_ADDRESS`, `noAddress` and `NoAddress` all give "No address". */
export function humanize(code: string): string {
  const words = code
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/_/g, ' ')
    .toLowerCase()
    .replace(/\b(sms|api|id|fcm|html)\b/g, (acronym) => acronym.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** The instant that a `datetime-local` input names, if it names one. */
export function instantOf(local: string): string | undefined {
  const date = new Date(local);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

export const numberOf = (text: string): number | undefined => (text.trim() === '' ? undefined : Number(text));
export const displayValue = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
