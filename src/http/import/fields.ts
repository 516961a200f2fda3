import { CONSENT_KINDS, ConsentField, consentFieldOf, readScope } from './consent';
import { ImportOptions } from './options';
import { invalid, quote } from './problems';
import { Reading, VALUE_TYPES } from './values';
import { spellings, squash, wordsOf } from './words';

const EMAIL = 'email emailaddress mail primaryemail';
const PHONE = 'phone phonenumber mobile mobilenumber mobilephone cell cellphone telephone tel';

const RECIPIENT_HEADERS = spellings({
  id: 'id recipientid userid externalid customerid subscriberid contactid memberid uuid',
  name: 'name fullname displayname',
  email: EMAIL,
  phone: PHONE,
  locale: 'locale language lang',
  timeZone: 'timezone tz',
  attributes: 'attributes attribs',
  optOuts: 'optouts',
});

const SUPPRESSION_HEADERS = spellings({
  email: EMAIL,
  phone: PHONE,
  address: 'address recipient',
  channel: 'channel',
  note: 'note reason',
});

type ValuesOf<T> = T extends ReadonlyMap<string, infer Value> ? Value : never;
export type PlainKind = ValuesOf<typeof RECIPIENT_HEADERS | typeof SUPPRESSION_HEADERS>;

export interface AttributeField {
  kind: 'attribute';
  name: string;
  reading: Reading;
  /** Whether a mapping chose the reading, and not the column's name. */
  declared: boolean;
}

/** Where a column goes. */
export type Field = { kind: PlainKind | 'ignore' } | AttributeField | ConsentField;

export interface Context {
  options: ImportOptions;
  categoryIds: string[];
}

/** Labels, not quantities: 90210 must be text like 02134 above it, and Norway's NO is not false. */
const TEXT_NAME =
  /\b(?:id|zip|zipcode|postcode|postal|code|sku|phone|mobile|tel|fax|whatsapp|country|language|version|(?:first|last|sur)?name)(?: number| no)?$/;
const DATE_NAME = /\b(?:date|birthday|birthdate|dob|timestamp)\b| (?:at|on)$/;

/** `Signup Date` and `SIGNUP_DATE` give `signup_date`, while `signupDate` stays. */
function attributeName(header: string): string {
  const name = header.normalize('NFKC');
  if (/^\p{Lu}?[\p{Ll}\d]+(?:\p{Lu}[\p{Ll}\d]*)+$/u.test(name)) return name[0].toLowerCase() + name.slice(1);
  return (name.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join('_');
}

function attribute(name: string, declared?: Reading): AttributeField {
  const phrase = wordsOf(name).join(' ');
  const guessed = TEXT_NAME.test(phrase) ? 'text' : DATE_NAME.test(phrase) ? 'likelyDate' : 'auto';
  return { kind: 'attribute', name, reading: declared ?? guessed, declared: declared !== undefined };
}

function headersOf({ options }: Context): ReadonlyMap<string, PlainKind> {
  return options.suppressions ? SUPPRESSION_HEADERS : RECIPIENT_HEADERS;
}

export function plainKindOf(header: string, context: Context): PlainKind | undefined {
  return headersOf(context).get(squash(header));
}

/** The field of a column that means nothing special. */
export function otherField(header: string, { options }: Context): Field {
  const name = attributeName(header);
  return options.suppressions || name === '' ? { kind: 'ignore' } : attribute(name);
}

/** Reads the right-hand side of a mapping. */
export function parseField(text: string, header: string, context: Context): Field {
  const plain = [...new Set(headersOf(context).values()), 'ignore' as const];
  const kind = plain.find((candidate) => squash(candidate) === squash(text));
  if (kind) return { kind };
  if (context.options.suppressions) throw invalid(`${quote(text)} is not a field. Use ${plain.join(', ')}.`);

  const [, name, typeName] = /^(?:attributes\.([^:]+))?(?::(\w+))?$/i.exec(text) ?? [];
  const type = VALUE_TYPES.find((candidate) => candidate === typeName);
  if (type || (name && !typeName)) return attribute(name ?? attributeName(header), type);

  const [head, ...scopeParts] = text.split('.');
  const consent = CONSENT_KINDS.find((candidate) => candidate === head.toLowerCase());
  if (consent) {
    const scope = readScope(scopeParts.join('.') || 'all', context.categoryIds);
    if (consent === 'suppressed' && scope.category) throw invalid('A suppression holds for every category.');
    return { kind: consent, ...scope };
  }
  throw invalid(
    `${quote(text)} is not a field. Use ${plain.join(', ')}; attributes.NAME, which may end in ` +
      `:${VALUE_TYPES.join(', :')}; or ${CONSENT_KINDS.join(', ')}, which may end in .CATEGORY and .CHANNEL.`,
  );
}

/** The field that a header stands for when no mapping names it. */
export function guessField(header: string, context: Context): Field {
  const kind = plainKindOf(header, context);
  if (kind) return { kind };
  if (context.options.suppressions) return { kind: 'ignore' };
  if (/^attributes\../i.test(header)) return parseField(header, header, context);

  const consent = consentFieldOf(header, context.categoryIds);
  if (consent !== 'unclear') return consent ?? otherField(header, context);
  throw invalid(
    `The column ${quote(header)} seems to be about consent, but names no known category or channel. Map (--map) it ` +
      'to a field such as unsubscribed.marketing or subscribed.email, or else to attributes.NAME or ignore.',
  );
}

/** The inverse of `parseField`. */
export function fieldName(field: Field): string {
  if (field.kind === 'attribute') return `attributes.${field.name}${field.declared ? `:${field.reading}` : ''}`;
  const { category, channel } = field as ConsentField;
  return [field.kind, category, channel?.toLowerCase()].filter(Boolean).join('.');
}
