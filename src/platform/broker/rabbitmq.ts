import { setMaxListeners } from 'node:events';
import { ConsumerStatus } from 'rabbitmq-client';
import { Refusal } from '../../domain/refusal';
import { withDeadline } from '../deadline';
import { Logger } from '../logger';
import { Broker, Consumer, Consumption, UNREADABLE_QUEUE, UnreadableMessage } from './broker';
import { handleMessage } from './handling';
import { briefly, declarationOf, Link, openLink } from './rabbitmq-link';

const DEADLINE_MS = 9000;

/** The broker pushes back on a whole connection that publishes, so each of these has its own. */
type Purpose = 'urgent' | 'bulk' | 'asking';

function purposeOf(queue: string): Purpose {
  return queue === 'jobs' || queue.startsWith('bulk.') ? 'bulk' : 'urgent';
}

/** The client has already parsed a body that is labelled as JSON and is JSON. */
function parse(body: unknown): unknown {
  if (!Buffer.isBuffer(body) && typeof body !== 'string') return body;
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new UnreadableMessage('The message is not JSON.');
  }
}

/** On a connection of its own: RabbitMQ 3.10 ends the whole connection of one that meets a queue still being made. */
function startConsumer(url: string, name: string, consumption: Consumption, logger: Logger): Consumer {
  const { connection, close } = openLink(url, `consumer of ${name}`, logger);
  const { prefetch } = consumption;
  const parsing: Consumption = { prefetch, handle: (body) => consumption.handle(parse(body)) };
  const report = (err: unknown): void => logger.warn({ err, queue: name }, 'A queue message was not handled');
  const running = new Set<Promise<unknown>>();
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  let stopped: Promise<void> | undefined;

  async function settle(body: unknown): Promise<ConsumerStatus> {
    if (stopping.signal.aborted) return ConsumerStatus.REQUEUE;
    const verdict = await handleMessage(parsing, body, stopping.signal, report);
    if (verdict !== 'unreadable') return verdict === 'done' ? ConsumerStatus.ACK : ConsumerStatus.REQUEUE;
    // The broker discards a dead letter whose queue is missing.
    await connection.queueDeclare(declarationOf(UNREADABLE_QUEUE));
    return ConsumerStatus.DROP;
  }

  const { queue, ...queueOptions } = declarationOf(name);
  const consumer = connection.createConsumer(
    { queue, queueOptions, concurrency: prefetch, qos: { prefetchCount: prefetch }, requeue: true },
    ({ body }) => {
      const run = settle(body).finally(() => running.delete(run));
      running.add(run);
      return run;
    },
  );
  consumer.on('error', (err) => logger.warn({ err, queue: name }, 'A RabbitMQ consumer was interrupted'));

  async function stop(): Promise<void> {
    stopping.abort();
    // This also waits for handlers, but gives up on them when the connection drops.
    const closed = consumer.close().catch(() => undefined);
    await Promise.allSettled(running);
    await briefly(closed);
    await close();
  }

  return { stop: () => (stopped ??= stop()) };
}

/** Each connection is opened when first needed. Calls that fail reject with the refusal `UNAVAILABLE`. */
export function createRabbitBroker({ url, logger }: { url: string; logger: Logger }): Broker {
  const links = new Map<Purpose, Link>();
  const consumers = new Set<Consumer>();
  let closed = false;

  function linkFor(purpose: Purpose): Link {
    if (closed) throw new Error('The connection is closed.');
    const link = links.get(purpose) ?? openLink(url, purpose, logger);
    links.set(purpose, link);
    return link;
  }

  async function call<Result>(purpose: Purpose, work: (link: Link) => Promise<Result>): Promise<Result> {
    try {
      return await withDeadline(work(linkFor(purpose)), DEADLINE_MS, () => new Error('It did not answer in time.'));
    } catch (error) {
      throw new Refusal('UNAVAILABLE', `RabbitMQ is unavailable: ${(error as Error).message}`);
    }
  }

  return {
    publish: (queue, message) => call(purposeOf(queue), (link) => link.publish(queue, message)),
    consume(queue, consumption) {
      const consumer = startConsumer(url, queue, consumption, logger);
      consumers.add(consumer);
      return { stop: () => consumer.stop().finally(() => consumers.delete(consumer)) };
    },
    depth: (queue) =>
      call('asking', async ({ connection }) => (await connection.queueDeclare(declarationOf(queue))).messageCount),
    ping: () => call('urgent', async ({ connection }) => (await connection.acquire()).close()),
    async close() {
      await Promise.all([...consumers].map((consumer) => consumer.stop()));
      closed = true;
      await Promise.all([...links.values()].map((link) => link.close()));
    },
  };
}
