import { Service } from '../../projections/service';
import { DEPENDENCIES, Dependency, FOLLOWERS, pingDependencies, probe, Progress, readProgress } from './probes';

/** As long as a change waits for its read model before it is refused. */
const STALLED_AFTER_SECONDS = 30;

/** Without the broker or coordination a send is still accepted durably, and goes out once they are back. */
const NEEDED_BY_REQUESTS: readonly Dependency[] = ['database', 'log'];

export interface Readiness {
  status: 'ready' | 'degraded' | 'unavailable';
  dependencies: Record<string, 'up' | 'down'>;
  projections: Record<string, { status: 'current' | 'stalled' | 'rebuilding' | 'unknown'; lagSeconds: number | null }>;
}

function describe({ rebuilding, lagSeconds }: Partial<Progress> = {}): Readiness['projections'][string] {
  if (rebuilding) return { status: 'rebuilding', lagSeconds: lagSeconds ?? null };
  if (lagSeconds === undefined) return { status: 'unknown', lagSeconds: null };
  return { status: lagSeconds > STALLED_AFTER_SECONDS ? 'stalled' : 'current', lagSeconds };
}

export async function readReadiness(service: Service): Promise<Readiness> {
  const [up, progress, catalog] = await Promise.all([
    pingDependencies(service),
    readProgress(service),
    probe(() => service.catalog()),
  ]);
  const projections = FOLLOWERS.map(({ name }, index) => [name, describe(progress?.[index])] as const);
  const statuses = projections.map(([, { status }]) => status);

  // The catalog is refused for as long as a read model that requests are answered from is being rebuilt.
  const unavailable = NEEDED_BY_REQUESTS.some((name) => !up[name]) || catalog === undefined;
  const degraded = DEPENDENCIES.some((name) => !up[name]) || statuses.some((status) => status !== 'current');
  return {
    status: unavailable ? 'unavailable' : degraded ? 'degraded' : 'ready',
    dependencies: Object.fromEntries(DEPENDENCIES.map((name) => [name, up[name] ? 'up' : 'down'])),
    projections: Object.fromEntries(projections),
  };
}
