import { randomBytes } from 'node:crypto';
import Redis from 'ioredis';
import pg from 'pg';
import { Connection } from 'rabbitmq-client';
import { dockerAnswers, dockerRunner } from './services-docker';
import { installedRunner, missingPackages } from './services-installed';
import { freePort, Kind, Settings } from './services-runner';
import { eventually } from './wait';

export interface Service {
  url: string;
  /** RabbitMQ's management API, where it was asked for. */
  apiUrl?: string;
  /** Ends its processes and keeps its data, which goes at `dispose` or when this process exits. */
  stop(): Promise<void>;
  /** Comes back on the same port with its data, whether it was running or stopped. */
  restart(): Promise<void>;
  /** Comes back on the same port with no data. */
  wipe(): Promise<void>;
  dispose(): Promise<void>;
}

let docker: boolean | undefined;
const usesDocker = () => (docker ??= process.env.TIDINGS_TEST_SERVERS !== 'installed' && dockerAnswers());

/** What to tell someone on whose machine no servers can be started. */
export function whyNoServers() {
  const missing = missingPackages();
  if (missing.length === 0 || usesDocker()) return undefined;
  return `Start a Docker engine, or install the servers: apt-get install ${missing.join(' ')}`;
}

export async function queryPostgres(url: string, text: string) {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 10_000 });
  client.on('error', () => undefined);
  try {
    await client.connect();
    return (await client.query(text)).rows;
  } finally {
    client.end().catch(() => undefined);
  }
}

export async function withRedis<T>(url: string, work: (redis: Redis) => Promise<T>) {
  const redis = new Redis(url, { retryStrategy: () => null, disconnectTimeout: 100 }).on('error', () => undefined);
  try {
    return await work(redis);
  } finally {
    redis.disconnect();
  }
}

export async function withRabbitmq<T>(url: string, work: (connection: Connection) => Promise<T>) {
  const connection = new Connection(url);
  try {
    await new Promise<void>((resolve, reject) => connection.on('connection', resolve).on('error', reject));
    return await work(connection);
  } finally {
    connection.unsafeDestroy();
  }
}

const PROBES = {
  postgres: (url: string) => queryPostgres(url, 'select 1'),
  rabbitmq: (url: string) => withRabbitmq(url, (connection) => connection.acquire()),
  redis: (url: string) => withRedis(url, (redis) => redis.dbsize()),
};

function urlOf(kind: Kind, host: string, { port, user, password }: Settings) {
  return {
    postgres: `postgres://${user}:${password}@${host}:${port}/postgres`,
    rabbitmq: `amqp://${user}:${password}@${host}:${port}`,
    redis: `redis://:${password}@${host}:${port}`,
  }[kind];
}

/** A private server with its default durability, ready for use. */
export async function startService(kind: Kind, { api = false } = {}): Promise<Service> {
  const problem = whyNoServers();
  if (problem) throw new Error(`Cannot start ${kind}. ${problem}`);
  const settings: Settings = {
    port: await freePort(),
    apiPort: api ? await freePort() : undefined,
    user: 'tidings',
    password: randomBytes(12).toString('hex'),
  };
  const runner = (usesDocker() ? dockerRunner : installedRunner)(kind, settings);
  const dispose = runner.remove;

  async function start() {
    const host = await runner.start();
    await eventually(() => runner.failure() !== undefined || PROBES[kind](urlOf(kind, host, settings)), 100_000);
    if (runner.failure() !== undefined) throw new Error(`${kind} ended while starting:\n${runner.failure()}`);
    return host;
  }

  const host = await start().catch((error) => dispose().then(() => Promise.reject(error)));
  return {
    url: urlOf(kind, host, settings),
    apiUrl: api ? `http://${settings.user}:${settings.password}@${host}:${settings.apiPort}` : undefined,
    stop: runner.stop,
    restart: async () => void (await runner.stop().then(start)),
    wipe: async () => void (await runner.erase().then(start)),
    dispose,
  };
}
