import { recordReceipts } from '../commands/receipts';
import { ConnectedProvider, WEBHOOK_PATH } from '../dispatch/connect';
import { LIMITS } from '../domain/limits';
import { Refusal } from '../domain/refusal';
import { Service } from '../projections/service';
import { readBody, Route, send } from './respond';

const EMPTY_REPLY = { contentType: 'text/plain', body: '' };

/** Providers repeat a webhook until it succeeds, so it succeeds only once its receipts are durable. */
export function webhookRoute(service: Service, providers: readonly ConnectedProvider[]): Route {
  const byPath = new Map(providers.map((connected) => [WEBHOOK_PATH + connected.entry.name, connected]));

  return async (request, response, path) => {
    const { entry, provider } = byPath.get(path) ?? {};
    if (!entry || !provider?.receive) throw new Refusal('UNKNOWN_PROVIDER', 'No provider of this name takes webhooks.');
    const { method = '', url = '', headers } = request;
    const body = await readBody(request, LIMITS.webhookBodyBytes);
    const receipts = await provider
      .receive({ method, query: url.slice(path.length + 1), headers, body })
      .catch((error) => {
        // A wrong signing key would otherwise lose every bounce without a trace.
        if (error instanceof Refusal)
          service.logger.warn({ provider: entry.name, code: error.code }, 'A webhook was refused');
        throw error;
      });
    await recordReceipts(service, entry, receipts);
    const reply = provider.webhookReply ?? EMPTY_REPLY;
    send(response, 200, { 'content-type': reply.contentType }, reply.body);
  };
}
