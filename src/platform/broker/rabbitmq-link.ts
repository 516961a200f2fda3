import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { AMQPError, Connection, Publisher } from 'rabbitmq-client';
import { pause } from '../clock';
import { withDeadline } from '../deadline';
import { Logger } from '../logger';
import { UNREADABLE_QUEUE } from './broker';

const PREFIX = 'tidings.';
const MAX_ATTEMPTS = 8;
const RETRY_STEP_MS = 100;
const CLOSE_MS = 2000;
const MAX_UNREADABLE = 10_000;

export interface Declaration {
  queue: string;
  durable: true;
  arguments: Record<string, string | number>;
}

export function declarationOf(name: string): Declaration {
  const own: Declaration['arguments'] =
    name === UNREADABLE_QUEUE
      ? { 'x-max-length': MAX_UNREADABLE }
      : { 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': PREFIX + UNREADABLE_QUEUE };
  return { queue: PREFIX + name, durable: true, arguments: { 'x-queue-type': 'quorum', ...own } };
}

/** Waits a little for a polite goodbye, which a broker that is down or frozen never answers. */
export async function briefly(goodbye: Promise<unknown>): Promise<void> {
  await withDeadline(goodbye, CLOSE_MS, () => new Error('No answer')).catch(() => undefined);
}

/** One connection, which comes back by itself. */
export interface Link {
  connection: Connection;
  publish(queue: string, message: object): Promise<void>;
  close(): Promise<void>;
}

export function openLink(url: string, purpose: string, logger: Logger): Link {
  const connection = new Connection({
    url,
    connectionName: `tidings ${purpose}`,
    noDelay: true,
    heartbeat: 10,
    connectionTimeout: 5000,
    acquireTimeout: 5000,
    retryLow: 200,
    retryHigh: 2000,
  });
  // A channel for each queue, since the broker slows a whole channel to the pace of its slowest queue.
  const publishers = new Map<string, Publisher>();
  const returned = new Set<string | undefined>();
  let blocked = false;

  connection.on('error', (err) => logger.warn({ err, purpose }, 'No connection to RabbitMQ; retrying'));
  connection.on('connection', () => (blocked = false));
  connection.on('connection.unblocked', () => (blocked = false));
  connection.on('connection.blocked', (reason) => {
    blocked = true;
    logger.warn({ reason, purpose }, 'RabbitMQ is refusing messages');
  });

  function publisherFor(queue: string): Publisher {
    let publisher = publishers.get(queue);
    if (!publisher) {
      publisher = connection.createPublisher({ confirm: true, queues: [declarationOf(queue)] });
      publisher.on('basic.return', ({ messageId }) => returned.add(messageId));
      publishers.set(queue, publisher);
    }
    return publisher;
  }

  /** Whether a queue took the message: the broker also confirms one that it could not route. */
  async function send(queue: string, message: object): Promise<boolean> {
    const messageId = randomUUID();
    try {
      await publisherFor(queue).send(
        { routingKey: PREFIX + queue, durable: true, mandatory: true, messageId },
        message,
      );
    } catch (error) {
      // A quorum queue refuses messages until it has a leader, as while another connection is still making it.
      if (error instanceof AMQPError && error.code === 'NACK') return false;
      throw error;
    }
    // The return comes before the confirm, but the client reports it a turn of the event loop later.
    await nextTurn();
    return !returned.delete(messageId);
  }

  return {
    connection,
    async publish(queue, message) {
      if (blocked) throw new Error('The broker is short of memory or disk.');
      for (let attempt = 1; !(await send(queue, message)); attempt++) {
        if (attempt === MAX_ATTEMPTS) throw new Error(`The queue ${queue} does not take messages.`);
        await pause(attempt * RETRY_STEP_MS);
        await connection.queueDeclare(declarationOf(queue));
      }
    },
    async close() {
      await briefly(Promise.all([...[...publishers.values()].map((one) => one.close()), connection.close()]));
      connection.unsafeDestroy();
    },
  };
}
