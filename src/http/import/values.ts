import { readCountedDate, readDate } from './dates';
import { readNumber } from './numbers';
import { ImportOptions } from './options';
import { invalid, quote } from './problems';
import { spellings } from './words';

export const VALUE_TYPES = ['text', 'number', 'boolean', 'date', 'json'] as const;
export type ValueType = typeof VALUE_TYPES[number];

/** `likelyDate` is `auto` for a column whose name suggests dates, where a bare count may be one. */
export type Reading = ValueType | 'auto' | 'likelyDate';

type Spelling = Pick<ImportOptions, 'dateOrder' | 'decimal'>;

const BOOLEANS = spellings({ true: 'true yes y t 1 1.0 on x', false: 'false no n f 0 0.0 off' });

export function readBoolean(text: string): boolean | undefined {
  const meaning = BOOLEANS.get(text.toLowerCase());
  return meaning && meaning === 'true';
}

/** Whole numbers too long for a double become text, so that a long id keeps its digits. Undefined if not JSON. */
export function readJson(text: string): unknown {
  const exact = /\d{16}/.test(text)
    ? text.replace(/"(?:[^"\\]|\\.)*"?|-?\d[\d.eE+-]*/g, (token) =>
        /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
      )
    : text;
  try {
    return JSON.parse(exact);
  } catch {
    return undefined;
  }
}

/** A leading zero or plus, ten digits in a row, or an IP address. */
const CODE = /^(?:0\d|\+\d[\d\s.]{5}|\d{10,}$|\d+(?:\.\d+){3}$)/;
/** A million or more, or a phone number as much of Europe writes it. */
const GROUPED_DIGITS = /^[1-9]\d{0,2}([ .])\d{3}(?:\1\d{3})+$/;

/** Full-width digits and signs become plain ones, for reading only: text is stored as it was written. */
function narrow(text: string): string {
  return text.replace(/[\uFF01-\uFF5E]+/g, (wide) => wide.normalize('NFKC'));
}

/** Undefined for plain text. */
function infer(text: string, reading: Reading, { dateOrder, decimal }: Spelling): unknown {
  if (/^(?:true|false|yes|no)$/i.test(text)) return readBoolean(text);
  if (!/\d/.test(text)) return undefined;

  const date = readDate(text, dateOrder);
  if (date) return date;
  if (reading === 'likelyDate' && /^(?:\d{5}|\d{8,10}|\d{12,13})(?:\.\d+)?$/.test(text)) {
    throw invalid(`${quote(text)} could be a date or a number. Map (--map) the column to :date or :number.`);
  }
  if (CODE.test(text)) return undefined;
  if (GROUPED_DIGITS.test(text) && !(decimal === 'comma' && text.includes('.'))) {
    throw invalid(`${quote(text)} could be a number or a phone number. Map (--map) the column to :number or :text.`);
  }
  return readNumber(text, decimal);
}

const READERS: Record<ValueType, (text: string, spelling: Spelling) => unknown> = {
  text: (text) => text,
  number: (text, { decimal }) => readNumber(narrow(text), decimal),
  boolean: readBoolean,
  date: (text, { dateOrder }) => readDate(narrow(text), dateOrder) ?? readCountedDate(narrow(text)),
  json: readJson,
};

/** The attribute value that the text of a cell stands for. */
export function readValue(text: string, reading: Reading, spelling: Spelling): unknown {
  if (reading === 'auto' || reading === 'likelyDate') {
    return (text[0] === '[' || text[0] === '{' ? readJson(text) : infer(narrow(text), reading, spelling)) ?? text;
  }
  const value = READERS[reading](text, spelling);
  if (value === undefined) throw invalid(`${quote(text)} is not ${reading === 'json' ? 'JSON' : `a ${reading}`}.`);
  return value;
}
