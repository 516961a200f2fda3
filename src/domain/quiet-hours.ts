import LruCache from 'lru-cache';
import { DateTime } from 'luxon';
import { Refusal } from './refusal';
import { Instant, MINUTE_MS } from './vocabulary';

/** Local times, `HH:mm`. A window whose end is before its start runs over midnight. */
export interface QuietHours {
  start: string;
  end: string;
}

export const DEFAULT_QUIET_HOURS: QuietHours = { start: '21:00', end: '08:00' };

export function checkQuietHours({ start, end }: QuietHours): QuietHours {
  for (const [field, time] of Object.entries({ start, end })) {
    if (!/^([01]\d|2[0-3]):[0-5]\d$/.test(time)) {
      throw new Refusal('INVALID_INPUT', `window.${field} must be a time from 00:00 to 23:59.`);
    }
  }
  if (start === end) throw new Refusal('INVALID_INPUT', 'window.end must differ from window.start.');
  return { start, end };
}

/** Zone arithmetic costs some 50 µs, and a campaign asks the same few questions for every recipient. */
const answers = new LruCache<string, Instant>({ max: 10_000 });

function remembered(question: string, answer: () => Instant): Instant {
  let instant = answers.get(question);
  if (instant === undefined) answers.set(question, (instant = answer()));
  return instant;
}

/** The next moment after `now` at which clocks in `zone` show `time`. */
export function nextLocalTime(time: string, zone: string, now: Instant): Instant {
  return remembered(`next ${time} ${zone} ${Math.floor(now / MINUTE_MS)}`, () => {
    const [hour, minute] = time.split(':').map(Number);
    const local = DateTime.fromMillis(now, { zone });
    const on = (day: DateTime): Instant => day.set({ hour, minute, second: 0, millisecond: 0 }).toMillis();
    return on(local) > now ? on(local) : on(local.plus({ days: 1 }));
  });
}

/** When the quiet hours that hold `now` end, if any do. */
export function quietUntil({ start, end }: QuietHours, zone: string, now: Instant): Instant | undefined {
  const until = remembered(`quiet ${start} ${end} ${zone} ${Math.floor(now / MINUTE_MS)}`, () => {
    const local = DateTime.fromMillis(now, { zone });
    const time = `${local.hour}`.padStart(2, '0') + ':' + `${local.minute}`.padStart(2, '0');
    const quiet = start < end ? time >= start && time < end : time >= start || time < end;
    return quiet ? nextLocalTime(end, zone, now) : 0;
  });
  return until || undefined;
}

/** When clocks in `zone` show `local`, a date and time with no offset. Not a number if `local` is neither. */
export function instantIn(zone: string, local: string): Instant {
  return remembered(`at ${local} ${zone}`, () => DateTime.fromISO(local, { zone }).toMillis());
}
