import { randomUUID } from 'node:crypto';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { Broker, UNREADABLE_QUEUE, UnreadableMessage } from '../../src/platform/broker/broker';
import { createMemoryBroker } from '../../src/platform/broker/memory';
import { createRabbitBroker } from '../../src/platform/broker/rabbitmq';
import { createLogger } from '../../src/platform/logger';
import { isolatedRabbitmq, Service, servicesWanted, startRabbitmq } from '../support/services';
import { withRabbitmq } from '../support/services-servers';
import { eventually } from '../support/wait';

const logger = createLogger('silent');
const uniqueQueue = () => `high.${randomUUID()}`;

function collect(broker: Broker, queue: string, then: (message: any) => unknown = () => undefined, prefetch = 10) {
  const messages: any[] = [];
  const { stop } = broker.consume(queue, {
    prefetch,
    async handle(message) {
      messages.push(message);
      await then(message);
    },
  });
  return { messages, stop, seen: (count: number) => eventually(() => messages.length >= count && messages) };
}

function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, wait: () => opened };
}

const publishMany = (broker: Broker, queue: string, count: number) =>
  Promise.all(Array.from({ length: count }, (_, n) => broker.publish(queue, { n })));
const depthReaches = (broker: Broker, queue: string, depth: number) =>
  eventually(async () => expect(await broker.depth(queue)).toBe(depth) ?? true);

function describeBroker(name: string, open: () => Promise<Broker>) {
  describe(`the broker on ${name}`, () => {
    let broker: Broker;
    beforeAll(async () => void (broker = await open()));
    afterAll(() => broker.close());

    it('answers a ping, and finds a new queue empty', async () => {
      await broker.ping();
      expect(await broker.depth(uniqueQueue())).toBe(0);
    });

    it('keeps messages, in order and by queue, until a consumer comes', async () => {
      const [queue, other] = [uniqueQueue(), `bulk.${randomUUID()}`];
      const sent = [{ ids: ['é\0'] }, { n: 2 }];
      for (const message of sent) await broker.publish(queue, message);
      await broker.publish(other, { other: true });
      await depthReaches(broker, queue, 2);
      expect(await collect(broker, queue).seen(2)).toEqual(sent);
      expect(await collect(broker, other).seen(1)).toEqual([{ other: true }]);
      await depthReaches(broker, queue, 0);
    });

    it('gives each message to one consumer, and no more at once than its prefetch', async () => {
      const [queue, held] = [uniqueQueue(), gate()];
      const consumers = [collect(broker, queue, held.wait, 3), collect(broker, queue, held.wait, 2)];
      await publishMany(broker, queue, 20);
      await Promise.all([consumers[0].seen(3), consumers[1].seen(2), depthReaches(broker, queue, 15)]);
      expect(consumers.map(({ messages }) => messages.length)).toEqual([3, 2]);

      held.open();
      const all = () => consumers.flatMap(({ messages }) => messages.map(({ n }) => n));
      await eventually(() => all().length >= 20);
      expect(all().sort((a, b) => a - b)).toEqual([...Array(20).keys()]);
    });

    it('loses nothing when publishers and consumers all make a queue at once', async () => {
      await Promise.all(
        Array.from({ length: 5 }, async () => {
          const queue = uniqueQueue();
          const consumers = [collect(broker, queue), collect(broker, queue)];
          await Promise.all([publishMany(broker, queue, 10), broker.depth(queue)]);
          const distinct = () => new Set(consumers.flatMap(({ messages }) => messages.map(({ n }) => n))).size;
          await eventually(() => expect(distinct()).toBe(10) ?? true);
        }),
      );
    });

    it('delivers a message again when its handler fails', async () => {
      const queue = uniqueQueue();
      let calls = 0;
      const consumer = collect(broker, queue, () => calls++ === 0 && Promise.reject(new Error('not now')));
      await broker.publish(queue, { n: 1 });
      expect(await consumer.seen(2)).toEqual([{ n: 1 }, { n: 1 }]);
    });

    it('sets an unreadable message aside and goes on', async () => {
      const queue = uniqueQueue();
      const consumer = collect(broker, queue, ({ n }) => n === 0 && Promise.reject(new UnreadableMessage('bad')), 1);
      await publishMany(broker, queue, 2);
      expect(await consumer.seen(2)).toEqual([{ n: 0 }, { n: 1 }]);
      await depthReaches(broker, UNREADABLE_QUEUE, 1);
    });

    it('stops once running handlers finish, and leaves the rest in the queue', async () => {
      const [queue, held] = [uniqueQueue(), gate()];
      await publishMany(broker, queue, 3);
      const consumer = collect(broker, queue, held.wait, 1);
      await consumer.seen(1);
      let stopped = false;
      const stopping = consumer.stop().then(() => (stopped = true));
      await depthReaches(broker, queue, 2);
      expect(stopped).toBe(false);

      held.open();
      await stopping;
      expect(consumer.messages).toEqual([{ n: 0 }]);
      expect((await collect(broker, queue).seen(2)).map(({ n }) => n).sort()).toEqual([1, 2]);
    });
  });
}

describeBroker('the process', async () => createMemoryBroker());

if (servicesWanted()) {
  describeBroker('RabbitMQ', async () => {
    const { url, dispose } = await isolatedRabbitmq();
    const broker = createRabbitBroker({ url, logger });
    return { ...broker, close: () => broker.close().then(dispose) };
  });
}

describe.skipIf(!servicesWanted())('a RabbitMQ server', () => {
  let server: Service;
  let broker: Broker;
  const lines: string[] = [];
  const connect = () =>
    (broker = createRabbitBroker({
      url: server.url,
      logger: createLogger('trace', { write: (line) => void lines.push(line) }),
    }));
  beforeAll(async () => void (server = await startRabbitmq()));
  afterEach(() => broker.close());
  afterAll(() => server.dispose());

  it('sets aside a message that is not JSON', async () => {
    const queue = uniqueQueue();
    await connect().publish(queue, { n: 1 });
    await withRabbitmq(server.url, (connection) =>
      connection.createPublisher({ confirm: true }).send(`tidings.${queue}`, Buffer.from('{oops')),
    );
    const consumer = collect(broker, queue);
    await depthReaches(broker, UNREADABLE_QUEUE, 1);
    expect(await consumer.seen(1)).toEqual([{ n: 1 }]);
  });

  it('makes a deleted queue again rather than lose a message', async () => {
    const queue = uniqueQueue();
    await connect().publish(queue, { n: 1 });
    await withRabbitmq(server.url, (connection) => connection.queueDelete(`tidings.${queue}`));
    await broker.publish(queue, { n: 2 });
    expect(await collect(broker, queue).seen(1)).toEqual([{ n: 2 }]);
  });

  it('refuses messages while down, keeps them over a restart, and goes on after a wipe', async () => {
    const queue = uniqueQueue();
    await connect().publish(queue, { n: 1 });
    await server.stop();
    const consumer = collect(broker, queue);
    const refusals = await Promise.all([broker.publish(queue, { n: 0 }), broker.ping()].map((c) => c.catch((e) => e)));
    expect(refusals).toMatchObject([{ code: 'UNAVAILABLE' }, { code: 'UNAVAILABLE' }]);

    await server.restart();
    expect(await consumer.seen(1)).toEqual([{ n: 1 }]);

    await server.wipe();
    await broker.publish(queue, { n: 2 });
    expect(await consumer.seen(2)).toEqual([{ n: 1 }, { n: 2 }]);
    expect(lines.join()).toContain('No connection to RabbitMQ');
    expect(lines.join() + refusals.join()).not.toContain(new URL(server.url).password);
  });
});
