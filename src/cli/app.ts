import { setMaxListeners } from 'node:events';
import { setLanesPaused } from '../commands/administration';
import { connectProviders } from '../dispatch/connect';
import { runDispatcher } from '../dispatch/dispatcher';
import { runIterator } from '../dispatch/iterator';
import { runRetention } from '../dispatch/retention';
import { runScheduler } from '../dispatch/scheduler';
import { LANES } from '../domain/vocabulary';
import { startServer } from '../http/server';
import { Clock, systemClock } from '../platform/clock';
import { createLogger, Logger } from '../platform/logger';
import { PROJECTIONS } from '../projections/all';
import { wakeWaiting } from '../projections/deliveries/waking';
import { healthReports } from '../projections/provider-health';
import { runRelay } from '../projections/relay';
import { runProjection } from '../projections/runner';
import { createService, Service, Setup } from '../projections/service';
import { Duties, EVERYTHING } from './duties';
import { Settings } from './settings';
import { openPlatform } from './stores';
import { VERSION } from './version';

export interface AppOptions {
  duties?: Duties;
  /** Pauses every lane before anything can be sent. */
  hold?: boolean;
  clock?: Clock;
  logger?: Logger;
}

export interface App {
  url: string;
  service: Service;
  /** Takes no more work, waits for calls in flight to be recorded, and closes the stores. */
  stop(): Promise<void>;
}

function setupOf({ providers, publicUrl, postalAddress, fallbackTimeZone, retentionDays, port }: Settings): Setup {
  return { providers, publicUrl, postalAddress, fallbackTimeZone, retentionDays, localUrl: `http://127.0.0.1:${port}` };
}

/** Things that run until they are told to stop. */
function taskGroup(logger: Logger): { signal: AbortSignal; add(task: Promise<void>): void; stop(): Promise<void> } {
  const controller = new AbortController();
  const tasks: Promise<void>[] = [];
  setMaxListeners(0, controller.signal);
  return {
    signal: controller.signal,
    add: (task) => void tasks.push(task.catch((err) => logger.error({ err }, 'A background task ended'))),
    async stop() {
      controller.abort();
      await Promise.all(tasks);
    },
  };
}

/** The one place where everything is wired together. */
export async function startApp(settings: Settings, options: AppOptions = {}): Promise<App> {
  const { duties = EVERYTHING, hold, clock = systemClock, logger = createLogger(settings.logLevel) } = options;
  const platform = await openPlatform(settings, clock, logger);
  const service = createService(platform, setupOf(settings));
  const [projecting, working] = [taskGroup(logger), taskGroup(logger)];
  const closers: (() => Promise<unknown>)[] = [platform.close, projecting.stop];

  /** In reverse: requests and outcomes that are under way still need the projections. */
  async function stop(): Promise<void> {
    for (const close of closers.splice(0).reverse()) await close();
  }

  try {
    healthReports(service);
    for (const projection of PROJECTIONS) {
      if (projection.bulk ? duties.bulkProjections : duties.urgentProjections)
        projecting.add(runProjection(service, projection, projecting.signal));
    }
    if (duties.urgentProjections) projecting.add(runRelay(service, projecting.signal));
    if (hold) await setLanesPaused(service, LANES, true, 'Started with --hold', { actor: 'system:serve' });

    const needed = settings.providers.filter(
      ({ channel }) => duties.api || duties.lanes.some((lane) => lane.channel === channel),
    );
    const providers = await connectProviders(service, needed);
    closers.push(() => Promise.all(providers.map(({ provider }) => provider.close())));

    const { host, port, adminKey, requestsPerSecond, corsOrigins, retentionDays } = settings;
    const api = duties.api ? { adminKey, requestsPerSecond, corsOrigins, providers } : undefined;
    const server = duties.listens ? await startServer(service, { host, port, version: VERSION, api }) : undefined;
    if (server) service.setup.localUrl = server.url;
    closers.push(() => Promise.all([server?.close(), working.stop()]));

    if (settings.stores.size === 'embedded') await wakeWaiting(service);
    if (duties.lanes.length > 0) working.add(runDispatcher(service, providers, duties.lanes, working.signal));
    if (duties.iterator) working.add(runIterator(service, working.signal));
    if (duties.scheduler) working.add(runScheduler(service, working.signal));
    if (duties.scheduler && retentionDays !== undefined)
      working.add(runRetention(service, retentionDays, working.signal));
    return { url: service.setup.localUrl, service, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
