import { IncomingMessage } from 'node:http';
import { Duplex } from 'node:stream';
import { ConnectedProvider, WEBHOOK_PATH } from '../dispatch/connect';
import { createGraphql } from '../graphql';
import { AccessSettings, createAuthenticator } from '../graphql/access/authenticate';
import { UNSUBSCRIBE_PATH } from '../platform/keys/unsubscribe-token';
import { Service } from '../projections/service';
import { consoleRoute } from './console';
import { withCors } from './cors';
import { only, Route } from './respond';
import { unsubscribeRoute } from './unsubscribe/route';
import { uploadRoute } from './upload';
import { webhookRoute } from './webhooks';

const GRAPHQL_PATH = '/graphql';

export interface ApiOptions extends AccessSettings {
  corsOrigins: string[];
  providers: ConnectedProvider[];
}

export interface Api {
  /** By exact path. */
  routes: [string, Route][];
  otherwise: Route;
  /** False when this path takes no WebSocket. */
  upgrade(path: string, request: IncomingMessage, socket: Duplex, head: Buffer): boolean;
  close(): Promise<void>;
}

/** What a process with the `api` role serves besides health and metrics. */
export async function createApi(service: Service, options: ApiOptions, version: string): Promise<Api> {
  const authenticate = createAuthenticator(service, options);
  const graphql = await createGraphql(service, { authenticate, version });
  const webhooks = only(['GET', 'POST'], webhookRoute(service, options.providers));
  const unsubscribe = only(['GET', 'HEAD', 'POST'], unsubscribeRoute(service));
  const consolePages = consoleRoute();

  return {
    routes: [
      [GRAPHQL_PATH, withCors(options.corsOrigins, (request, response) => graphql.handle(request, response))],
      ['/import', withCors(options.corsOrigins, only(['POST'], uploadRoute(service, authenticate)))],
    ],
    otherwise(request, response, path) {
      if (path.startsWith(WEBHOOK_PATH)) return webhooks(request, response, path);
      if (path.startsWith(UNSUBSCRIBE_PATH)) return unsubscribe(request, response, path);
      return consolePages(request, response, path);
    },
    upgrade(path, request, socket, head) {
      if (path === GRAPHQL_PATH) graphql.upgrade(request, socket, head);
      return path === GRAPHQL_PATH;
    },
    close: () => graphql.close(),
  };
}
