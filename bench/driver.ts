import { Pool } from 'undici';

const CONNECTIONS = 128;
const TIMEOUT_MS = 300_000;

/** An HTTP client on undici's `dispatch`, which makes no streams. */
export function createDriver(url: string, apiKey: string) {
  const pool = new Pool(url, { connections: CONNECTIONS, headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  const graphqlHeaders = { 'content-type': 'application/json', authorization: `Bearer ${apiKey}` };

  function request(path: string, body?: string, headers?: Record<string, string>) {
    return new Promise<{ status: number; text: string }>((resolve, reject) => {
      const chunks: Buffer[] = [];
      let status = 0;
      pool.dispatch(
        { path, method: body === undefined ? 'GET' : 'POST', headers, body },
        {
          onConnect: () => undefined,
          onError: reject,
          onHeaders: (statusCode) => (status = statusCode) > 0,
          onData: (chunk) => chunks.push(chunk) > 0,
          onComplete: () => resolve({ status, text: Buffer.concat(chunks).toString() }),
        },
      );
    });
  }

  /** The value of the operation's one field. */
  async function ask(query: string, variables?: object) {
    const { status, text } = await request('/graphql', JSON.stringify({ query, variables }), graphqlHeaders);
    const answer = status === 200 && JSON.parse(text);
    if (!answer || answer.errors) throw new Error(`${query} was answered with ${status} ${text.slice(0, 500)}`);
    return Object.values<any>(answer.data)[0];
  }

  return { request, ask, close: () => pool.destroy() };
}
