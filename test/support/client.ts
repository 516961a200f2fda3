import { createClient } from 'graphql-ws';
import { request as httpRequest } from 'undici';
import WebSocket from 'ws';

export function clientOf(url: () => string, defaultKey: string) {
  /** The whole answer, errors included. A null key sends none. */
  async function request(query: string, variables?: object, key: string | null = defaultKey): Promise<any> {
    const { statusCode, body } = await httpRequest(`${url()}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...(key !== null && { authorization: `Bearer ${key}` }) },
      body: JSON.stringify({ query, variables }),
    });
    return { status: statusCode, ...(await body.json()) };
  }

  /** The answer's data. Its first error is thrown, with its `code`. */
  async function graphql(query: string, variables?: object, key: string | null = defaultKey): Promise<any> {
    const { data, errors } = await request(query, variables, key);
    if (errors) throw Object.assign(new Error(errors[0].message), errors[0].extensions);
    return data;
  }

  /** Collects each result's data. `ended` resolves when the server ends the subscription, with the error if there was one. */
  function subscribe(query: string, variables?: Record<string, unknown>, key = defaultKey) {
    const client = createClient({
      url: `${url().replace('http', 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization: `Bearer ${key}` },
      retryAttempts: 0,
    });
    const results: any[] = [];
    const ended = new Promise<any>((resolve) => {
      const next = ({ data, errors }: any) => (errors ? resolve(errors) : results.push(data));
      client.subscribe({ query, variables }, { next, error: resolve, complete: () => resolve(undefined) });
    });
    return { results, ended, close: async () => void (await Promise.resolve(client.dispose()).catch(String)) };
  }

  return { request, graphql, subscribe };
}

export type Client = ReturnType<typeof clientOf>;
