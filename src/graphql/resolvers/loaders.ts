import DataLoader from 'dataloader';
import { NO_CHOICES } from '../../domain/consent';
import { isPresent } from '../../platform/collections';
import { DeviceView, findDevices, findRecipients, RecipientView } from '../../projections/recipients/queries';
import { perService, Service } from '../../projections/service';
import { findSuppressions, Suppression } from '../../projections/suppressions';

type Load<Value> = (service: Service, key: string) => Promise<Value | undefined>;

/** The rows of one page share a query. Nothing is cached, so every request can share the loader, and reads are fresh. */
function batched<Value>(find: (service: Service, keys: readonly string[]) => Promise<Map<string, Value>>): Load<Value> {
  const loaderOf = perService((service) => {
    async function load(keys: readonly string[]): Promise<(Value | undefined)[]> {
      const found = await find(service, keys);
      return keys.map((key) => found.get(key));
    }
    return new DataLoader(load, { cache: false });
  });
  return (service, key) => loaderOf(service).load(key);
}

const recipientRow = batched(findRecipients);
const deviceRows = batched(findDevices);
export const suppressionOf = batched(findSuppressions);

/** Someone who has only been sent something at an address has no row until they choose something. */
export async function recipientOf(service: Service, id: string): Promise<RecipientView> {
  const stored = await recipientRow(service, id);
  return (
    stored ?? { id, listed: false, attributes: {}, consent: NO_CHOICES, addressHashes: { EMAIL: null, SMS: null } }
  );
}

export async function devicesOf(service: Service, recipientId: string): Promise<DeviceView[]> {
  return (await deviceRows(service, recipientId)) ?? [];
}

/** Of the recipient's present addresses and devices. */
export async function suppressionsOf(service: Service, { id, addressHashes }: RecipientView): Promise<Suppression[]> {
  const devices = await devicesOf(service, id);
  const hashes = [addressHashes.EMAIL, addressHashes.SMS, ...devices.map(({ hash }) => hash)].filter(isPresent);
  return (await Promise.all(hashes.map((hash) => suppressionOf(service, hash)))).filter(isPresent);
}
