import { parsePhoneNumberFromString } from 'libphonenumber-js';
import { Refusal } from './refusal';
import { Channel } from './vocabulary';

const ATOM = "[\\p{L}\\p{M}\\p{N}!#$%&'*+/=?^_`{|}~-]+";
const LABEL = '[\\p{L}\\p{N}](?:[\\p{L}\\p{M}\\p{N}-]{0,61}[\\p{L}\\p{M}\\p{N}])?';
const EMAIL = new RegExp(`^${ATOM}(?:\\.${ATOM})*@${LABEL}(?:\\.${LABEL})+$`, 'u');
const DEVICE_TOKEN = /^[\x21-\x7e]{1,4096}$/;

function normalisePhone(text: string): string | undefined {
  const phone = text.length <= 40 ? parsePhoneNumberFromString(text, { extract: false }) : undefined;
  // Only the length is judged: the library's list of number ranges ages, and would refuse new ones.
  return phone?.isPossible() && !phone.ext ? phone.number : undefined;
}

const RULES: Record<Channel, { normalise(text: string): string | undefined; expected: string }> = {
  EMAIL: {
    normalise: (text) => (text.length <= 254 && EMAIL.test(text) ? text : undefined),
    expected: 'an email address',
  },
  SMS: { normalise: normalisePhone, expected: 'a phone number with its country code, such as +12025550123' },
  PUSH: { normalise: (text) => (DEVICE_TOKEN.test(text) ? text : undefined), expected: 'a device token' },
};

export function parseAddress(channel: Channel, text: string): string | undefined {
  return RULES[channel].normalise(text.trim());
}

/** The form in which an address is stored and sent to. */
export function normaliseAddress(channel: Channel, text: string, field: string): string {
  const address = parseAddress(channel, text);
  if (address === undefined) throw new Refusal('INVALID_ADDRESS', `${field} is not ${RULES[channel].expected}.`);
  return address;
}

/** What is hashed to recognise a normalised address: mailboxes ignore letter case. */
export function addressIdentity(channel: Channel, address: string): string {
  return `${channel}:${channel === 'EMAIL' ? address.toLowerCase() : address}`;
}

/** For routing. A number in a range that the library does not know yet has none. */
export function countryOf(phone: string): string | undefined {
  return parsePhoneNumberFromString(phone)?.country;
}
