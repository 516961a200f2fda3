import { normaliseAddress } from './address';
import { checkJson, checkLocale, checkText, checkTimeZone, isObject } from './checks';
import { Evidence } from './consent';
import { LIMITS } from './limits';
import { Refusal } from './refusal';
import { Channel, JsonObject } from './vocabulary';

export interface Profile {
  name?: string;
  email?: string;
  phone?: string;
  locale?: string;
  timeZone?: string;
  attributes: JsonObject;
}

/** An omitted field stays and null clears it. */
export interface RecipientInput {
  id: string;
  name?: string | null;
  email?: string | null;
  phone?: string | null;
  locale?: string | null;
  timeZone?: string | null;
  attributes?: unknown;
  optOuts?: OptOutInput[] | null;
}

export interface OptOutInput {
  category?: string | null;
  channel?: Channel | null;
  evidence?: Evidence | null;
}

function change(
  given: string | null | undefined,
  current: string | undefined,
  check: (text: string) => string,
): string | undefined {
  if (given === undefined || given === current) return current;
  return given === null ? undefined : check(given);
}

/** A filter knows a nested value by its whole dotted path, so a long key counts again for each value under it. */
function repeatedKeyCharacters(object: JsonObject, prefix = 0): number {
  let characters = 0;
  for (const key in object) {
    const value = object[key];
    characters += prefix + (isObject(value) ? repeatedKeyCharacters(value, prefix + key.length + 1) : 0);
  }
  return characters;
}

function mergeAttributes(current: JsonObject, given: unknown): JsonObject {
  if (given === undefined) return current;
  if (given === null) return {};
  if (!isObject(given)) throw new Refusal('INVALID_INPUT', 'attributes must be an object.');
  checkJson(given, 'attributes');
  const merged = Object.fromEntries(Object.entries({ ...current, ...given }).filter(([, value]) => value !== null));
  if (Buffer.byteLength(JSON.stringify(merged)) + repeatedKeyCharacters(merged) > LIMITS.attributesBytes) {
    throw new Refusal(
      'LIMIT_EXCEEDED',
      `attributes would be larger than ${LIMITS.attributesBytes} bytes, counting each nested value's whole path.`,
    );
  }
  return merged;
}

export function mergeProfile(current: Profile | undefined, input: RecipientInput): Profile {
  return {
    name: change(input.name, current?.name, (text) => checkText(text, 'name')),
    email: change(input.email, current?.email, (text) => normaliseAddress('EMAIL', text, 'email')),
    phone: change(input.phone, current?.phone, (text) => normaliseAddress('SMS', text, 'phone')),
    locale: change(input.locale, current?.locale, (text) => checkLocale(text, 'locale')),
    timeZone: change(input.timeZone, current?.timeZone, (text) => checkTimeZone(text, 'timeZone')),
    attributes: mergeAttributes(current?.attributes ?? {}, input.attributes),
  };
}
