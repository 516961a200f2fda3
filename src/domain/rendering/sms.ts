import { gsmAlphabet } from './libraries';

export interface SmsSize {
  encoding: 'GSM-7' | 'UCS-2';
  segments: number;
}

/** In septets or UTF-16 units. Each segment of a longer message gives up room to a header. */
const CAPACITY = { 'GSM-7': { alone: 160, joined: 153 }, 'UCS-2': { alone: 70, joined: 67 } };

/** Only the alphabet comes from sms-segments-calculator, whose own count takes CR LF for Unicode. */
export function measureSms(body: string): SmsSize {
  const alphabet = gsmAlphabet();
  const characters = [...body];
  const septets = characters.map((character) => alphabet[character.charCodeAt(0)]?.length ?? 0);
  const encoding = septets.includes(0) ? 'UCS-2' : 'GSM-7';
  const widths = encoding === 'GSM-7' ? septets : characters.map((character) => character.length);
  const { alone, joined } = CAPACITY[encoding];
  if (widths.reduce((sum, width) => sum + width, 0) <= alone) return { encoding, segments: 1 };

  let segments = 1;
  let used = 0;
  for (const width of widths) {
    // An escape or a surrogate pair is never split.
    if (used + width > joined) {
      segments++;
      used = 0;
    }
    used += width;
  }
  return { encoding, segments };
}
