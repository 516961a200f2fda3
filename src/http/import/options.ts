import { TextDecoder } from 'node:util';
import { CountryCode, isSupportedCountry } from 'libphonenumber-js';
import { z } from 'zod';
import { invalid, quote } from './problems';

function isEncoding(label: string): boolean {
  try {
    new TextDecoder(label);
    return true;
  } catch {
    return false;
  }
}

const REPEATED = new Set(['map', 'optOut']);

const schema = z.object({
  format: z.enum(['csv', 'jsonl']).default('csv'),
  dryRun: z.enum(['true', 'false']).optional(),
  suppressions: z.enum(['true', 'false']).optional(),
  country: z
    .string()
    .transform((code) => code.toUpperCase() as CountryCode)
    .refine(isSupportedCountry, 'Expected a two-letter country code, such as US or GB')
    .optional(),
  dateOrder: z.enum(['dmy', 'mdy']).optional(),
  decimal: z.enum(['point', 'comma']).optional(),
  encoding: z.string().refine(isEncoding, 'Expected a name such as utf-8, utf-16le or windows-1252').default('utf-8'),
  source: z.string().max(255).optional(),
  map: z.array(z.string().regex(/^.+=[^=]+$/s, 'Expected COLUMN=FIELD, such as "Customer No=id"')).default([]),
  optOut: z.array(z.string()).default([]),
});

export interface ImportOptions extends Omit<z.infer<typeof schema>, 'dryRun' | 'suppressions' | 'map'> {
  dryRun: boolean;
  /** The file is only a list of addresses to suppress. */
  suppressions: boolean;
  map: { header: string; field: string }[];
}

/** Unknown parameters are refused, so that a misspelt `dryRun` does not import for real. */
export function parseOptions(query: URLSearchParams): ImportOptions {
  const known = Object.keys(schema.shape);
  const given: Record<string, string | string[]> = {};
  for (const [name, value] of query) {
    if (!known.includes(name)) throw invalid(`Unknown option ${quote(name)}. The options are ${known.join(', ')}.`);
    if (value !== '') given[name] = REPEATED.has(name) ? query.getAll(name).filter(Boolean) : value;
  }

  const parsed = schema.safeParse(given);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw invalid(`The option ${path[0]} is not valid. ${message}.`);
  }
  const { dryRun, suppressions, map, ...rest } = parsed.data;
  if (suppressions === 'true' && rest.optOut.length > 0) {
    throw invalid('A list of suppressed addresses has no recipients to opt out. Drop optOut or suppressions.');
  }
  return {
    ...rest,
    dryRun: dryRun === 'true',
    suppressions: suppressions === 'true',
    map: map.map((pair) => {
      const equals = pair.lastIndexOf('=');
      return { header: pair.slice(0, equals).trim(), field: pair.slice(equals + 1).trim() };
    }),
  };
}
