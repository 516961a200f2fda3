import { request } from 'undici';

export interface ServerAccess {
  url: string;
  apiKey: string;
}

/** A request that did not succeed. Its message is one line, meant for the user. */
export class ClientFailure extends Error {}

interface Answer<Data> {
  data?: Data | null;
  errors?: readonly { message: string; extensions?: { code?: unknown } }[];
}

export interface Client {
  request<Data>(query: string, variables?: object): Promise<Data>;
  /** Resolves when the server ends the subscription. */
  subscribe<Data>(query: string, variables: object, onData: (data: Data) => void): Promise<void>;
}

function dataOf<Data>({ data, errors }: Answer<Data>): Data {
  if (!errors?.length) return data as Data;
  const [{ message, extensions }] = errors;
  const advice = extensions?.code === 'UNAUTHENTICATED' ? ' Check TIDINGS_API_KEY.' : '';
  throw new ClientFailure(`${message}${advice}${extensions?.code ? ` [${extensions.code}]` : ''}`);
}

export function createClient({ url, apiKey }: ServerAccess): Client {
  const endpoint = new URL(`${url.replace(/\/+$/, '')}/graphql`);
  const authorization = `Bearer ${apiKey}`;

  return {
    async request<Data>(query: string, variables = {}) {
      const { statusCode, body } = await request(endpoint, {
        method: 'POST',
        headers: { authorization, 'content-type': 'application/json' },
        body: JSON.stringify({ query, variables }),
        // A scan of the whole log takes as long as the log is.
        headersTimeout: 0,
      }).catch(({ message }: Error) => {
        throw new ClientFailure(
          `Cannot reach Tidings at ${endpoint.origin} (${message}). Is it running, and is TIDINGS_URL right?`,
        );
      });
      const answer: Answer<Data> | null = await body.json().catch(() => null);
      if (answer?.data || answer?.errors?.length) return dataOf(answer);
      throw new ClientFailure(
        `The answer (HTTP ${statusCode}) is not from the Tidings API. Check TIDINGS_URL and any proxy.`,
      );
    },

    async subscribe<Data>(query: string, variables: object, onData: (data: Data) => void) {
      const [graphqlWs, { default: webSocketImpl }] = await Promise.all([import('graphql-ws'), import('ws')]);
      const socket = graphqlWs.createClient({
        url: endpoint.href.replace(/^http/, 'ws'),
        webSocketImpl,
        connectionParams: { authorization },
        retryAttempts: 0,
      });
      const answers = new Promise<void>((resolve, reject) => {
        const take = (answer: Answer<Data>): void => {
          try {
            onData(dataOf(answer));
          } catch (error) {
            reject(error);
          }
        };
        const lost = new ClientFailure(`The live connection to ${endpoint.origin} broke.`);
        socket.subscribe<Data>(
          { query, variables: { ...variables } },
          {
            next: take,
            error: (errors) => (Array.isArray(errors) ? take({ errors }) : reject(lost)),
            complete: resolve,
          },
        );
      });
      await answers.finally(() => socket.dispose());
    },
  };
}
