import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseAddress } from '../../src/domain/address';
import { checkAudience, facetOf, OPERATORS } from '../../src/domain/filter';
import { mergeProfile } from '../../src/domain/profile';
import { Refusal } from '../../src/domain/refusal';

describe('addresses', () => {
  it.each([
    ['EMAIL', " o'brien+tag@example.co.uk ", "o'brien+tag@example.co.uk"],
    ['EMAIL', 'jörg@bücher.example', 'jörg@bücher.example'],
    ['EMAIL', 'a@example.com\r\nBcc: b@example.com', undefined],
    ['EMAIL', 'a@example.com, b@example.com', undefined],
    ['EMAIL', 'a..b@example.com', undefined],
    ['EMAIL', 'a@localhost', undefined],
    ['SMS', '+1 (202) 555-0123', '+12025550123'],
    ['SMS', '+44 (0) 7400 123456', '+447400123456'],
    ['SMS', '202 555 0123', undefined],
    ['SMS', '+1202555', undefined],
    ['SMS', 'call +12025550123', undefined],
    ['PUSH', 'two words', undefined],
  ])('%s %j is %j', (channel, text, expected) => expect(parseAddress(channel as any, text!)).toBe(expected));

  it('stay as they are when normalised again', () => {
    const phone = fc
      .stringOf(fc.constantFrom(...'0123456789 -'), { minLength: 8, maxLength: 14 })
      .map((digits) => `+${digits}`);
    const property = fc.property(
      fc.constantFrom('EMAIL', 'SMS'),
      fc.oneof(fc.emailAddress(), phone, fc.fullUnicodeString()),
      (channel: any, text) => {
        const once = parseAddress(channel, text);
        expect(once && parseAddress(channel, once)).toBe(once);
      },
    );
    fc.assert(property, { seed: 7, numRuns: 1000 });
  });
});

describe('a profile', () => {
  const current = { name: 'A', email: 'a@example.com', attributes: { plan: 'pro', seats: 2 } };

  it('keeps what is omitted and clears what is null', () => {
    const merged = mergeProfile(current, { id: 'u', email: null, attributes: { seats: null, beta: true } });
    expect(merged).toEqual({ name: 'A', attributes: { plan: 'pro', beta: true } });
    expect(mergeProfile(current, { id: 'u', attributes: null }).attributes).toEqual({});
  });

  it('refuses a zone that only looks like one that it has seen', () => {
    expect(mergeProfile(current, { id: 'u', timeZone: 'Asia/Kolkata' }).timeZone).toBe('Asia/Kolkata');
    expect(() => mergeProfile(current, { id: 'u', timeZone: 'Asia/\u212Aolkata' })).toThrow('timeZone');
  });

  it('refuses small attributes whose paths would be huge', () => {
    const attributes = { ['k'.repeat(16_000)]: { ...Array(1000).fill(0) } };
    expect(() => mergeProfile(current, { id: 'u', attributes })).toThrow('whole path');
  });

  it('refuses text that the database could not store, wherever it hides', () => {
    for (const input of [{ name: 'a\0' }, { attributes: { a: [{ b: '\ud800' }] } }, { attributes: { '\0': 1 } }]) {
      expect(() => mergeProfile(current, { id: 'u', ...input })).toThrow(Refusal);
    }
    expect(mergeProfile(current, { id: 'u', name: '😀' }).name).toBe('😀');
  });
});

describe('a filter', () => {
  it('is either accepted or refused, whatever its value', () => {
    const condition = fc.record({
      attribute: fc.string16bits(),
      op: fc.constantFrom(...OPERATORS),
      value: fc.jsonValue(),
    });
    const property = fc.property(fc.array(condition, { maxLength: 3 }), (filter: any) => {
      try {
        expect(checkAudience({ filter }).filter).toBe(filter);
      } catch (error) {
        expect(error).toBeInstanceOf(Refusal);
      }
    });
    fc.assert(property, { seed: 8, numRuns: 500 });
  });

  it('orders dates by their instant, whatever offset they were written in', () => {
    const instant = fc.integer({ min: 0, max: 4e9 }).map((seconds) => seconds * 1000);
    const written = (ms: number, hours: number) =>
      `${new Date(ms + hours * 3_600_000).toISOString().slice(0, 19)}+0${hours}:00`;
    const property = fc.property(instant, instant, fc.nat(9), fc.nat(9), (a, b, offsetA, offsetB) => {
      expect(facetOf(written(a, offsetA)) < facetOf(written(b, offsetB))).toBe(a < b);
    });
    fc.assert(property, { seed: 9 });
  });
});
