import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startServices } from '../test/support/services';
import { freePort } from '../test/support/services-runner';
import { createDriver } from './driver';
import { POSTAL_ADDRESS, PUBLIC_URL, TEMPLATES } from './messages';
import { makeFolder, Scope, startProcess, withScope } from './scope';
import { startSimulator } from './simulator/client';
import { postgresBytes, sqliteBytes, versionsOf } from './stores';
import { nowMs, poll } from './timing';

export const KINDS = ['baseline', 'tidings', 'embedded'] as const;
export type Kind = typeof KINDS[number];

const CLI = process.env.BENCH_CLI?.trim().split(/\s+/) ?? [process.execPath, 'bin/tidings.js'];
const COMMAND_TIMEOUT_MS = 30 * 60_000;

interface ProviderOptions {
  fcmAndSmtp?: boolean;
  concurrency?: number;
}

/** All that a system needs before it starts: empty stores, providers and settings. */
export async function prepare(scope: Scope, kind: Kind, { fcmAndSmtp = false, concurrency }: ProviderOptions = {}) {
  const folder = makeFolder(scope);
  const services = kind === 'embedded' ? undefined : await startServices();
  if (services) scope(services.dispose);
  const simulator = startSimulator(scope);
  const webhookKeys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const webhookPublicKey = webhookKeys.publicKey.export({ type: 'spki', format: 'der' }).toString('base64');
  const providers = (await simulator.start(fcmAndSmtp)).map((entry) => ({
    ...entry,
    ...(concurrency && { concurrency }),
    ...(entry.type === 'sendgrid' && { webhookPublicKey }),
  }));
  const env = {
    ...services?.env,
    // graphql-js and Express are slower without it.
    ...(kind === 'baseline' && { NODE_ENV: 'production' }),
    PORT: String(await freePort()),
    TIDINGS_DATA_DIR: join(folder, 'data'),
    TIDINGS_PROVIDERS: join(folder, 'providers.json'),
    TIDINGS_SECRET: randomBytes(24).toString('hex'),
    TIDINGS_ADMIN_KEY: randomBytes(24).toString('hex'),
    TIDINGS_PUBLIC_URL: PUBLIC_URL,
    TIDINGS_POSTAL_ADDRESS: POSTAL_ADDRESS,
  };
  writeFileSync(env.TIDINGS_PROVIDERS, JSON.stringify(providers));

  const storedBytes = async () => (services ? postgresBytes(services.postgres.url) : sqliteBytes(env.TIDINGS_DATA_DIR));
  const stores = services ? await versionsOf(services.env) : 'SQLite';
  return { kind, folder, env, simulator, stores, storedBytes, webhookKey: webhookKeys.privateKey };
}

export async function serve(scope: Scope, site: Awaited<ReturnType<typeof prepare>>) {
  const { kind, env } = site;
  const url = `http://127.0.0.1:${env.PORT}`;
  const command = kind === 'baseline' ? [process.execPath, join(__dirname, 'baseline/server.js')] : [...CLI, 'serve'];
  const driver = createDriver(url, env.TIDINGS_ADMIN_KEY);
  scope(driver.close);
  const isReady = async () => (await driver.request('/readyz').catch(() => undefined))?.status === 200;

  async function start() {
    const started = startProcess(scope, kind, command, { env });
    await poll(`${kind} to start`, isReady, { timeoutMs: 60_000 });
    return started;
  }

  const startedMs = nowMs();
  let server = await start();

  return {
    ...site,
    ...driver,
    url,
    startUpMs: nowMs() - startedMs,
    get serverPid() {
      return server.child.pid!;
    },
    simulatorPid: site.simulator.pid,
    /** How many are stored so far. */
    recipients: 0,
    /** Waits for the read models, so that no workload pays for the one before. */
    async settle() {
      if (kind === 'baseline') return;
      await poll('the read models to catch up', async () => {
        const { projections } = JSON.parse((await driver.request('/readyz')).text);
        return Object.values<any>(projections).every((one) => one.status === 'current' && one.lagSeconds === 0);
      });
    },
    async whileStopped<T>(work: () => Promise<T>) {
      await server.stop();
      const result = await work();
      server = await start();
      return result;
    },
    runCommand: (...args: string[]) =>
      withScope((inner) => {
        const { child, succeeded } = startProcess(inner, `tidings ${args[0]}`, [...CLI, ...args], {
          env,
          mayEnd: true,
        });
        const timer = setTimeout(() => child.kill('SIGKILL'), COMMAND_TIMEOUT_MS);
        inner(() => clearTimeout(timer));
        return succeeded();
      }),
  };
}

export type System = Awaited<ReturnType<typeof serve>>;

/** Runs `work` on a new system that has the templates, and then removes it all. */
export function withSystem<T>(kind: Kind, options: ProviderOptions, work: (system: System) => Promise<T>) {
  return withScope(async (scope) => {
    const system = await serve(scope, await prepare(scope, kind, options));
    console.log(`\n${kind} (${system.stores})`);
    for (const input of TEMPLATES) {
      await system.ask('mutation($input: TemplateInput!) { createTemplate(input: $input) { id } }', { input });
    }
    return work(system);
  });
}
