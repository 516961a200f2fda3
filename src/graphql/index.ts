import { Service } from '../projections/service';
import { Authenticate } from './access/authenticate';
import { createContext } from './context';
import { createExecutor } from './execution/executor';
import { createHttpEndpoint, HttpEndpoint, Transport } from './http';
import { servedSchema } from './schema';
import { createSocketEndpoint, SocketEndpoint } from './sockets';

export interface GraphqlOptions {
  authenticate: Authenticate;
  version: string;
}

export type Graphql = HttpEndpoint & SocketEndpoint;

/** `/graphql`, over HTTP and over graphql-ws. */
export async function createGraphql(service: Service, { authenticate, version }: GraphqlOptions): Promise<Graphql> {
  const schema = servedSchema();
  const transport: Transport = {
    schema,
    executor: createExecutor(schema, service.logger),
    logger: service.logger,
    contextFor: async (authorization) => createContext(service, await authenticate(authorization), version),
  };
  const http = await createHttpEndpoint(transport);
  const sockets = createSocketEndpoint(service, transport);
  return {
    handle: http.handle,
    upgrade: sockets.upgrade,
    async close() {
      await Promise.all([sockets.close(), http.close()]);
    },
  };
}
