import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkSchedule } from '../../src/domain/campaign';
import { nextLocalTime, quietUntil } from '../../src/domain/quiet-hours';

const at = Date.parse;
const night = { start: '21:00', end: '08:00' };
const ZONES = [
  'America/New_York',
  'Europe/London',
  'Australia/Lord_Howe',
  'Asia/Kathmandu',
  'America/Santiago',
  'Pacific/Kiritimati',
];

const clocks = new Map(
  ZONES.map((timeZone) => [
    timeZone,
    new Intl.DateTimeFormat('en-GB', { timeZone, hour: '2-digit', minute: '2-digit', hourCycle: 'h23' }),
  ]),
);
const time = fc.integer({ min: 0, max: 1439 }).map((minute) => new Date(minute * 60_000).toISOString().slice(11, 16));
const nearClockChanges = fc
  .tuple(
    fc.constantFrom('2022-03-13', '2022-11-06', '2022-03-27', '2022-10-30', '2022-04-03', '2022-10-02', '2022-09-11'),
    fc.integer({ min: -1e8, max: 1e8 }),
  )
  .map(([day, offsetMs]) => at(day) + offsetMs);

describe('quiet hours', () => {
  it.each([
    ['2022-03-13T03:00Z', '2022-03-13T12:00Z'],
    ['2022-11-06T03:00Z', '2022-11-06T13:00Z'],
    ['2022-06-15T01:00Z', '2022-06-15T12:00Z'],
  ])('in New York at %s end at %s', (now, end) => expect(quietUntil(night, 'America/New_York', at(now))).toBe(at(end)));

  it('do not include their last minute', () => {
    expect(quietUntil(night, 'America/New_York', at('2022-06-15T12:00Z'))).toBeUndefined();
  });

  it('hold exactly when the local clock is inside the window, and end within a day and an hour', () => {
    const property = fc.property(time, time, fc.constantFrom(...ZONES), nearClockChanges, (start, end, zone, now) => {
      fc.pre(start !== end);
      const local = clocks.get(zone)!.format(now);
      const inside = start < end ? local >= start && local < end : local >= start || local < end;
      const until = quietUntil({ start, end }, zone, now);
      expect(until !== undefined).toBe(inside);
      if (until !== undefined) expect(until > now && until - now <= 25 * 3_600_000).toBe(true);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  it('find the next nine o’clock in any zone', () => {
    const property = fc.property(fc.constantFrom(...ZONES), nearClockChanges, (zone, now) => {
      const next = nextLocalTime('09:00', zone, now);
      expect([clocks.get(zone)!.format(next), next > now, next - now <= 25 * 3_600_000]).toEqual(['09:00', true, true]);
    });
    fc.assert(property, { seed: 2, numRuns: 500 });
  });
});

describe('a schedule', () => {
  const now = at('2022-06-15T00:00Z');

  it('at a local time starts when the first zone gets there', () => {
    expect(checkSchedule({ localSendAt: '2022-06-16T09:00' }, now).startsAt).toBe(at('2022-06-15T19:00Z'));
  });

  it.each([
    [{ localSendAt: '2022-02-30T09:00' }, 'localSendAt'],
    [{ localSendAt: '2022-06-13T09:00' }, 'passed'],
    [{ localSendAt: '2022-06-16T09:00', sendAt: now }, 'sendAt'],
    [{ sendAt: now + 2, expiresAt: now + 1 }, 'expiresAt'],
    [{ ratePerSecond: 0 }, 'ratePerSecond'],
  ])('%j is refused', (input, word) => expect(() => checkSchedule(input, now)).toThrow(word));
});
