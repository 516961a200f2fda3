import { setMaxListeners } from 'node:events';
import { Logger } from '../logger';
import { Broker, Consumption, UNREADABLE_QUEUE } from './broker';
import { handleMessage } from './handling';

interface Taker {
  consumption: Consumption;
  running: Set<Promise<void>>;
  stopping: AbortController;
}

interface Queue {
  name: string;
  /** As JSON, so that a handler gets what it would get from RabbitMQ. */
  bodies: string[];
  takers: Taker[];
  scheduled: boolean;
}

/** For a single process. Messages go with it, and unreadable ones are only counted. */
export function createMemoryBroker({ logger }: { logger?: Logger } = {}): Broker {
  const queues = new Map<string, Queue>();
  const everyTaker = new Map<Taker, Queue>();
  let unreadable = 0;

  function queueNamed(name: string): Queue {
    const queue = queues.get(name) ?? { name, bodies: [], takers: [], scheduled: false };
    queues.set(name, queue);
    return queue;
  }

  function deliver(queue: Queue, taker: Taker, body: string): void {
    const report = (err: unknown): void => logger?.warn({ err, queue: queue.name }, 'A queue message was not handled');
    const run = handleMessage(taker.consumption, JSON.parse(body), taker.stopping.signal, report).then((verdict) => {
      if (verdict === 'again') queue.bodies.push(body);
      if (verdict === 'unreadable') unreadable++;
      taker.running.delete(run);
      schedule(queue);
    });
    taker.running.add(run);
  }

  /** Handlers start on a later turn of the event loop, so that a long queue cannot keep it busy. */
  function schedule(queue: Queue): void {
    if (queue.scheduled || queue.bodies.length === 0) return;
    queue.scheduled = true;
    setImmediate(() => {
      queue.scheduled = false;
      while (queue.bodies.length > 0) {
        const taker = queue.takers.find(({ running, consumption }) => running.size < consumption.prefetch);
        if (!taker) return;
        queue.takers = [...queue.takers.filter((other) => other !== taker), taker];
        deliver(queue, taker, queue.bodies.shift() as string);
      }
    });
  }

  async function stop(taker: Taker, queue: Queue): Promise<void> {
    queue.takers = queue.takers.filter((other) => other !== taker);
    taker.stopping.abort();
    await Promise.all(taker.running);
    everyTaker.delete(taker);
  }

  return {
    async publish(name, message) {
      const queue = queueNamed(name);
      queue.bodies.push(JSON.stringify(message));
      schedule(queue);
    },
    consume(name, consumption) {
      const queue = queueNamed(name);
      const taker: Taker = { consumption, running: new Set(), stopping: new AbortController() };
      setMaxListeners(0, taker.stopping.signal);
      queue.takers.push(taker);
      everyTaker.set(taker, queue);
      schedule(queue);
      return { stop: () => stop(taker, queue) };
    },
    depth: async (name) => (name === UNREADABLE_QUEUE ? unreadable : queueNamed(name).bodies.length),
    ping: async () => undefined,
    close: async () => void (await Promise.all([...everyTaker].map(([taker, queue]) => stop(taker, queue)))),
  };
}
