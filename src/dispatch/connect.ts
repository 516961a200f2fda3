import { recordReceipts } from '../commands/receipts';
import { Receipt } from '../domain/message';
import { Service } from '../projections/service';
import { Provider, ProviderEntry } from './providers/provider';

export const WEBHOOK_PATH = '/webhooks/';

export interface ConnectedProvider {
  entry: ProviderEntry;
  provider: Provider;
}

export function connectProviders(service: Service, entries: readonly ProviderEntry[]): Promise<ConnectedProvider[]> {
  const { clock, logger, setup } = service;
  const connecting = entries.map(async (entry) => {
    const webhookUrl = setup.publicUrl && setup.publicUrl + WEBHOOK_PATH + entry.name;
    const report = (receipts: Receipt[]): void =>
      void recordReceipts(service, entry, receipts).catch((err) =>
        logger.warn({ err, provider: entry.name }, 'Receipts were not recorded'),
      );
    return { entry, provider: await entry.create({ clock, webhookUrl, report }) };
  });
  return Promise.all(connecting);
}
