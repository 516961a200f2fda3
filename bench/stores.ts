import { once } from 'node:events';
import { statSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { queryPostgres, withRedis } from '../test/support/services-servers';

const AMQP_GREETING = 'AMQP\x00\x00\x09\x01';

/** The server names its version in its first frame, which the client library does not pass on. */
async function rabbitmqVersion(url: string) {
  const { hostname, port } = new URL(url);
  const socket = connect(Number(port), hostname);
  socket.write(AMQP_GREETING);
  const [frame] = await once(socket, 'data');
  socket.destroy();
  return /versionS.{4}([\d.]+)/s.exec(frame.toString('latin1'))?.[1];
}

export async function versionsOf({ DATABASE_URL, AMQP_URL, REDIS_URL }: Record<string, string>) {
  const [{ server_version }] = await queryPostgres(DATABASE_URL, 'show server_version');
  const redis = /redis_version:(\S+)/.exec(await withRedis(REDIS_URL, (client) => client.info('server')))?.[1];
  return `PostgreSQL ${server_version.split(' ')[0]}, RabbitMQ ${await rabbitmqVersion(AMQP_URL)}, Redis ${redis}`;
}

/** Without the write-ahead log. */
export async function postgresBytes(url: string) {
  const [{ bytes }] = await queryPostgres(url, 'select pg_database_size(current_database()) as bytes');
  return Number(bytes);
}

/** The server locks its database, so this is the file's size, which grows only at checkpoints: rough in a small run. */
export const sqliteBytes = (dataDir: string) => statSync(join(dataDir, 'tidings.db')).size;
