/**
 * Real PostgreSQL, RabbitMQ and Redis for tests and scripts, from Docker where an engine answers and otherwise from the
 * installed programs.
 *
 * - `TIDINGS_TEST_SIZES=embedded` skips the suites that need them.
 * - `TIDINGS_TEST_SERVERS=installed` leaves Docker alone.
 * - `TIDINGS_TEST_DATABASE_URL`, `TIDINGS_TEST_REDIS_URL`, and `TIDINGS_TEST_AMQP_URL` with `TIDINGS_TEST_AMQP_API_URL`
 *   (the management API) name running servers to share. Tests empty Redis databases 1 and up.
 */
import { randomBytes } from 'node:crypto';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { Kind } from './services-runner';
import { queryPostgres, Service, startService, withRedis } from './services-servers';
import { eventually } from './wait';

export type { Service };

export const SHARED_URL_VARIABLES = {
  postgres: 'TIDINGS_TEST_DATABASE_URL',
  rabbitmq: 'TIDINGS_TEST_AMQP_URL',
  redis: 'TIDINGS_TEST_REDIS_URL',
};

/** Whether suites that need servers should run. The global setup turns this off where none can be started. */
export const servicesWanted = () => (process.env.TIDINGS_TEST_SIZES || 'services').includes('services');

export const startPostgres = () => startService('postgres');
export const startRabbitmq = () => startService('rabbitmq');
export const startRedis = () => startService('redis');

/** Starts all, or leaves none behind. */
async function together<T extends { dispose(): Promise<void> }>(starting: Promise<T>[]) {
  const dispose = async () => void (await Promise.all(starting.map((one) => one.then((it) => it.dispose(), String))));
  const all = await Promise.all(starting).catch((error) => dispose().then(() => Promise.reject(error)));
  return { all, dispose };
}

/** Servers of one's own, to stop, wipe or measure. */
export async function startServices() {
  const { all, dispose } = await together([startPostgres(), startRabbitmq(), startRedis()]);
  const [postgres, rabbitmq, redis] = all;
  const env = { DATABASE_URL: postgres.url, AMQP_URL: rabbitmq.url, REDIS_URL: redis.url };
  return { postgres, rabbitmq, redis, env, dispose };
}

function http(method: string, url: string, body?: object) {
  return new Promise<string>((resolve, reject) => {
    request(url, { method, headers: { 'content-type': 'application/json' } }, (response) => {
      const ok = response.statusCode! < 300;
      text(response).then(
        (answer) => (ok ? resolve(answer) : reject(new Error(`${response.statusCode} ${answer}`))),
        reject,
      );
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

async function shared(kind: Kind): Promise<Pick<Service, 'url' | 'apiUrl'>> {
  const url = process.env[SHARED_URL_VARIABLES[kind]];
  if (url) return { url, apiUrl: process.env.TIDINGS_TEST_AMQP_API_URL };
  const lender = process.env.TIDINGS_TEST_LENDER;
  if (!lender) throw new Error(`No shared ${kind}: set ${SHARED_URL_VARIABLES[kind]}, or use startServices().`);
  return JSON.parse(await http('GET', `${lender}/${kind}`));
}

const uniqueName = () => `tidings_test_${randomBytes(6).toString('hex')}`;
const withPath = (url: string, path: string | number) => Object.assign(new URL(url), { pathname: `/${path}` }).href;

/** An empty database on the shared server. */
export async function isolatedPostgres() {
  const { url } = await shared('postgres');
  const name = uniqueName();
  await queryPostgres(url, `create database ${name}`);
  const dispose = async () => void (await queryPostgres(url, `drop database if exists ${name} with (force)`));
  return { url: withPath(url, name), dispose };
}

/** An empty virtual host on the shared server. RabbitMQ gives its maker every permission on it. */
export async function isolatedRabbitmq() {
  const { url, apiUrl } = await shared('rabbitmq');
  if (!apiUrl) throw new Error('TIDINGS_TEST_AMQP_URL needs TIDINGS_TEST_AMQP_API_URL.');
  const name = uniqueName();
  const vhost = withPath(apiUrl, `api/vhosts/${name}`);
  await eventually(() => http('PUT', vhost, {}), 30_000);
  return { url: withPath(url, name), dispose: async () => void (await http('DELETE', vhost)) };
}

/** An empty numbered database on the shared server. Database 0 records which are taken. */
export async function isolatedRedis() {
  const { url } = await shared('redis');
  const lease = (db: number) => `tidings-test:lease:${db}`;
  const db = await withRedis(withPath(url, 0), async (redis) => {
    let free = 1;
    while (!(await redis.set(lease(free), '', 'EX', 3600, 'NX'))) free++;
    await redis.select(free);
    await redis.flushdb();
    return free;
  });
  const dispose = async () => void (await withRedis(withPath(url, 0), (redis) => redis.del(lease(db))));
  return { url: withPath(url, db), dispose };
}

/** A test's own corner of the shared servers. */
export async function isolatedServices() {
  const { all, dispose } = await together([isolatedPostgres(), isolatedRabbitmq(), isolatedRedis()]);
  const env = { DATABASE_URL: all[0].url, AMQP_URL: all[1].url, REDIS_URL: all[2].url };
  return { ...env, env, dispose };
}
