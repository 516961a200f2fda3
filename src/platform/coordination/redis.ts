import { randomUUID } from 'node:crypto';
import Redis from 'ioredis';
import { Refusal } from '../../domain/refusal';
import { Clock } from '../clock';
import { Logger } from '../logger';
import { Coordination } from './coordination';
import { createListeners } from './listeners';
import { Scripts, SCRIPTS } from './redis-scripts';

const PREFIX = 'tidings:';
const TIMEOUT_MS = 3000;

export interface RedisOptions {
  url: string;
  clock: Clock;
  logger: Logger;
}

interface Link {
  client: Redis & Scripts;
  /** Resolves once the first attempt to connect has ended, well or not. */
  tried: Promise<void>;
}

function connect(url: string, purpose: string, logger: Logger): Link {
  const client = new Redis(url, {
    scripts: SCRIPTS,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
    disconnectTimeout: 100,
    keepAlive: 10_000,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    // Commands fail rather than wait for a connection, and none is sent twice.
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    autoResubscribe: false,
  }) as Redis & Scripts;
  let reported = false;
  client.on('ready', () => (reported = false));
  client.on('error', (err) => {
    if (!reported) logger.warn({ err, purpose }, 'No connection to Redis; retrying');
    reported = true;
  });
  return { client, tried: new Promise((resolve) => client.once('ready', resolve).once('close', resolve)) };
}

/** Calls that fail reject with the refusal `UNAVAILABLE`. */
export function createRedisCoordination({ url, clock, logger }: RedisOptions): Coordination {
  const commands = connect(url, 'commands', logger);
  const { client: subscriber, tried: subscriberTried } = connect(url, 'signals', logger);
  const { client } = commands;
  const listeners = createListeners(logger);
  const sender = randomUUID();
  // Channels are shared by all of a server's databases.
  const channelPrefix = `${PREFIX}${client.options.db ?? 0}:`;

  async function call<Result>(work: () => Promise<Result>): Promise<Result> {
    await commands.tried;
    try {
      return await work();
    } catch (error) {
      const { message } = error as Error;
      // A server that has stopped answering counts as down, so that the next calls need not wait to find out.
      if (message === 'Command timed out' && client.status === 'ready') client.disconnect(true);
      throw new Refusal('UNAVAILABLE', `Redis is unavailable: ${message}`);
    }
  }

  function subscribe(topics: string[]): void {
    if (topics.length === 0 || subscriber.status !== 'ready') return;
    subscriber
      .subscribe(...topics.map((topic) => channelPrefix + topic))
      .catch((err) => logger.warn({ err }, 'Cannot subscribe to signals in Redis'));
  }

  subscriber.on('ready', () => subscribe(listeners.topics()));
  subscriber.on('message', (channel: string, message: string) => {
    if (!message.startsWith(sender)) listeners.tell(channel.slice(channelPrefix.length), message.slice(sender.length));
  });

  return {
    async takeTokens({ bucket, ratePerSecond, burst, wanted, reserve }) {
      const key = `${PREFIX}bucket:${bucket}`;
      const [granted, waitMs] = await call(() => client.takeTokens(key, ratePerSecond, burst, wanted, reserve));
      return { granted, waitMs };
    },
    async admit(requests) {
      if (requests.length === 0) return [];
      const keys = requests.map(({ counter }) => `${PREFIX}cap:${counter}`);
      const perKey: (string | number)[] = [];
      for (const { member, limit, windowMs } of requests) perKey.push(member, limit, Math.ceil(windowMs));
      return call(() => client.admit(keys.length, keys, clock.now(), perKey));
    },
    lock: async (name, owner, ttlMs) =>
      (await call(() => client.lock(`${PREFIX}lock:${name}`, owner, Math.ceil(ttlMs)))) === 1,
    unlock: async (name, owner) => void (await call(() => client.unlock(`${PREFIX}lock:${name}`, owner))),
    put: async (key, value, ttlMs) =>
      void (await call(() => client.set(`${PREFIX}value:${key}`, value, 'PX', Math.ceil(ttlMs)))),
    get: async (key) => (await call(() => client.getBuffer(`${PREFIX}value:${key}`))) ?? undefined,
    signal(topic, payload) {
      call(() => client.publish(channelPrefix + topic, sender + payload)).catch(() => undefined);
      listeners.tell(topic, payload);
    },
    listen(topic, listener) {
      if (!listeners.has(topic)) subscribe([topic]);
      const remove = listeners.add(topic, listener);
      return () => {
        remove();
        // It fails only on a lost connection, whose subscriptions are gone anyway.
        if (!listeners.has(topic)) subscriber.unsubscribe(channelPrefix + topic).catch(() => undefined);
      };
    },
    async ping() {
      await subscriberTried;
      await call(() => client.ping());
    },
    async close() {
      // QUIT lets the commands before it, such as a last signal, go through.
      await call(() => client.quit()).catch(() => undefined);
      for (const one of [client, subscriber]) one.disconnect();
    },
  };
}
