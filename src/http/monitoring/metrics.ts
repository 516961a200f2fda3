import { performance } from 'node:perf_hooks';
import { AggregatorRegistry } from 'prom-client';
import { UNREADABLE_QUEUE } from '../../platform/broker/broker';
import { readCounters, readLanes } from '../../projections/deliveries/totals';
import { BREAKER_STATES, listProviders, ProviderView } from '../../projections/provider-health';
import { stillRebuilding } from '../../projections/rebuild';
import { Service } from '../../projections/service';
import { deliveryFamilies } from './delivery-metrics';
import { counter, Family, gauge, sample, Sample } from './family';
import { DEPENDENCIES, pingDependencies, probe, Progress, readProgress } from './probes';

/** prom-client's defaults would keep a timer and a garbage-collection observer running between scrapes. */
function processFamilies(version: string): Family[] {
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed } = process.memoryUsage();
  return [
    gauge('tidings_build_info', 'The version of this process.', [sample({ version }, 1)]),
    counter('process_cpu_seconds_total', 'User and system CPU time.', (user + system) / 1e6),
    gauge('process_resident_memory_bytes', 'Resident memory.', rss),
    gauge('process_start_time_seconds', 'When the process started, since the epoch.', performance.timeOrigin / 1000),
    gauge('nodejs_heap_size_used_bytes', 'Heap in use.', heapUsed),
    counter(
      'nodejs_eventloop_active_seconds_total',
      'Time that the event loop was busy.',
      performance.eventLoopUtilization().active / 1000,
    ),
  ];
}

function progressFamilies(progress: readonly Progress[]): Family[] {
  return [
    gauge(
      'tidings_projection_lag_seconds',
      'The age of the first event that a read model or the relay has yet to take.',
      progress.flatMap(({ name, lagSeconds }) =>
        lagSeconds === undefined ? [] : [sample({ projection: name }, lagSeconds)],
      ),
    ),
    gauge(
      'tidings_projection_rebuilding',
      '1 until a rebuild has filled the read model.',
      progress.map(({ name, rebuilding }) => sample({ projection: name }, rebuilding)),
    ),
  ];
}

function providerFamilies(providers: readonly ProviderView[]): Family[] {
  const byProvider = (valueOf: (provider: ProviderView) => number | boolean): Sample[] =>
    providers.map((provider) => sample({ provider: provider.name, channel: provider.channel }, valueOf(provider)));
  return [
    gauge(
      'tidings_provider_breaker',
      'The worst state in any process: 0 closed, 1 half open, 2 open.',
      byProvider(({ breaker }) => BREAKER_STATES.indexOf(breaker)),
    ),
    gauge(
      'tidings_provider_error_ratio',
      'The share of recent calls that failed.',
      byProvider(({ errorRate }) => errorRate),
    ),
    gauge(
      'tidings_provider_enabled',
      '0 while an operator has disabled the provider.',
      byProvider(({ enabled }) => enabled),
    ),
  ];
}

/** A rebuild counts from zero again, which would look like a flood of new sends and dead letters. */
async function readDeliveries(service: Service): Promise<Family[]> {
  if ((await stillRebuilding(service.database.urgent)).length > 0) return [];
  return deliveryFamilies(...(await Promise.all([readCounters(service), readLanes(service)])));
}

/** What cannot be read is left out, never given as zero. */
export async function scrape(service: Service, version: string): Promise<{ contentType: string; text: string }> {
  const [up, progress, deliveries, providers, unreadable] = await Promise.all([
    pingDependencies(service),
    readProgress(service),
    probe(() => readDeliveries(service)),
    probe(() => listProviders(service)),
    probe(() => service.broker.depth(UNREADABLE_QUEUE)),
  ]);
  const registry = AggregatorRegistry.aggregate([
    [
      gauge(
        'tidings_dependency_up',
        '1 when this process can reach the store.',
        DEPENDENCIES.map((dependency) => sample({ dependency }, up[dependency])),
      ),
      ...(deliveries ?? []),
      ...progressFamilies(progress ?? []),
      ...providerFamilies(providers ?? []),
      gauge('tidings_unreadable_messages', 'Queue messages that were set aside as unreadable.', unreadable ?? []),
      ...processFamilies(version),
    ],
  ]);
  return { contentType: registry.contentType, text: await registry.metrics() };
}
