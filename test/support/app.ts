import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AppOptions, startApp } from '../../src/cli/app';
import { parseSettings } from '../../src/cli/settings';
import { createLogger } from '../../src/platform/logger';
import { clientOf } from './client';
import { testClock } from './clock';
import { freshEventStore } from './eventstore';
import { isolatedServices, servicesWanted } from './services';

export type Size = 'embedded' | 'services' | 'full';

/** Those that can run here. `full` is on a real EventStoreDB where Docker answers, and on the double elsewhere. */
export const SIZES: Size[] = servicesWanted() ? ['embedded', 'services', 'full'] : ['embedded'];

export const ADMIN_KEY = 'admin-key-of-the-tests';

export interface TidingsOptions extends Pick<AppOptions, 'duties' | 'hold'> {
  size?: Size;
  /** Entries of the providers file. Default: the sandbox. */
  providers?: object[];
  env?: Record<string, string>;
  clock?: ReturnType<typeof testClock>;
}

/** Empty stores of one size, and the settings that name them. */
export async function freshStores({ size = 'embedded', providers, env }: TidingsOptions = {}) {
  const dataDir = mkdtempSync(join(tmpdir(), 'tidings-test-'));
  const services = size === 'embedded' ? undefined : await isolatedServices();
  const eventStore = size === 'full' ? await freshEventStore() : undefined;
  const providersFile = join(dataDir, 'providers.json');
  if (providers) writeFileSync(providersFile, JSON.stringify(providers));
  return {
    dataDir,
    env: {
      PORT: '0',
      TIDINGS_DATA_DIR: dataDir,
      TIDINGS_ADMIN_KEY: ADMIN_KEY,
      TIDINGS_SECRET: 'secret-of-the-tests',
      ...services?.env,
      ...(eventStore && { EVENTSTORE_URL: eventStore.url }),
      ...(providers && {
        TIDINGS_PROVIDERS: providersFile,
        TIDINGS_PUBLIC_URL: 'https://tidings.example.com',
        TIDINGS_POSTAL_ADDRESS: '1 Example Street, Springfield',
      }),
      ...env,
    } as Record<string, string>,
    async dispose() {
      await Promise.all([services?.dispose(), eventStore?.dispose()]);
      rmSync(dataDir, { recursive: true, force: true });
    },
  };
}

/** A server in this process, on stores of its own and a clock that the test can move. Call `stop` at the end. */
export async function startTidings(options: TidingsOptions = {}) {
  const { clock = testClock() } = options;
  const stores = await freshStores(options);
  const logs: string[] = [];
  const logger = createLogger('debug', {
    write(line: string) {
      logs.push(line);
      if (process.env.TIDINGS_TEST_LOG) process.stderr.write(line);
    },
  });
  const start = (more: TidingsOptions) =>
    startApp(parseSettings({ ...stores.env, ...more.env }), { duties: more.duties, hold: more.hold, clock, logger });
  let app = await start(options).catch((error) => stores.dispose().then(() => Promise.reject(error)));
  const others: typeof app[] = [];

  return {
    ...clientOf(() => app.url, ADMIN_KEY),
    get url() {
      return app.url;
    },
    get service() {
      return app.service;
    },
    adminKey: ADMIN_KEY,
    clock,
    /** Every line that has been logged. */
    logs,
    env: stores.env,
    dataDir: stores.dataDir,
    /** Stops the server, runs `meanwhile`, and starts it again on the same stores. */
    async restart(more: TidingsOptions = {}, meanwhile?: () => Promise<unknown>) {
      await app.stop();
      await meanwhile?.();
      app = await start(more);
    },
    /** Another server on the same stores, as a second process would be. Not for the embedded size. */
    async another(more: TidingsOptions = {}) {
      const other = await start(more);
      others.push(other);
      return { ...other, ...clientOf(() => other.url, ADMIN_KEY) };
    },
    async stop() {
      await Promise.all([app, ...others].map((running) => running.stop()));
      await stores.dispose();
    },
  };
}

export type Tidings = Awaited<ReturnType<typeof startTidings>>;
