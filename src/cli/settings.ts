import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isSupportedCountry } from 'libphonenumber-js';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import { ProviderEntry } from '../dispatch/providers/provider';
import { parseProviders, sandboxProviders } from '../dispatch/providers/providers-file';

export type Environment = Record<string, string | undefined>;

export const KEY_FILES = { TIDINGS_SECRET: 'secret', TIDINGS_ADMIN_KEY: 'admin-key' } as const;
export const STORE_VARIABLE = /^(DATABASE|AMQP|REDIS|EVENTSTORE)_/;
const DEFAULT_DATA_DIR = 'tidings-data';
const DEFAULT_PORT = 4000;
const MIN_SECRET_CHARACTERS = 16;

const urlOf = (...schemes: string[]): z.ZodType<string> =>
  z
    .string()
    .refine(
      (text) => schemes.some((scheme) => text.startsWith(`${scheme}://`)),
      `must be a URL that starts with ${schemes[0]}://`,
    );
const parsedUrlOf = (...schemes: string[]): z.ZodType<string> =>
  urlOf(...schemes).refine(
    (text) => z.string().url().safeParse(text).success,
    'is not a valid URL; percent-encode any special character in its password',
  );
const whole = (least: number, most: number): z.ZodType<number, z.ZodTypeDef, string> =>
  z
    .string()
    .refine(
      (text) => /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most,
      `must be a whole number from ${least} to ${most}`,
    )
    .transform(Number);
const list = z.string().transform((text) => text.split(/[\s,;]+/).filter(Boolean));

export const secretSetting = z
  .string()
  .min(MIN_SECRET_CHARACTERS, `must have at least ${MIN_SECRET_CHARACTERS} characters; try openssl rand -hex 32`);

const variables = z
  .object({
    HOST: z.string(),
    PORT: whole(0, 65535),
    LOG_LEVEL: z
      .string()
      .transform((text) => text.toLowerCase())
      .refine((text) => /^(debug|info|warn|error|silent)$/.test(text), 'must be debug, info, warn, error or silent'),
    DATABASE_URL: parsedUrlOf('postgres', 'postgresql'),
    DATABASE_REPLICA_URL: parsedUrlOf('postgres', 'postgresql'),
    AMQP_URL: parsedUrlOf('amqp', 'amqps'),
    REDIS_URL: parsedUrlOf('redis', 'rediss'),
    EVENTSTORE_URL: urlOf('esdb', 'esdb+discover'),
    TIDINGS_DATA_DIR: z.string(),
    TIDINGS_SECRET: secretSetting,
    TIDINGS_ADMIN_KEY: secretSetting,
    TIDINGS_PROVIDERS: z.string(),
    TIDINGS_PUBLIC_URL: parsedUrlOf('https', 'http')
      .refine((text) => !/[?#\s]/.test(text), 'must have no query, fragment or space')
      .transform((text) => text.replace(/\/+$/, '')),
    TIDINGS_POSTAL_ADDRESS: z.string(),
    TIDINGS_FALLBACK_TIME_ZONE: z
      .string()
      .refine((zone) => IANAZone.isValidZone(zone), 'must be an IANA time zone such as Europe/Paris'),
    TIDINGS_SMS_COUNTRIES: list
      .transform((codes) => codes.map((code) => code.toUpperCase()))
      .refine((codes) => codes.every((code) => isSupportedCountry(code)), 'must list ISO 3166 codes such as US,GB'),
    TIDINGS_CORS_ORIGINS: list
      .transform((origins) => origins.map((origin) => origin.replace(/\/$/, '').toLowerCase()))
      .refine(
        (origins) => origins.every((origin) => /^https?:\/\/[^/*]+$/.test(origin)),
        'must list origins such as https://app.example.com',
      ),
    TIDINGS_REQUESTS_PER_SECOND: whole(1, 1_000_000),
    TIDINGS_RETENTION_DAYS: whole(1, 100_000),
  })
  .partial();

type Variables = z.infer<typeof variables>;

export type Stores =
  | { size: 'embedded'; dataDir: string }
  | {
      size: 'services' | 'full';
      databaseUrl: string;
      replicaUrl?: string;
      amqpUrl: string;
      redisUrl: string;
      eventStoreUrl?: string;
    };

export interface Settings {
  host: string;
  port: number;
  logLevel: string;
  stores: Stores;
  secret: string;
  adminKey: string;
  /** Where the admin key can be found, for a person to read. */
  adminKeySource: string;
  providers: ProviderEntry[];
  publicUrl?: string;
  postalAddress?: string;
  fallbackTimeZone?: string;
  corsOrigins: string[];
  requestsPerSecond: number;
  retentionDays?: number;
}

function storesOf(given: Variables): Stores {
  const {
    DATABASE_URL: databaseUrl,
    AMQP_URL: amqpUrl,
    REDIS_URL: redisUrl,
    EVENTSTORE_URL: eventStoreUrl,
    DATABASE_REPLICA_URL: replicaUrl,
  } = given;
  if (databaseUrl && amqpUrl && redisUrl)
    return { size: eventStoreUrl ? 'full' : 'services', databaseUrl, replicaUrl, amqpUrl, redisUrl, eventStoreUrl };
  const set = Object.keys(given).filter((name) => STORE_VARIABLE.test(name));
  if (set.length === 0) return { size: 'embedded', dataDir: resolve(given.TIDINGS_DATA_DIR ?? DEFAULT_DATA_DIR) };
  const missing = ['DATABASE_URL', 'AMQP_URL', 'REDIS_URL'].filter((name) => !set.includes(name));
  throw new Error(
    `${set.join(' and ')} cannot be used without ${missing.join(
      ' and ',
    )}. Set those too, or none of them to run embedded.`,
  );
}

/** Embedded, a key that is not set is made on the first start and kept in the data folder. */
function keyOf(name: keyof typeof KEY_FILES, given: Variables, stores: Stores): { value: string; source: string } {
  const value = given[name];
  if (value !== undefined) return { value, source: name };
  if (stores.size !== 'embedded')
    throw new Error(`${name} must be set when DATABASE_URL is; try openssl rand -hex 32.`);
  const file = join(stores.dataDir, KEY_FILES[name]);
  try {
    mkdirSync(stores.dataDir, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) writeFileSync(file, `${randomBytes(24).toString('hex')}\n`, { mode: 0o600, flag: 'wx' });
    return { value: secretSetting.parse(readFileSync(file, 'utf8').trim()), source: file };
  } catch (error) {
    const cause = error instanceof z.ZodError ? `${file} ${error.issues[0].message}` : (error as Error).message;
    throw new Error(`TIDINGS_DATA_DIR cannot be used: ${cause}`);
  }
}

function providersOf(
  { TIDINGS_PROVIDERS: file, TIDINGS_SMS_COUNTRIES: allowed }: Variables,
  env: Environment,
): ProviderEntry[] {
  let entries: ProviderEntry[];
  try {
    entries = file === undefined ? sandboxProviders() : parseProviders(readFileSync(file), env);
  } catch (error) {
    throw new Error(`TIDINGS_PROVIDERS (${file}): ${(error as Error).message}`);
  }
  const limited = (entry: ProviderEntry): ProviderEntry => ({
    ...entry,
    countries: allowed?.filter((code) => entry.countries?.includes(code) ?? true),
  });
  return entries.map((entry) => (allowed && entry.channel === 'SMS' ? limited(entry) : entry));
}

/** An empty variable counts as unset. A bad one throws an error of one line that names it and never quotes it. */
export function parseSettings(env: Environment): Settings {
  const set = Object.keys(variables.shape).flatMap((name) => (env[name]?.trim() ? [[name, env[name]?.trim()]] : []));
  const parsed = variables.safeParse(Object.fromEntries(set));
  if (!parsed.success) throw new Error(`${parsed.error.issues[0].path[0]} ${parsed.error.issues[0].message}.`);
  const given = parsed.data;
  const [stores, providers] = [storesOf(given), providersOf(given, env)];
  const adminKey = keyOf('TIDINGS_ADMIN_KEY', given, stores);
  return {
    host: given.HOST ?? '127.0.0.1',
    port: given.PORT ?? DEFAULT_PORT,
    logLevel: given.LOG_LEVEL ?? 'info',
    stores,
    secret: keyOf('TIDINGS_SECRET', given, stores).value,
    adminKey: adminKey.value,
    adminKeySource: adminKey.source,
    providers,
    publicUrl: given.TIDINGS_PUBLIC_URL,
    postalAddress: given.TIDINGS_POSTAL_ADDRESS,
    fallbackTimeZone: given.TIDINGS_FALLBACK_TIME_ZONE,
    corsOrigins: given.TIDINGS_CORS_ORIGINS ?? [],
    requestsPerSecond: given.TIDINGS_REQUESTS_PER_SECOND ?? 20_000,
    retentionDays: given.TIDINGS_RETENTION_DAYS,
  };
}

/** How `import` and `audit` reach a running server. Beside an embedded one, they need no settings of their own. */
export function serverAccess(env: Environment = process.env): { url: string; apiKey: string } {
  const url = env.TIDINGS_URL?.trim().replace(/\/+$/, '');
  if (url && !parsedUrlOf('http', 'https').safeParse(url).success)
    throw new Error('TIDINGS_URL must be a URL such as http://127.0.0.1:4000.');
  const file = join(env.TIDINGS_DATA_DIR || DEFAULT_DATA_DIR, KEY_FILES.TIDINGS_ADMIN_KEY);
  // The admin key of this machine is never offered to a server elsewhere.
  const localKey = url
    ? undefined
    : env.TIDINGS_ADMIN_KEY || (existsSync(file) ? readFileSync(file, 'utf8') : undefined);
  const apiKey = (env.TIDINGS_API_KEY || localKey)?.trim();
  if (!apiKey) throw new Error('TIDINGS_API_KEY is not set.');
  return { url: url || `http://127.0.0.1:${env.PORT || DEFAULT_PORT}`, apiKey };
}
