import { Refusal } from '../domain/refusal';
import { Channel, Platform as DevicePlatform } from '../domain/vocabulary';
import { Platform } from '../platform/platform';
import { Catalog, createCatalogReader } from './catalog/snapshot';
import { CheckpointWatch, watchCheckpoints } from './checkpoints';

export interface ProviderSummary {
  name: string;
  type: string;
  channel: Channel;
  platform?: DevicePlatform;
}

/** The settings that decisions depend on. */
export interface Setup {
  providers: readonly ProviderSummary[];
  publicUrl?: string;
  /** Where sandbox mail points when there is no public URL. */
  localUrl: string;
  postalAddress?: string;
  fallbackTimeZone?: string;
  retentionDays?: number;
}

/** What commands, queries and dispatchers work with. */
export interface Service extends Platform, CheckpointWatch {
  setup: Setup;
  /** As of now: it reflects every change that has been acknowledged. */
  catalog(bulk?: boolean): Promise<Catalog>;
}

export function createService(platform: Platform, setup: Setup): Service {
  return { ...platform, ...watchCheckpoints(platform), setup, catalog: createCatalogReader(platform) };
}

/**
 * Call it between reading a read model and acting on what was read. It rejects if a rebuild may have emptied the tables
 * at any time after `before` was read, and otherwise gives the current catalog.
 */
export async function confirmReads(service: Service, before: Catalog, bulk: boolean): Promise<Catalog> {
  const catalog = await service.catalog(bulk);
  if (catalog.rebuilding || before.rebuilding || catalog.generation !== before.generation) {
    throw new Refusal('UNAVAILABLE', 'The read models are being rebuilt. Try again shortly.');
  }
  return catalog;
}

export function isSandboxed({ providers }: Setup, channel?: Channel): boolean {
  return providers.every(
    (provider) => provider.type === 'sandbox' || (channel !== undefined && provider.channel !== channel),
  );
}

/** Something that each service needs one of, made on first use. */
export function perService<Value>(create: (service: Service) => Value): (service: Service) => Value {
  const values = new WeakMap<Service, Value>();
  return (service) => {
    if (!values.has(service)) values.set(service, create(service));
    return values.get(service) as Value;
  };
}
