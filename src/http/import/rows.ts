import { isObject } from '../../domain/checks';
import { OptOutInput, RecipientInput } from '../../domain/profile';
import { Refusal, refusalOf } from '../../domain/refusal';
import { Channel } from '../../domain/vocabulary';
import { Column } from './columns';
import { CHANNEL_WORDS, readConsent } from './consent';
import { readDate } from './dates';
import { AttributeField, Context, Field, PlainKind } from './fields';
import { evidenceSource, readOptOuts } from './opt-outs';
import { ImportOptions } from './options';
import { readPhone } from './phones';
import { invalid, quote } from './problems';
import { readJson, readValue } from './values';
import { squash } from './words';

export interface SuppressionInput {
  channel: Channel;
  address: string;
  note?: string;
}

export interface Rejection {
  code: string;
  message: string;
}

/** What one row asks to be stored. */
export interface Entry {
  recipient?: RecipientInput;
  suppressions: SuppressionInput[];
  /** With it, only the opt-outs and suppressions are stored. */
  rejection?: Rejection;
}

interface Draft {
  texts: Partial<Record<Exclude<PlainKind, 'attributes' | 'optOuts'>, string | null>>;
  attributes: [string, unknown][];
  optOuts: OptOutInput[];
  suppressed: { channel?: Channel }[];
}

/** How databases and spreadsheets write an empty cell. "N/A" says too little to pass in a column of consent. */
const NULL_TEXT = /^(?:|NULL|null|\\N|0000-00-00(?: 00:00:00)?)$/;
const NO_VALUE_TEXT = /^(?:N\/A|n\/a|NaN|#N\/A|#(?:REF|VALUE|NUM|DIV\/0)!|#NAME\?)$/;
/** What a spreadsheet makes of a long number, or a data frame of a whole one. */
const REFORMATTED_DIGITS = /^\d+[.,](?:\d+E\+\d+|0)$/i;
/** A spreadsheet keeps `="00123"` as text. */
const FORCED_TEXT = /^="(.*)"$/;

function textOf(value: unknown): string {
  if (typeof value === 'object') throw invalid(`${quote(value)} is not text.`);
  const text = String(value);
  return text[0] === '=' ? text.replace(FORCED_TEXT, '$1') : text;
}

function digitsOf(value: unknown): string {
  const text = textOf(value);
  if (!REFORMATTED_DIGITS.test(text)) return text;
  throw invalid(`${quote(text)} was saved as a number and may have lost digits. Export the column as text.`);
}

/** JSON has its own types, so its text stays text, apart from dates, for which it has none. */
function attributeValue(value: unknown, { reading, declared }: AttributeField, options: ImportOptions): unknown {
  if (typeof value === 'object') return value;
  if (declared) return readValue(textOf(value), reading, options);
  if (typeof value !== 'string') return value;
  if (options.format === 'jsonl') return (reading !== 'text' && readDate(value, options.dateOrder)) || value;
  return FORCED_TEXT.test(value) ? textOf(value) : readValue(value, reading, options);
}

function readCell(draft: Draft, field: Field, value: unknown, { options, categoryIds }: Context): void {
  switch (field.kind) {
    case 'ignore':
      return;
    case 'unsubscribed':
    case 'subscribed':
    case 'status':
    case 'suppressed': {
      if (value === null) return;
      const { optOut, suppress, occurredAt } = readConsent(textOf(value), field, options);
      if (optOut) draft.optOuts.push({ ...optOut, evidence: { source: evidenceSource(options), occurredAt } });
      if (suppress) draft.suppressed.push(suppress);
      return;
    }
    case 'optOuts':
      if (value !== null) draft.optOuts.push(...readOptOuts(value, options, categoryIds));
      return;
  }
  if (typeof value === 'string' && NO_VALUE_TEXT.test(value)) return;

  if (field.kind === 'attribute') {
    draft.attributes.push([field.name, attributeValue(value, field, options)]);
  } else if (field.kind === 'attributes') {
    const object = typeof value === 'string' ? readJson(value) : value;
    if (object !== null && !isObject(object)) throw invalid(`${quote(value)} is not a JSON object.`);
    // A column of its own wins over a key of the object.
    draft.attributes = [...Object.entries(object ?? {}), ...draft.attributes];
  } else if (value === null) {
    draft.texts[field.kind] = null;
  } else if (field.kind === 'phone') {
    draft.texts.phone = readPhone(digitsOf(value), options.country);
  } else {
    draft.texts[field.kind] = field.kind === 'id' ? digitsOf(value) : textOf(value);
  }
}

function addressesOf({ email, phone }: Draft['texts']): SuppressionInput[] {
  const addresses: SuppressionInput[] = [];
  if (email) addresses.push({ channel: 'EMAIL', address: email });
  if (phone) addresses.push({ channel: 'SMS', address: phone });
  return addresses;
}

function recipientEntry({ texts, attributes, optOuts, suppressed }: Draft, options: ImportOptions): Entry {
  const { id } = texts;
  if (!id) throw invalid('The row has no id.');
  if (/^(?:grand |sub)?totals?:?$/i.test(id) && !texts.email && !texts.phone) {
    throw invalid('The row is a total, not a recipient.');
  }
  const recipient: RecipientInput = { ...texts, id };
  if (attributes.length > 0) recipient.attributes = Object.fromEntries(attributes);
  if (optOuts.length > 0) recipient.optOuts = optOuts;
  if (suppressed.length === 0) return { recipient, suppressions: [] };

  const addresses = addressesOf(texts);
  const covers = (wanted: { channel?: Channel }, { channel }: SuppressionInput): boolean =>
    (wanted.channel ?? channel) === channel;
  // The stored profile may have an address that this row leaves out, and it would stay sendable.
  const rejection = suppressed.every((wanted) => addresses.some((address) => covers(wanted, address)))
    ? undefined
    : invalid('The row is marked as suppressed, but lacks the address to suppress.');
  const suppressions = addresses
    .filter((address) => suppressed.some((wanted) => covers(wanted, address)))
    .map((address) => ({ ...address, note: evidenceSource(options) }));
  return { recipient, suppressions, rejection };
}

function suppressionEntry({ texts }: Draft, options: ImportOptions): Entry {
  const addresses = addressesOf(texts);
  if (texts.address) {
    const guessed = /[@a-z]/i.test(texts.address) ? 'EMAIL' : 'SMS';
    const channel = texts.channel ? CHANNEL_WORDS.get(squash(texts.channel)) : guessed;
    if (!channel) throw new Refusal('UNKNOWN_CHANNEL', `${quote(texts.channel)} is not email, sms or push.`);
    const address = channel === 'SMS' ? readPhone(digitsOf(texts.address), options.country) : texts.address;
    addresses.push({ channel, address });
  }
  if (addresses.length === 0) throw invalid('The row has no address.');
  const note = texts.note ? `${evidenceSource(options)} (${texts.note})` : evidenceSource(options);
  return { suppressions: addresses.map((address) => ({ ...address, note })) };
}

/** Makes the reader of one import's rows, which rejects a row if any cell of it is not understood. */
export function createRowReader(context: Context): (columns: Column[], cells: unknown[]) => Entry {
  const { options, categoryIds } = context;
  const optOutsOfAll = readOptOuts(options.optOut, options, categoryIds);

  return (columns, cells) => {
    const draft: Draft = { texts: {}, attributes: [], optOuts: [...optOutsOfAll], suppressed: [] };
    let rejection: Rejection | undefined;
    columns.forEach(({ header, field }, index) => {
      const cell = cells[index];
      const value = typeof cell === 'string' ? cell.trim() : cell;
      if (value === undefined || (typeof value === 'string' && NULL_TEXT.test(value))) return;
      try {
        readCell(draft, field, value, context);
      } catch (error) {
        const { code, message } = refusalOf(error);
        rejection ??= { code, message: `Column ${quote(header)}: ${message}` };
      }
    });
    try {
      const entry = options.suppressions ? suppressionEntry(draft, options) : recipientEntry(draft, options);
      return rejection ? { ...entry, rejection } : entry;
    } catch (error) {
      return { suppressions: [], rejection: rejection ?? refusalOf(error) };
    }
  };
}
