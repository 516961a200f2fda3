import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { startEventStoreDouble } from './eventstore-double';

export { startEventStoreDouble };
export type { EventStoreDouble } from './eventstore-double';

export interface FreshEventStore {
  url: string;
  real: boolean;
  dispose(): Promise<void>;
}

const PORT = 2113;
const IMAGE =
  process.arch === 'arm64'
    ? 'ghcr.io/eventstore/eventstore:21.10.5-alpha-arm64v8'
    : 'eventstore/eventstore:21.10.5-buster-slim';

let dockerAnswers: Promise<boolean> | undefined;

/** `TEST_EVENTSTORE=real` fails rather than falls back to the double, and `double` leaves Docker alone. */
async function wantsRealServer() {
  const choice = process.env.TEST_EVENTSTORE;
  if (choice === 'real' || choice === 'double') return choice === 'real';
  if (choice) throw new Error(`TEST_EVENTSTORE is "${choice}", but must be "real" or "double".`);
  return (dockerAnswers ??= promisify(execFile)('docker', ['version'], { timeout: 10_000 }).then(
    () => true,
    () => false,
  ));
}

/** An empty EventStoreDB: a real one where a Docker engine answers, and otherwise the double. */
export async function freshEventStore(): Promise<FreshEventStore> {
  if (!(await wantsRealServer())) {
    const { url, stop } = await startEventStoreDouble();
    return { url, real: false, dispose: stop };
  }
  const { GenericContainer, Wait } = await import('testcontainers');
  const container = await new GenericContainer(IMAGE)
    .withEnv('EVENTSTORE_INSECURE', 'true')
    .withEnv('EVENTSTORE_MEM_DB', 'true')
    .withExposedPorts(PORT)
    .withWaitStrategy(Wait.forHealthCheck())
    .withStartupTimeout(120_000)
    .start();
  return {
    url: `esdb://${container.getHost()}:${container.getMappedPort(PORT)}?tls=false`,
    real: true,
    dispose: async () => void (await container.stop()),
  };
}
