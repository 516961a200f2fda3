import { Priority } from '../domain/vocabulary';
import { Coordination } from '../platform/coordination/coordination';
import { createMemoryCoordination } from '../platform/coordination/memory';
import { perService, Service } from '../projections/service';

const localLimits = perService(({ clock }) => createMemoryCoordination({ clock }));

/** While the shared store is down, urgent messages go on under this process's own limits, and bulk ones wait. */
export function underLimits<Result>(
  service: Service,
  priority: Priority,
  ask: (limits: Coordination) => Promise<Result>,
): Promise<Result> {
  const shared = ask(service.coordination);
  return priority === 'BULK' ? shared : shared.catch(() => ask(localLimits(service)));
}
