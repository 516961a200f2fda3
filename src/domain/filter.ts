import { checkCount, checkJson, checkText, isObject } from './checks';
import { LIMITS } from './limits';
import { Refusal } from './refusal';
import { Json, JsonObject } from './vocabulary';

export const OPERATORS = [
  'EQ',
  'NEQ',
  'IN',
  'NOT_IN',
  'CONTAINS',
  'GT',
  'GTE',
  'LT',
  'LTE',
  'EXISTS',
  'WITHIN_DAYS',
] as const;
export type Operator = typeof OPERATORS[number];

export interface Condition {
  /** Dots reach into nested objects. */
  attribute: string;
  op: Operator;
  value?: Json;
}

/** Every condition of `filter` holds, and so does one group of `anyOf` if there are any. */
export interface Audience {
  filter: Condition[];
  anyOf?: { all: Condition[] }[] | null;
}

/**
 * A value in the form that filters search: a number, or text whose prefix gives its kind (`s:` string, `b:` boolean,
 * `d:` date in UTC, `l:` list, `o:` object). Kinds never compare equal, and dates sort as text in any database.
 */
export type Facet = string | number;

const ISO_DATE = /^\d{4}-\d\d-\d\d(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

function dateFacet(text: string): string | undefined {
  const match = ISO_DATE.exec(text);
  const instant = match ? Date.parse(`${text.slice(0, 10)}T${match[1] ?? '00:00'}${match[2] ?? 'Z'}`) : NaN;
  return Number.isNaN(instant) ? undefined : facetOfInstant(instant);
}

export function facetOfInstant(instant: number): string {
  return `d:${new Date(instant).toISOString()}`;
}

/** How a value appears inside a list's facet. JSON never holds a bare line break. */
export function listMember(value: Json): string {
  return `\n${JSON.stringify(facetOf(value))}\n`;
}

export function facetOf(value: Json): Facet {
  if (typeof value === 'number') return value;
  if (typeof value === 'string') return dateFacet(value) ?? `s:${value}`;
  if (typeof value === 'boolean') return `b:${value}`;
  return Array.isArray(value) ? `l:${value.map(listMember).join('')}` : 'o:';
}

function facetEntries(object: JsonObject, prefix: string): [string, Facet][] {
  return Object.entries(object).flatMap(([key, value]): [string, Facet][] => {
    if (value === null) return [];
    return [[prefix + key, facetOf(value)], ...(isObject(value) ? facetEntries(value, `${prefix}${key}.`) : [])];
  });
}

export function facetsOf(attributes: JsonObject): Record<string, Facet> {
  return Object.fromEntries(facetEntries(attributes, ''));
}

type Expectation = [holds: (value: unknown) => boolean, description: string];

const isScalar = (value: unknown): boolean => ['string', 'number', 'boolean'].includes(typeof value);
const MAX_DAYS = 100_000;

const scalar: Expectation = [isScalar, 'a string, number or boolean'];
const list: Expectation = [
  (value) => Array.isArray(value) && value.every(isScalar),
  'a list of strings, numbers or booleans',
];
const ordered: Expectation = [
  (value) => typeof value === 'number' || (typeof value === 'string' && dateFacet(value) !== undefined),
  'a number or an ISO 8601 date',
];

const EXPECTED: Record<Operator, Expectation> = {
  EQ: scalar,
  NEQ: scalar,
  CONTAINS: scalar,
  IN: list,
  NOT_IN: list,
  GT: ordered,
  GTE: ordered,
  LT: ordered,
  LTE: ordered,
  EXISTS: [(value) => value == null || typeof value === 'boolean', 'true or false'],
  WITHIN_DAYS: [
    (value) => typeof value === 'number' && value > 0 && value <= MAX_DAYS,
    `a number of days up to ${MAX_DAYS}`,
  ],
};

function checkCondition({ attribute, op, value }: Condition, field: string): void {
  if (checkText(attribute, `${field}.attribute`) === '')
    throw new Refusal('INVALID_FILTER', `${field}.attribute is empty.`);
  const [holds, description] = EXPECTED[op];
  if (!holds(value)) throw new Refusal('INVALID_FILTER', `${field}.value must be ${description} for ${op}.`);
  checkJson(value, `${field}.value`);
}

export function checkAudience({ filter, anyOf }: Audience): Audience {
  const conditions = [...filter, ...(anyOf ?? []).flatMap(({ all }) => all)];
  checkCount(conditions, 'filter', LIMITS.filterConditions);
  checkCount(
    conditions.flatMap(({ value }) => value),
    "The filter's list of values",
    LIMITS.filterValues,
  );
  if (Buffer.byteLength(JSON.stringify(conditions)) > LIMITS.filterBytes) {
    throw new Refusal('LIMIT_EXCEEDED', `filter is larger than ${LIMITS.filterBytes} bytes.`);
  }
  filter.forEach((condition, index) => checkCondition(condition, `filter[${index}]`));
  anyOf?.forEach(({ all }, group) => {
    // An empty group would hold for everyone, which is never what its author meant.
    if (all.length === 0) throw new Refusal('INVALID_FILTER', `anyOf[${group}].all is empty.`);
    all.forEach((condition, index) => checkCondition(condition, `anyOf[${group}].all[${index}]`));
  });
  return { filter, anyOf };
}
