import { IANAZone } from 'luxon';
import { LIMITS } from './limits';
import { Refusal } from './refusal';
import { Json, JsonObject } from './vocabulary';

/** NUL and half a surrogate pair: PostgreSQL can store neither. */
const UNSTORABLE = /\0|\p{Surrogate}/u;
const CONTROL = /\p{Control}|\p{Surrogate}/u;

export function isStorable(text: string): boolean {
  return !UNSTORABLE.test(text);
}

export function checkId(id: string, field: string): string {
  if (id.length === 0 || id.length > LIMITS.idCharacters || CONTROL.test(id) || id !== id.trim()) {
    const rule = `1 to ${LIMITS.idCharacters} characters, with no control character and no space at either end`;
    throw new Refusal('INVALID_INPUT', `${field} must be ${rule}.`);
  }
  return id;
}

export function checkText(text: string, field: string): string {
  if (text.length > LIMITS.textCharacters) {
    throw new Refusal('LIMIT_EXCEEDED', `${field} is longer than ${LIMITS.textCharacters} characters.`);
  }
  if (!isStorable(text)) throw new Refusal('INVALID_INPUT', `${field} holds a NUL or a broken Unicode character.`);
  return text;
}

export function checkCount(items: readonly unknown[], field: string, most: number = LIMITS.listItems): void {
  if (items.length > most)
    throw new Refusal('LIMIT_EXCEEDED', `${field} has ${items.length} items; the most is ${most}.`);
}

export function checkPositive(value: number, field: string): number {
  if (!(value > 0)) throw new Refusal('INVALID_INPUT', `${field} must be greater than 0.`);
  return value;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function checkJson(value: unknown, field: string, depth = 0): asserts value is Json {
  if (depth > LIMITS.jsonDepth) {
    throw new Refusal('LIMIT_EXCEEDED', `${field} is nested deeper than ${LIMITS.jsonDepth} levels.`);
  }
  if ((typeof value === 'string' && !isStorable(value)) || (typeof value === 'number' && !Number.isFinite(value))) {
    throw new Refusal(
      'INVALID_INPUT',
      `${field} holds a NUL, a broken Unicode character or a number that is too large.`,
    );
  }
  if (typeof value !== 'object' || value === null) return;
  for (const key of Object.keys(value)) {
    checkJson(key, field, depth);
    checkJson((value as JsonObject)[key], field, depth + 1);
  }
}

/** By lower-case name. Asking Intl costs tens of microseconds, and there are only some 600 zones. */
const knownZones = new Set<string>();

export function checkTimeZone(zone: string, field: string): string {
  // Checked first, since lower-casing turns some other characters into ASCII ones.
  const plain = /^[\w+/-]+$/.test(zone);
  if (plain && knownZones.has(zone.toLowerCase())) return zone;
  if (!plain || !IANAZone.isValidZone(zone)) {
    throw new Refusal('INVALID_TIME_ZONE', `${field} is not an IANA time zone such as Europe/Paris.`);
  }
  knownZones.add(zone.toLowerCase());
  return zone;
}

/** Takes `pt_br` as well as `pt-BR`, and gives the latter. */
export function checkLocale(locale: string, field: string): string {
  const match = /^([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?$/.exec(locale.trim().toLowerCase());
  if (!match) throw new Refusal('INVALID_INPUT', `${field} is not a language tag such as en or pt-BR.`);
  const [, language, script, region] = match;
  return [language, script && script[0].toUpperCase() + script.slice(1), region?.toUpperCase()]
    .filter(Boolean)
    .join('-');
}
