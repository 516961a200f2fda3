import { randomUUID } from 'node:crypto';
import { EventStoreDBClient, jsonEvent, StreamNotFoundError, WrongExpectedVersionError } from '@eventstore/db-client';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { EventLog, NO_STREAM, Page, START } from '../../src/platform/log/event-log';
import { createEventStoreLog } from '../../src/platform/log/eventstore-log';
import { createLogger } from '../../src/platform/logger';
import { EventStoreDouble, startEventStoreDouble } from '../support/eventstore';
import { eventually } from '../support/wait';

const logger = createLogger('silent');
/** Longer than any test, so that what arrives cannot have come from the fallback that this timer drives. */
const NEVER_MS = 600_000;

let server: EventStoreDouble;
let logs: EventLog[];

beforeEach(async () => {
  server = await startEventStoreDouble();
  logs = [];
});

afterEach(async () => {
  await Promise.all(logs.map((log) => log.close()));
  await server.stop();
});

function open(timing = {}) {
  const log = createEventStoreLog({ url: server.url, logger, timing });
  logs.push(log);
  return log;
}

const range = (length: number) => Array.from({ length }, (_, index) => index);
const event = (type = 'Wanted', data = {}) => ({ id: randomUUID(), type, schemaVersion: 1, at: 5, actor: 'me', data });
const idsOf = (events: { id: string }[]) => events.map(({ id }) => id);

async function create(log: EventLog, stream: string, events = [event()], bulk = false) {
  const result = await log.append({ stream, expectedRevision: NO_STREAM, events, bulk });
  if (result.conflict) throw new Error(`Conflict on ${stream}`);
  return { ...result, ids: idsOf(events) };
}

const follow = (log: EventLog, options = {}) =>
  log.follow({ types: ['Wanted'], after: START, signal: new AbortController().signal, ...options });

/** Runs until the log is closed. */
function collect(log: EventLog) {
  const pages: Page[] = [];
  void (async () => {
    for await (const page of follow(log)) pages.push(page);
  })();
  return { ids: () => idsOf(pages.flatMap((page) => page.events)), through: () => pages[pages.length - 1]?.through };
}

describe('appending to EventStoreDB', () => {
  it.each(['loseNextReplies', 'timeOutNextAppends'])('writes once after %s', async (fault) => {
    const log = open({ answerMs: 200 });
    server[fault as 'loseNextReplies'](2);
    const { ids, revision, position } = await create(log, 'a', [event(), event()]);
    expect(server.appends.requests).toBeGreaterThanOrEqual(3);
    expect(revision).toBe(1);
    expect(idsOf(await log.read('a'))).toEqual(ids);
    expect(await log.holds(position, ids[1])).toBe(true);
  });

  it('recognises its own unanswered append to a stream that was removed before', async () => {
    const log = open({ answerMs: 200 });
    await create(log, 'a', [event(), event()]);
    await log.remove('a');
    server.loseNextReplies(1);
    const { ids, revision, position } = await create(log, 'a');
    expect(revision).toBe(2);
    expect(idsOf(await log.read('a'))).toEqual(ids);
    expect(await log.holds(position, ids[0])).toBe(true);
    await expect(create(log, 'a')).rejects.toThrow('Conflict');
  });

  it('shares one batch call among concurrent first appends', async () => {
    const log = open();
    await Promise.all(range(200).map((index) => create(log, `s-${index}`)));
    expect(server.appends.calls).toBe(1);
  });

  it('lets urgent appends through while the bulk connection hangs, and when it breaks', async () => {
    const log = open({ answerMs: NEVER_MS, retryForMs: NEVER_MS });
    await create(log, 'bulk', [event()], true);
    const isBulk = (peer: string) => peer === server.appends.peerOfStream.get('bulk');
    server.freeze(isBulk);
    const bulk = range(600).map((index) => create(log, `bulk-${index}`, [event()], true));
    await create(log, 'urgent');
    expect(await log.read('urgent')).toHaveLength(1);
    expect(await log.read('bulk-0')).toEqual([]);

    const urgent = range(200).map((index) => create(log, `urgent-${index}`));
    server.breakAppendCalls(isBulk);
    server.thaw();
    await Promise.all([...urgent, ...bulk]);
    expect(server.appends.calls).toBe(3);
  });

  it('carries an append across a restart', async () => {
    const log = open();
    await create(log, 'before');
    await server.stop();
    const appending = create(log, 'during');
    await expect(log.ping()).rejects.toThrow();
    await server.restart();
    const { ids } = await appending;
    expect(idsOf(await log.read('during'))).toEqual(ids);
  });

  it.each(['stop', 'freeze'])('refuses a long queue of calls as UNAVAILABLE after a %s', async (fault) => {
    const log = open({ answerMs: 200, retryForMs: 300 });
    await server[fault as 'stop']();
    const calls = [create(log, 'a'), log.latest(['Wanted'], START), ...range(1000).map(() => log.read('a'))];
    const codes = await Promise.all(calls.map((call) => call.then(String, (error) => error.code)));
    expect(new Set(codes)).toEqual(new Set(['UNAVAILABLE']));
  });

  it('does not repeat an append that the server rejects', async () => {
    await expect(create(open(), 'a', [{ ...event(), id: 'not a UUID' }])).rejects.toThrow('BadRequest');
    expect(server.appends.requests).toBe(1);
  });

  it('keeps the password out of the error for a bad connection string', () => {
    expect(() => createEventStoreLog({ url: 'http://admin:hunter2@127.0.0.1', logger })).toThrow(
      /^EVENTSTORE_URL is not a connection string(?!.*hunter2)/,
    );
  });
});

describe('reading from EventStoreDB', () => {
  it('never takes a cancelled read for a whole stream', async () => {
    const log = open();
    const { ids } = await create(log, 'a', [event(), event(), event()]);
    server.cutNextReads(2);
    expect(idsOf(await log.read('a'))).toEqual(ids);
    expect(server.reads.calls).toBe(3);
  });

  it('reads to the end of a stream that takes longer than any timer', async () => {
    const log = open({ answerMs: 1000, retryForMs: 1000 });
    const { ids } = await create(
      log,
      'a',
      range(100).map(() => event()),
    );
    server.slowReads(15);
    expect(idsOf(await log.read('a'))).toEqual(ids);
  });

  it("answers thousands of concurrent reads within the server's limit of calls", async () => {
    const log = open();
    await create(log, 'a');
    server.slowReads(1);
    const streams = await Promise.all(range(2000).map(() => log.read('a')));
    expect(streams.every((events) => events.length === 1)).toBe(true);
    expect(server.reads.mostOpen).toBeGreaterThan(1);
    expect(server.reads.mostOpen).toBeLessThan(70);
  });

  it('does not hold a scavenged event or a position from another log, but follows on from the former', async () => {
    const log = open();
    const removed = await create(log, 'a');
    const kept = await create(log, 'b');
    await log.append({ stream: 'a', expectedRevision: 0, events: [event('Other')] });
    await log.remove('a');
    expect(await log.holds(removed.position, removed.ids[0])).toBe(true);
    server.scavenge();
    expect(await log.holds(removed.position, removed.ids[0])).toBe(false);
    expect(await log.holds(String(Number(kept.position) - 1).padStart(20, '0'), kept.ids[0])).toBe(false);
    expect(await log.holds('17', kept.ids[0])).toBe(false);
    const { value } = await follow(log, { after: removed.position })[Symbol.asyncIterator]().next();
    expect(idsOf(value.events)).toEqual(kept.ids);
  });
});

describe('following EventStoreDB', () => {
  it.each(['OK', 'CANCELLED', 'ABORTED', 'UNAVAILABLE'])('subscribes again after an end with %s', async (code) => {
    const log = open({ idleMs: NEVER_MS });
    const follower = collect(log);
    await eventually(() => server.reads.subscriptions === 1);
    server.dropSubscriptions(code as 'OK');
    const during = await create(log, 'a');
    await eventually(() => server.reads.subscriptions === 2 && follower.ids().length === 1);
    const after = await create(log, 'b');
    await eventually(() => follower.ids().length === 2);
    expect(follower.ids()).toEqual([...during.ids, ...after.ids]);
  });

  it('finds what a stalled subscription withholds, and replaces it', async () => {
    const log = open({ idleMs: 50 });
    const follower = collect(log);
    await eventually(() => server.reads.subscriptions === 1 && server.reads.calls > 4);
    server.stallSubscriptions();
    const { ids } = await create(log, 'a');
    await eventually(() => server.reads.subscriptions === 2);
    expect(follower.ids()).toEqual(ids);
  });

  it('keeps its subscription while idle', async () => {
    const log = open({ idleMs: 10 });
    await create(log, 'a');
    collect(log);
    await eventually(() => server.reads.calls > 20);
    expect(server.reads.subscriptions).toBe(1);
  });

  it('skips and repeats nothing through drops, stalls, cut reads, lost replies and restarts', async () => {
    const log = open({ answerMs: 300, idleMs: 50 });
    const follower = collect(log);
    const faults = [
      () => server.dropSubscriptions(),
      () => server.cutNextReads(2),
      () => server.stallSubscriptions(),
      () => server.loseNextReplies(1),
      () => server.restart(),
    ];
    const written: string[] = [];
    for (const index of range(60)) {
      if (index % 4 === 0) await faults[index % faults.length]();
      const events = [event(), event('Other'), event(), event('WantedNot')];
      await create(log, `s-${index}`, events);
      written.push(events[0].id, events[2].id);
    }
    await eventually(() => follower.ids().length >= written.length);
    expect(follower.ids()).toEqual(written);
  });

  it('does not move past the events that a cut read left out', async () => {
    const log = open();
    const { ids, position } = await create(log, 'a', [event(), event(), event()]);
    server.cutNextReads(1);
    const follower = collect(log);
    await eventually(() => follower.through() === position);
    expect(follower.ids()).toEqual(ids);
  });

  it('gives the events that have arrived while the server is still searching', async () => {
    const log = open();
    const { ids } = await create(log, 'a', [event(), event()]);
    server.slowReads(800);
    const { value } = await follow(log)[Symbol.asyncIterator]().next();
    expect(idsOf(value.events)).toEqual([ids[0]]);
    expect(value.through).toBe(value.events[0].position);
  });

  it('moves past other events, so that asking for the latest examines almost none', async () => {
    const log = open({ idleMs: 50 });
    const follower = collect(log);
    await create(log, 'wanted');
    const { position } = await create(
      log,
      'other',
      range(5000).map(() => event('Other')),
    );
    await eventually(() => follower.through() === position);
    await log.close();
    const examined = server.reads.eventsExamined;
    expect(await open().latest(['Wanted'], position)).toBeUndefined();
    expect(server.reads.eventsExamined - examined).toBeLessThan(10);
  });

  it('fetches little more than the page that its consumer has asked for', async () => {
    const log = open();
    const text = 'x'.repeat(2000);
    for (const index of range(10))
      await create(
        log,
        `s-${index}`,
        range(300).map(() => event('Wanted', { text })),
      );
    const { value } = await follow(log, { maxEvents: 100 })[Symbol.asyncIterator]().next();
    await eventually(() => server.reads.open === 0);
    expect(value.events).toHaveLength(100);
    expect(value.through).toBe(value.events[99].position);
    expect(server.reads.eventsSent).toBeLessThan(500);
  });
});

describe("the official client's own methods", () => {
  it('read what Tidings wrote, and write what it reads', async () => {
    const log = open();
    const client = EventStoreDBClient.connectionString(server.url);
    const read = async (stream: string) => {
      const events = [];
      for await (const { event } of client.readStream(stream)) events.push(event);
      return events;
    };
    const { id, type, data, ...metadata } = event('Wanted', { name: 'Zoë' });
    await create(log, 'ours', [{ id, type, data, ...metadata }]);
    expect(await read('ours')).toMatchObject([{ id, type, data, metadata, isJson: true, streamId: 'ours' }]);

    const write = (eventId: string) =>
      client.appendToStream('theirs', jsonEvent({ id: eventId, type, data, metadata }), {
        expectedRevision: 'no_stream',
      });
    await write(id);
    expect(await log.read('theirs')).toEqual([{ id, type, data, ...metadata, stream: 'theirs', revision: 0 }]);
    await expect(write(randomUUID())).rejects.toBeInstanceOf(WrongExpectedVersionError);
    await expect(read('missing')).rejects.toBeInstanceOf(StreamNotFoundError);
    await client.dispose();
  });
});
