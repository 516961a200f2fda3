import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { AddressInfo } from 'node:net';
import { servicesWanted, SHARED_URL_VARIABLES } from './services';
import { Kind } from './services-runner';
import { Service, startService, whyNoServers } from './services-servers';

/** Vitest's global setup. It starts each shared server only when a test file first asks for it. */
export default async function setup() {
  if (!servicesWanted()) return undefined;
  const problem = whyNoServers();
  if (problem) {
    const suites = 'the suites that need PostgreSQL, RabbitMQ and Redis';
    if (process.env.CI === 'true') throw new Error(`Cannot run ${suites}. ${problem}`);
    console.warn(`Skipping ${suites}. ${problem}`);
    process.env.TIDINGS_TEST_SIZES = 'embedded';
    return undefined;
  }

  const started = new Map<Kind, Promise<Service>>();
  const secret = randomUUID();
  const lender = createServer((request, response) => {
    const kind = (Object.keys(SHARED_URL_VARIABLES) as Kind[]).find((name) => request.url === `/${secret}/${name}`);
    if (!kind) return void response.writeHead(404).end();
    const service = started.get(kind) ?? startService(kind, { api: kind === 'rabbitmq' });
    started.set(kind, service);
    service.then(
      ({ url, apiUrl }) => response.end(JSON.stringify({ url, apiUrl })),
      (error) => response.writeHead(500).end(String(error)),
    );
  });
  await once(lender.listen(0, '127.0.0.1'), 'listening');
  process.env.TIDINGS_TEST_LENDER = `http://127.0.0.1:${(lender.address() as AddressInfo).port}/${secret}`;

  return async () => {
    lender.close();
    await Promise.allSettled([...started.values()].map(async (service) => (await service).dispose()));
  };
}
