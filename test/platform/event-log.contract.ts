import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import {
  Append,
  Envelope,
  EventLog,
  Following,
  MAX_APPEND_BYTES,
  NO_STREAM,
  Page,
  START,
} from '../../src/platform/log/event-log';
import { eventually } from '../support/wait';

export const uniqueStream = () => `test-${randomUUID()}`;
const uniqueType = () => `Test${randomUUID().replace(/-/g, '')}`;

export function envelope(type: string, data: unknown = {}): Envelope {
  return { id: randomUUID(), type, schemaVersion: 1, at: 1655294400123, actor: 'key:test', data };
}

/** Appends, and fails on a conflict. */
export async function written(log: EventLog, append: Append) {
  const result = await log.append(append);
  if (result.conflict) throw new Error(`Conflict on ${append.stream}`);
  return result;
}

export const startStream = (log: EventLog, events: Envelope[], stream = uniqueStream()) =>
  written(log, { stream, expectedRevision: NO_STREAM, events });

/** Follows in the background and keeps every page. */
export function follower(log: EventLog, following: Pick<Following, 'types'> & Partial<Following>) {
  const abort = new AbortController();
  const pages: Page[] = [];
  const done = (async () => {
    for await (const page of log.follow({ after: START, ...following, signal: abort.signal })) pages.push(page);
  })();
  const events = () => pages.flatMap((page) => page.events);
  return {
    pages,
    events,
    async seen(count: number) {
      await Promise.race([done, eventually(() => abort.signal.aborted || events().length >= count)]);
      return events();
    },
    async stop() {
      abort.abort();
      await done;
    },
  };
}

const ids = (events: { id: string }[]) => events.map(({ id }) => id);
const range = (length: number) => Array.from({ length }, (_, index) => index);

/** `open` is called once and its log closed at the end. The log may hold others' events. */
export function describeEventLog(name: string, open: () => EventLog | Promise<EventLog>) {
  describe(`the event log on ${name}`, () => {
    let log: EventLog;
    const followers: ReturnType<typeof follower>[] = [];
    const follow = (following: Parameters<typeof follower>[1]) =>
      followers[followers.push(follower(log, following)) - 1];

    beforeAll(async () => void (log = await open()));
    afterEach(async () => void (await Promise.all(followers.splice(0).map(({ stop }) => stop()))));
    afterAll(() => log?.close());

    it('answers a ping', async () => {
      await expect(log.ping()).resolves.toBeUndefined();
    });

    it('reads back what was appended, with revisions from 0', async () => {
      const [stream, type] = [uniqueStream(), uniqueType()];
      const events = range(3).map((n) => ({ ...envelope(type, { n }), schemaVersion: n + 1 }));
      const first = await startStream(log, events.slice(0, 2), stream);
      const second = await written(log, { stream, expectedRevision: 1, events: events.slice(2), bulk: true });

      expect([first.revision, second.revision]).toEqual([1, 2]);
      expect(START < first.position && first.position < second.position).toBe(true);
      const stored = events.map((event, revision) => ({ ...event, stream, revision }));
      expect(await log.read(stream)).toMatchObject(stored);
      expect(await log.read(stream, { afterRevision: 0, bulk: true })).toMatchObject(stored.slice(1));
      expect(await log.read(stream, { afterRevision: 2 })).toEqual([]);
      expect(await log.read(stream, { afterRevision: 9 })).toEqual([]);
      expect(await log.read(uniqueStream())).toEqual([]);
    });

    it('keeps any JSON and any characters of a name exactly', async () => {
      const stream = `${uniqueStream()} é"'\\{,}%😀`;
      const data = { text: 'a\0b \\u0000 "\'\\\n😀 \ud800', z: [null, 1.5e300, { '': true }], a: 'NULL' };
      await startStream(log, [envelope(uniqueType(), data)], stream);
      const [event] = await log.read(stream);
      expect(event.stream).toBe(stream);
      expect(JSON.stringify(event.data)).toBe(JSON.stringify(data));
    });

    it('answers a conflict and writes nothing when the stream ends before or after the expected revision', async () => {
      const [stream, type] = [uniqueStream(), uniqueType()];
      await startStream(log, [envelope(type), envelope(type)], stream);
      for (const expectedRevision of [NO_STREAM, 0, 2, 7]) {
        const events = range(4).map(() => envelope(type));
        expect(await log.append({ stream, expectedRevision, events })).toEqual({ conflict: true });
      }
      expect(await log.read(stream)).toHaveLength(2);
      const missing = { stream: uniqueStream(), expectedRevision: 0, events: [envelope(type)] };
      expect(await log.append(missing)).toEqual({ conflict: true });
    });

    it('accepts a repeated append without writing it again, even once the stream has moved on', async () => {
      const [stream, type] = [uniqueStream(), uniqueType()];
      const append = { stream, expectedRevision: NO_STREAM, events: [envelope(type), envelope(type)] };
      const [first, twin] = await Promise.all([written(log, append), written(log, append)]);
      await written(log, { stream, expectedRevision: 1, events: [envelope(type)] });
      const late = await written(log, append);

      for (const repeat of [twin, late]) expect(repeat).toEqual(first);
      expect(await log.read(stream)).toHaveLength(3);
    });

    it('lets exactly one of many racing appends win, whole', async () => {
      const [stream, type] = [uniqueStream(), uniqueType()];
      const appends = range(12).map((n) => ({
        stream,
        expectedRevision: NO_STREAM,
        events: range(n + 1).map(() => envelope(type)),
        bulk: n % 2 === 0,
      }));
      const results = await Promise.all(appends.map((append) => log.append(append)));
      const winners = appends.filter((_, index) => !results[index].conflict);
      expect(winners).toHaveLength(1);
      expect(ids(await log.read(stream))).toEqual(ids(winners[0].events));
    });

    it('does not let a conflict fail the appends around it', async () => {
      const [taken, type] = [uniqueStream(), uniqueType()];
      await startStream(log, [envelope(type)], taken);
      const streams = [uniqueStream(), taken, uniqueStream()];
      const results = await Promise.all(
        streams.map((stream) => log.append({ stream, expectedRevision: NO_STREAM, events: [envelope(type)] })),
      );
      expect(results.map(({ conflict }) => conflict)).toEqual([false, true, false]);
    });

    it('gives each of many concurrent readers its own stream', async () => {
      const type = uniqueType();
      const streams = range(200).map(uniqueStream);
      await Promise.all(streams.map((stream, n) => startStream(log, [envelope(type), envelope(type, { n })], stream)));
      const [whole, tails] = await Promise.all([
        Promise.all(streams.map((stream) => log.read(stream))),
        Promise.all(streams.map((stream) => log.read(stream, { afterRevision: 0 }))),
      ]);
      expect(whole.map((events) => events.map(({ data }) => data))).toEqual(range(200).map((n) => [{}, { n }]));
      expect(tails.map((events) => events.map(({ data }) => data))).toEqual(range(200).map((n) => [{ n }]));
    });

    it('takes an append near the limit, and refuses one above it, counting bytes', async () => {
      const [stream, type] = [uniqueStream(), uniqueType()];
      const half = () => envelope(type, { text: 'é'.repeat(MAX_APPEND_BYTES / 4) });
      await expect(startStream(log, [half(), half()], stream)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
      const large = envelope(type, { text: 'x'.repeat(MAX_APPEND_BYTES - 2000) });
      await startStream(log, [large], stream);
      expect(await log.read(stream)).toMatchObject([large]);
    });

    it('follows only the named types, from the past into the present', async () => {
      const [stream, type, second] = [uniqueStream(), uniqueType(), uniqueType()];
      const past = [envelope(type, { n: 1 }), envelope(`${type}Too`), envelope(second)];
      await startStream(log, past, stream);
      const following = follow({ types: [type, second] });
      await following.seen(2);
      const live = envelope(type);
      const { position } = await startStream(log, [envelope(uniqueType()), live]);

      const events = await following.seen(3);
      expect(events).toMatchObject([{ ...past[0], stream, revision: 0 }, past[2], { ...live, revision: 1, position }]);
      for (const page of following.pages) expect(page.events.every((e) => e.position <= page.through)).toBe(true);
    });

    it("resumes after an event's position or a page's end, and keeps pages within maxEvents", async () => {
      const type = uniqueType();
      const events = range(10).map(() => envelope(type));
      await startStream(log, events);
      const first = follow({ types: [type], maxEvents: 3, bulk: true });
      const seen = await first.seen(10);
      expect(ids(seen)).toEqual(ids(events));
      expect(Math.max(...first.pages.map((page) => page.events.length))).toBeLessThanOrEqual(3);

      expect(ids(await follow({ types: [type], after: seen[3].position }).seen(6))).toEqual(ids(events.slice(4)));
      const page = first.pages.find(({ events }) => events.length > 0)!;
      const rest = events.slice(page.events.length);
      expect(ids(await follow({ types: [type], after: page.through }).seen(rest.length))).toEqual(ids(rest));
    });

    it('keeps pages of large events to about 4 MB', async () => {
      const type = uniqueType();
      for (const n of range(8)) await startStream(log, [envelope(type, { n, text: 'x'.repeat(900_000) })]);
      const following = follow({ types: [type] });
      expect(await following.seen(8)).toHaveLength(8);
      expect(Math.max(...following.pages.map((page) => page.events.length))).toBeLessThanOrEqual(6);
    });

    it('shows followers every event once, in one order, while many write at once', async () => {
      const type = uniqueType();
      const followings = [follow({ types: [type] }), follow({ types: [type], maxEvents: 7, bulk: true })];
      const appended: string[] = [];
      await Promise.all(
        range(16).map(async (writer) => {
          const stream = uniqueStream();
          for (const n of range(25)) {
            const events = [envelope(type)];
            await written(log, { stream, expectedRevision: n - 1, events, bulk: writer % 2 === 0 });
            appended.push(events[0].id);
          }
        }),
      );
      const [one, other] = await Promise.all(followings.map(({ seen }) => seen(400)));
      expect(ids(one).sort()).toEqual(appended.sort());
      expect(ids(other)).toEqual(ids(one));
      expect(one.every((event, index) => index === 0 || one[index - 1].position < event.position)).toBe(true);
    });

    it('finds the last event of some types after a position', async () => {
      const [type, other] = [uniqueType(), uniqueType()];
      const first = await startStream(log, [envelope(type)]);
      const second = await startStream(log, [envelope(type)]);
      const third = await startStream(log, [envelope(other)]);
      expect(await log.latest([type], START)).toBe(second.position);
      expect(await log.latest([type], first.position)).toBe(second.position);
      expect(await log.latest([type, other], first.position)).toBe(third.position);
      expect(await log.latest([type], second.position)).toBeUndefined();
      expect(await log.latest([uniqueType()], START)).toBeUndefined();
    });

    it('tells whether a position holds an event', async () => {
      const events = [envelope(uniqueType()), envelope(uniqueType())];
      const { position } = await startStream(log, events);
      expect(await log.holds(position, events[1].id)).toBe(true);
      expect(await log.holds(position, events[0].id)).toBe(false);
      expect(await log.holds(position, randomUUID())).toBe(false);
    });

    it('removes one stream, which may then be written again', async () => {
      const [stream, kept, type] = [uniqueStream(), uniqueStream(), uniqueType()];
      await startStream(log, [envelope(type), envelope(type)], stream);
      await startStream(log, [envelope(type)], kept);
      await log.remove(stream);
      await log.remove(uniqueStream());
      expect(await log.read(stream)).toEqual([]);
      expect(await log.read(kept)).toHaveLength(1);

      const again = [envelope(type), envelope(type)];
      const { revision } = await startStream(log, again.slice(0, 1), stream);
      await written(log, { stream, expectedRevision: revision, events: again.slice(1) });
      expect(ids(await log.read(stream))).toEqual(ids(again));
    });
  });
}
