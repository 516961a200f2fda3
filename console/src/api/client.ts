import { createClient as createSocket } from 'graphql-ws';
import { Client, createClient, dedupExchange, errorExchange, fetchExchange, subscriptionExchange } from 'urql';
import { createStore } from '../lib/store';
import { hasCode } from './errors';

const PING_MS = 10_000;
const LONGEST_RETRY_MS = 5000;
const NORMAL_CLOSURE = 1000;

/** Whether subscriptions have lost their socket and are waiting for another. */
export const reconnecting = createStore(false);

export interface Api {
  client: Client;
  close(): void;
}

/** There is no cache: every answer is the server's, and no personal data outlives the page that showed it. */
export function connect(key: string, onKeyRefused: () => void): Api {
  const authorization = `Bearer ${key}`;
  let silence: ReturnType<typeof setTimeout> | undefined;
  const socket = createSocket({
    url: `${location.origin.replace(/^http/, 'ws')}/graphql`,
    connectionParams: { authorization },
    lazyCloseTimeout: PING_MS,
    keepAlive: PING_MS,
    retryAttempts: Infinity,
    shouldRetry: () => true,
    retryWait: (retries) =>
      new Promise((resolve) =>
        setTimeout(resolve, Math.min(250 * 2 ** retries, LONGEST_RETRY_MS) * (1 + Math.random())),
      ),
    on: {
      connected: () => reconnecting.set(false),
      closed(event) {
        clearTimeout(silence);
        reconnecting.set((event as CloseEvent).code !== NORMAL_CLOSURE);
      },
      // A link that died without closing, as after a laptop's sleep, shows only as a missing answer.
      ping(received) {
        if (!received) silence = setTimeout(() => socket.terminate(), PING_MS);
      },
      pong(received) {
        if (received) clearTimeout(silence);
      },
    },
  });

  const client = createClient({
    url: '/graphql',
    requestPolicy: 'network-only',
    fetchOptions: { headers: { authorization } },
    exchanges: [
      dedupExchange,
      errorExchange({ onError: (error) => hasCode(error, 'UNAUTHENTICATED') && onKeyRefused() }),
      fetchExchange,
      subscriptionExchange({
        forwardSubscription: ({ query, variables }) => ({
          subscribe: (sink) => ({ unsubscribe: socket.subscribe({ query, variables }, sink) }),
        }),
      }),
    ],
  });
  return { client, close: () => void Promise.resolve(socket.dispose()).catch(() => undefined) };
}
