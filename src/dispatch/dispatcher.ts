import { Lane } from '../domain/vocabulary';
import { pause, untilAborted } from '../platform/clock';
import { randomId } from '../platform/random';
import { catalog } from '../projections/catalog/projection';
import { HEALTH_REPORT_EVERY_MS, HealthReport, PROVIDER_HEALTH } from '../projections/provider-health';
import { recipients } from '../projections/recipients/projection';
import { Service } from '../projections/service';
import { suppressions } from '../projections/suppressions';
import { ConnectedProvider } from './connect';
import { runLane } from './lane/lane';
import { createOutlet, Outlet } from './outlet';

/** A database restored from before the log's end would otherwise let through what has since been refused. */
async function untilConsentIsCurrent(service: Service, signal: AbortSignal): Promise<void> {
  const aborted = untilAborted(signal);
  while (!signal.aborted) {
    try {
      await Promise.race([Promise.all([catalog, recipients, suppressions].map(service.caughtUp)), aborted]);
      return;
    } catch (err) {
      service.logger.warn({ err }, 'Dispatch waits for the read models');
      await pause(1000, signal);
    }
  }
}

export async function runDispatcher(
  service: Service,
  providers: readonly ConnectedProvider[],
  lanes: readonly Lane[],
  signal: AbortSignal,
): Promise<void> {
  const process = randomId(4);

  function announce({ entry: { name, channel }, health }: Outlet): void {
    const report: HealthReport = { process, name, channel, ...health() };
    if (report.lastError !== null) service.coordination.signal(PROVIDER_HEALTH, JSON.stringify(report));
  }

  const outlets = providers.map((connected) => {
    const outlet: Outlet = createOutlet(service, connected, () => {
      service.logger.warn({ provider: connected.entry.name, ...outlet.health() }, "A provider's health changed");
      announce(outlet);
    });
    return outlet;
  });
  const announcing = setInterval(() => outlets.forEach(announce), HEALTH_REPORT_EVERY_MS).unref();
  await untilConsentIsCurrent(service, signal);
  const outletsOf = ({ channel }: Lane): Outlet[] => outlets.filter(({ entry }) => entry.channel === channel);
  await Promise.all(lanes.map((lane) => runLane(service, lane, outletsOf(lane), signal)));
  clearInterval(announcing);
}
