import { CountryCode, parsePhoneNumberFromString } from 'libphonenumber-js';
import { Refusal } from '../../domain/refusal';
import { quote } from './problems';

/** Brings a national number into international form. Whether that is a usable number is for the target to say. */
export function readPhone(cell: string, country: CountryCode | undefined): string {
  // Exports put an apostrophe before a plus, which a spreadsheet would take for a formula.
  const text = cell.replace(/^'/, '');
  if (text.startsWith('+')) return text;

  const phone = parsePhoneNumberFromString(country ? text : text.replace(/^00/, '+'), {
    defaultCountry: country,
    extract: false,
  });
  if (phone && !phone.ext) return phone.number;
  throw new Refusal(
    'INVALID_ADDRESS',
    country || !/\d{3}/.test(text)
      ? `${quote(cell)} is not a phone number.`
      : `${quote(cell)} has no country code. Write it with + or set country (--country), such as US.`,
  );
}
