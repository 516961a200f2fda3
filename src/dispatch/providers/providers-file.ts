import { TextDecoder } from 'node:util';
import { isSupportedCountry } from 'libphonenumber-js';
import { z } from 'zod';
import { CHANNELS, MINUTE_MS } from '../../domain/vocabulary';
import { numeric, text } from './common/fields';
import { PROVIDER_TYPES } from './list';
import { ProviderEntry, ProviderSettings, ProviderType } from './provider';
import { sandbox } from './sandbox';

/** It bounds both the rate against a slow provider and what a crash leaves unknown. */
const DEFAULT_CONCURRENCY = 500;

type Environment = Record<string, string | undefined>;

const SANDBOX = 'sandbox';
const TYPE_NAMES = [...Object.keys(PROVIDER_TYPES), SANDBOX];
const NAME = /^[A-Za-z0-9][\w-]{0,63}$/;

const upperCase = text.transform((value) => value.toUpperCase());
const typeField = z.preprocess(
  (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
  z.enum(TYPE_NAMES as [string, ...string[]]),
);
const channelField = z.preprocess(
  (value) => (typeof value === 'string' ? value.trim().toUpperCase() : value),
  z.enum(CHANNELS),
);
const countriesField = z
  .array(upperCase.refine(isSupportedCountry, 'must hold ISO 3166 codes such as US or GB'))
  .min(1);

/** The providers of a file, in failover order. An error names the entry and the field, and never quotes a value. */
export function parseProviders(bytes: Buffer, env: Environment): ProviderEntry[] {
  const entries: ProviderEntry[] = [];
  readList(bytes).forEach((item, index) => {
    try {
      const entry = readEntry(item, env);
      if (entries.some((other) => clashes(entry, other))) throw new Error('"name" is taken by an earlier entry');
      entries.push(entry);
    } catch (error) {
      const { name } = Object(item) as { name?: unknown };
      const label = typeof name === 'string' && NAME.test(name) ? ` (${name})` : '';
      throw new Error(`Provider ${index + 1}${label}: ${(error as Error).message}.`);
    }
  });
  return entries;
}

/** What runs when there is no providers file. */
export function sandboxProviders(): ProviderEntry[] {
  return CHANNELS.map((channel) => readEntry({ type: SANDBOX, channel }, {}));
}

function clashes(one: ProviderEntry, other: ProviderEntry): boolean {
  const areSandboxesApart = one.type === SANDBOX && other.type === SANDBOX && one.channel !== other.channel;
  return one.name === other.name && !areSandboxesApart;
}

function readList(bytes: Buffer): unknown[] {
  let json: string;
  try {
    json = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Error('The providers file must be saved as UTF-8.');
  }
  if (json.trim() === '') throw new Error('The providers file is empty.');
  let list: unknown;
  try {
    list = JSON.parse(json);
  } catch (error) {
    // The parser's own message quotes the file, which may hold secrets.
    const position = Number(/position (\d+)/.exec((error as Error).message)?.[1] ?? json.length);
    const lines = json.slice(0, position).split(/\r\n?|\n/);
    throw new Error(
      `The providers file is not valid JSON at line ${lines.length}, column ${lines[lines.length - 1].length + 1}. ` +
        'JSON takes double quotes, no comments and no trailing commas.',
    );
  }
  if (Array.isArray(list) && list.length > 0) return list;
  throw new Error('The providers file must be a JSON array of one or more providers: [{ "type": ... }].');
}

function readEntry(item: unknown, env: Environment): ProviderEntry {
  const given = Object.fromEntries(
    Object.entries(check(z.record(z.unknown()), item))
      .filter(([, value]) => value !== null)
      .map(([field, value]) => [field, expand(value, field, env)]),
  );
  const typeName = check(z.object({ type: typeField }), given).type;
  const type: ProviderType =
    typeName === SANDBOX
      ? sandbox(check(z.object({ channel: channelField }), given).channel)
      : PROVIDER_TYPES[typeName];
  const shape = {
    name: text.refine((name) => NAME.test(name), 'must be up to 64 ASCII letters, digits, - or _').default(typeName),
    type: typeField,
    ...(typeName === SANDBOX && { channel: channelField }),
    ...type.fields,
    ratePerSecond: numeric(z.number().positive()).optional(),
    concurrency: numeric(z.number().int().min(1).max(10_000)).default(type.defaultConcurrency ?? DEFAULT_CONCURRENCY),
    timeoutMs: numeric(
      z
        .number()
        .int()
        .min(1)
        .max(10 * MINUTE_MS),
    ).default(10_000),
    ...(type.channel === 'SMS' && { countries: countriesField.optional() }),
  };
  const known = Object.keys(shape);
  const unknown = Object.keys(given).find((field) => !known.includes(field));
  if (unknown !== undefined) {
    throw new Error(`${JSON.stringify(unknown)} is not a field of ${typeName}, which takes ${known.join(', ')}`);
  }
  const settings = check(z.object(shape as z.ZodRawShape), given) as ProviderSettings;
  // Secrets stay in the closure, so that an entry is safe to log.
  const { name, ratePerSecond, concurrency, timeoutMs, countries } = settings;
  const { channel, platform, maxBatch } = type;
  return {
    name,
    type: typeName,
    channel,
    platform,
    maxBatch,
    ratePerSecond,
    concurrency,
    timeoutMs,
    countries,
    create: (context) => type.create(settings, context),
  };
}

function expand(value: unknown, field: string, env: Environment): unknown {
  if (Array.isArray(value)) return value.map((item) => expand(item, field, env));
  if (typeof value === 'object' && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, field, env)]));
  }
  if (typeof value !== 'string') return value;
  return value.replace(/\$\{([^}]*)\}/g, (_reference, variable: string) => {
    if (!/^\w+$/.test(variable)) throw new Error(`"${field}" has a \${...} that is not just a variable's name`);
    const found = env[variable];
    if (typeof found === 'string' && found !== '') return found;
    throw new Error(
      `"${field}" reads the environment variable ${variable}, which is ${found === '' ? 'empty' : 'not set'}`,
    );
  });
}

function check<T>(schema: z.ZodType<T, z.ZodTypeDef, unknown>, value: unknown): T {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new Error(`${issue.path.length > 0 ? `"${issue.path[0]}"` : 'the entry'} ${complaintOf(issue)}`);
}

function complaintOf(issue: z.ZodIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      if (issue.received === 'undefined') return 'is required';
      return `must be ${/^[aeiou]/.test(issue.expected) ? 'an' : 'a'} ${issue.expected}`;
    case 'invalid_enum_value':
      return `must be one of ${issue.options.join(', ')}`;
    case 'too_small':
      if (issue.type !== 'number') return 'must not be empty';
      return `must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}`;
    default:
      return issue.message;
  }
}
