import { Info } from 'luxon';
import { DAY_MS, SECOND_MS } from '../../domain/vocabulary';
import { ImportOptions } from './options';
import { invalid, quote } from './problems';

type DateOrder = ImportOptions['dateOrder'];

// Trying Luxon's formats in turn costs far more per cell than a million rows allow.
const YEAR_FIRST = /^((?:19|2[01])\d\d)([-/.])(\d\d?)\2(\d\d?)(?!\d)(.*)$/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2((?:19|2[01])\d\d|(?<=\/)\d\d)(?!\d)(.*)$/;
const DAY_THEN_NAME = /^(?:[a-z]{3,9}, )?(\d\d?)(?:st|nd|rd|th)?[- ]([a-z]{3,9})[.,]?[- ](\d{4}|\d\d)(?!\d)(.*)$/i;
const NAME_THEN_DAY = /^(?:[a-z]{3,9},? )?([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})(?!\d)(.*)$/i;
/** Go, and so listmonk, writes the zone's name after its offset: `10:00:00.5 +0530 IST`. */
const TIME =
  /^(?:T|,?\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s?([ap]m)?\s?(?:(Z|UTC|GMT)|([+-]\d\d):?(\d\d)?(?: [\w+-]+)?)?$/i;

const MONTHS = new Map<string, number>([
  ['sept', 9],
  ...Info.months('long', { locale: 'en' }).flatMap((name, index) =>
    [name, name.slice(0, 3)].map((spelling) => [spelling.toLowerCase(), index + 1] as const),
  ),
]);

interface Parts {
  year: string;
  month: number;
  day: number;
  time: string;
}

function dayAndMonth(text: string, first: number, second: number, order: DateOrder): { day: number; month: number } {
  if (!order && first !== second && first <= 12 && second <= 12) {
    throw invalid(`${quote(text)} could have the day or the month first. Set dateOrder (--date-order) to dmy or mdy.`);
  }
  const dayFirst = order ? order === 'dmy' : first > 12;
  return dayFirst ? { day: first, month: second } : { day: second, month: first };
}

function partsOf(text: string, order: DateOrder): Parts | undefined {
  let match = YEAR_FIRST.exec(text);
  if (match) return { year: match[1], month: Number(match[3]), day: Number(match[4]), time: match[5] };

  match = YEAR_LAST.exec(text);
  if (match) {
    if (match[5] !== '' && !TIME.test(match[5])) return undefined;
    return { year: match[4], ...dayAndMonth(text, Number(match[1]), Number(match[3]), order), time: match[5] };
  }

  const dayFirst = DAY_THEN_NAME.exec(text);
  match = dayFirst ?? NAME_THEN_DAY.exec(text);
  if (!match) return undefined;
  const [day, name] = dayFirst ? [match[1], match[2]] : [match[2], match[1]];
  const month = MONTHS.get(name.toLowerCase());
  return month ? { year: match[3], month, day: Number(day), time: match[4] } : undefined;
}

function twoDigits(value: number | string): string {
  return String(value).padStart(2, '0');
}

function isoTime(match: RegExpExecArray): string {
  const [, hours, minutes, seconds = '00', fraction, half, utc, offsetHours, offsetMinutes = '00'] = match;
  const hour = half && Number(hours) <= 12 ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
  const offset = offsetHours ? `${offsetHours}:${offsetMinutes}` : '';
  const zone = utc || offset === '+00:00' ? 'Z' : offset;
  return `T${twoDigits(hour)}:${minutes}:${seconds}${fraction ? `.${fraction.slice(0, 3).padEnd(3, '0')}` : ''}${zone}`;
}

/** The ISO 8601 form of the date that `text` spells, if any. Refuses one that is ambiguous or does not exist. */
export function readDate(text: string, order: DateOrder): string | undefined {
  const parts = partsOf(text, order);
  if (!parts) return undefined;
  const time = TIME.exec(parts.time);
  if (parts.time !== '' && !time) return undefined;

  // Two-digit years are read as Excel reads them: 1930 to 2029.
  const year = parts.year.length === 4 ? parts.year : `${Number(parts.year) < 30 ? 20 : 19}${parts.year}`;
  const iso = `${year}-${twoDigits(parts.month)}-${twoDigits(parts.day)}${time ? isoTime(time) : ''}`;
  const overflows = new Date(Date.UTC(Number(year), parts.month - 1, parts.day)).getUTCDate() !== parts.day;
  if (overflows || Number.isNaN(Date.parse(iso))) {
    const hint = order && YEAR_LAST.test(text) ? ` when dateOrder (--date-order) is ${order}` : '';
    throw invalid(`${quote(text)} is not a date that exists${hint}.`);
  }
  return iso;
}

const SPREADSHEET_EPOCH_MS = Date.UTC(1899, 11, 30);

/** A spreadsheet's day number, `YYYYMMDD`, or Unix seconds or milliseconds, told apart by their length. */
export function readCountedDate(text: string): string | undefined {
  const count = Number(text);
  if (/^\d{5}(\.\d+)?$/.test(text)) {
    const iso = new Date(SPREADSHEET_EPOCH_MS + Math.round((count * DAY_MS) / SECOND_MS) * SECOND_MS).toISOString();
    return iso.slice(0, Number.isInteger(count) ? 10 : 19);
  }
  if (/^\d{8}$/.test(text)) return readDate(text.replace(/(....)(..)(..)/, '$1-$2-$3'), undefined);
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return new Date(count * SECOND_MS).toISOString();
  return /^\d{12,13}$/.test(text) ? new Date(count).toISOString() : undefined;
}

/** A time with no offset is taken as UTC, whatever zone the server runs in. */
export function instantOf(iso: string): number {
  return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}
