import { performance } from 'node:perf_hooks';
import { providerHold } from '../domain/operations';
import { Channel, Instant } from '../domain/vocabulary';
import { perService, Service } from './service';

/** Least healthy last. */
export const BREAKER_STATES = ['CLOSED', 'HALF_OPEN', 'OPEN'] as const;

export interface Health {
  breaker: typeof BREAKER_STATES[number];
  errorRate: number;
  lastError: string | null;
  lastErrorAt: Instant | null;
}

export interface HealthReport extends Health {
  process: string;
  name: string;
  channel: Channel;
}

/** Breakers live in the dispatching processes, which announce them on each change and at this pace once anything failed. */
export const PROVIDER_HEALTH = 'provider-health';
export const HEALTH_REPORT_EVERY_MS = 5000;

/** Call it at start-up, so that no report is missed. */
export const healthReports = perService(({ coordination }) => {
  const reports = new Map<string, HealthReport & { heardAtMs: number }>();
  coordination.listen(PROVIDER_HEALTH, (payload) => {
    const report: HealthReport = JSON.parse(payload);
    reports.set(`${report.process} ${report.channel} ${report.name}`, { ...report, heardAtMs: performance.now() });
  });
  return (): HealthReport[] => {
    for (const [key, { heardAtMs }] of reports)
      if (performance.now() - heardAtMs > 3 * HEALTH_REPORT_EVERY_MS) reports.delete(key);
    return [...reports.values()];
  };
});

export interface ProviderView extends Health {
  name: string;
  type: string;
  channel: Channel;
  enabled: boolean;
}

export async function listProviders(service: Service): Promise<ProviderView[]> {
  const { holds } = await service.catalog();
  const reports = healthReports(service)();
  return service.setup.providers.map(({ name, type, channel }) => {
    const own = reports.filter((report) => report.name === name && report.channel === channel);
    const [latest] = own.sort((a, b) => (b.lastErrorAt ?? 0) - (a.lastErrorAt ?? 0));
    return {
      ...{ name, type, channel, enabled: !holds.has(providerHold(name)) },
      breaker: BREAKER_STATES[Math.max(0, ...own.map(({ breaker }) => BREAKER_STATES.indexOf(breaker)))],
      errorRate: Math.max(0, ...own.map(({ errorRate }) => errorRate)),
      lastError: latest?.lastError ?? null,
      lastErrorAt: latest?.lastErrorAt ?? null,
    };
  });
}
