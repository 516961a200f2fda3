import { once } from 'node:events';
import { connect as connectPlainly } from 'node:net';
import { connect as connectSecurely } from 'node:tls';
import { sql as raw } from 'kysely';
import Redis from 'ioredis';
import { withDeadline } from '../../platform/deadline';
import { Sql } from '../../platform/sql/database';
import { Stores } from '../settings';
import { Connections } from '../stores';
import { fault, Finding, note, ok } from './finding';

const ANSWER_MS = 8000;
const AMQP_HEADER = 'AMQP\x00\x00\x09\x01';

interface Server {
  setting: string;
  product: string;
  oldest: string;
  /** Rejects when the server cannot be used. */
  version(): Promise<string | undefined>;
}

async function postgresVersion(sql: Sql): Promise<string> {
  return (await raw<{ server_version: string }>`show server_version`.execute(sql)).rows[0].server_version.split(' ')[0];
}

/** The client drops the server's greeting, which is the one place where AMQP gives the version. */
async function rabbitmqVersion(url: string): Promise<string | undefined> {
  const { protocol, hostname, port } = new URL(url);
  const host = hostname.replace(/^\[|\]$/g, '');
  const socket =
    protocol === 'amqps:' ? connectSecurely(Number(port || 5671), host) : connectPlainly(Number(port || 5672), host);
  try {
    socket.setEncoding('latin1').write(AMQP_HEADER);
    const [greeting] = await once(socket, 'data');
    return /versionS.{4}(\d[\d.]*)/s.exec(greeting)?.[1];
  } finally {
    socket.destroy();
  }
}

async function redisVersion(url: string): Promise<string | undefined> {
  const client = new Redis(url, { retryStrategy: () => null });
  try {
    await once(client, 'ready');
    return /^redis_version:(\S+)/m.exec(await client.info('server'))?.[1];
  } finally {
    client.on('error', () => undefined).disconnect();
  }
}

async function eventStoreVersion(url: string): Promise<string | undefined> {
  const { EventStoreDBClient } = await import('@eventstore/db-client');
  const { serverVersion } = await EventStoreDBClient.connectionString(url)['capabilities'];
  return /^\d[\d.]*/.exec(serverVersion)?.[0];
}

async function checkServer({ setting, product, oldest, version }: Server): Promise<Finding> {
  try {
    const found = await withDeadline(version(), ANSWER_MS, () => new Error('No answer'));
    if (found === undefined) return note(setting, `${product} gives no version. It must be ${oldest} or later.`);
    const tooOld = found.localeCompare(oldest, 'en', { numeric: true }) < 0;
    if (tooOld) return fault(setting, `${product} ${found} is too old. Upgrade it to ${oldest} or later.`);
    return ok(setting, `${product} ${found}`);
  } catch (error) {
    const cause = (error as Error).message.replace(/\.$/, '');
    return fault(setting, `${cause}. Start ${product}, or correct the host, port, user and password in this setting.`);
  }
}

export function checkServices(stores: Stores, { database, broker, log }: Connections): Promise<Finding[]> {
  if (stores.size === 'embedded') return Promise.resolve([]);
  const { replicaUrl, amqpUrl, redisUrl, eventStoreUrl } = stores;
  const postgres = { product: 'PostgreSQL', oldest: '14' };
  const servers: Server[] = [
    { setting: 'DATABASE_URL', ...postgres, version: () => postgresVersion(database.urgent) },
    {
      setting: 'AMQP_URL',
      product: 'RabbitMQ',
      oldest: '3.8',
      version: () => rabbitmqVersion(amqpUrl).then((version) => broker.ping().then(() => version)),
    },
    { setting: 'REDIS_URL', product: 'Redis', oldest: '6', version: () => redisVersion(redisUrl) },
  ];
  if (replicaUrl)
    servers.push({ setting: 'DATABASE_REPLICA_URL', ...postgres, version: () => postgresVersion(database.replica) });
  if (eventStoreUrl) {
    const version = (): Promise<string | undefined> => log.ping().then(() => eventStoreVersion(eventStoreUrl));
    servers.push({ setting: 'EVENTSTORE_URL', product: 'EventStoreDB', oldest: '21.10', version });
  }
  return Promise.all(servers.map(checkServer));
}
