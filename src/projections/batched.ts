import DataLoader from 'dataloader';
import { perService, Service } from './service';

export type Load<Value> = (service: Service, key: string) => Promise<Value | undefined>;

/** Lookups made in one turn of the event loop share a query, whichever request made them. Nothing is cached. */
export function batched<Value>(
  find: (service: Service, keys: readonly string[]) => Promise<Map<string, Value>>,
): Load<Value> {
  const loaderOf = perService((service) => {
    async function load(keys: readonly string[]): Promise<(Value | undefined)[]> {
      const found = await find(service, keys);
      return keys.map((key) => found.get(key));
    }
    return new DataLoader(load, { cache: false, batchScheduleFn: (run) => setImmediate(run) });
  });
  return (service, key) => loaderOf(service).load(key);
}
