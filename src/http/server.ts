import { once } from 'node:events';
import { createServer, IncomingMessage, Server, ServerResponse } from 'node:http';
import { AddressInfo, isIPv6 } from 'node:net';
import { Duplex } from 'node:stream';
import { withDeadline } from '../platform/deadline';
import { Service } from '../projections/service';
import type { ApiOptions } from './api';
import { trackConnections, WebSocketOnlyUpgrades } from './connections';
import { monitoringRoutes } from './monitoring/routes';
import { failureOf, notFound, Route, sendFailure } from './respond';

export interface ServerOptions {
  host: string;
  /** 0 takes any free one. */
  port: number;
  version: string;
  /** Without it, only health and metrics are served. */
  api?: ApiOptions;
}

export interface RunningServer {
  url: string;
  /** Stops accepting, and gives requests in flight ten seconds to finish. */
  close(): Promise<void>;
}

const DRAIN_MS = 10_000;
const SUBSCRIBER_GOODBYE_MS = 2000;
/** Longer than the 60 s for which load balancers commonly reuse a connection, so that they are the ones to close it. */
const KEEP_ALIVE_MS = 65_000;

const LISTEN_FAULTS: Record<string, string> = {
  EADDRINUSE: 'the port is in use. Stop what is using it, or set PORT to another',
  EACCES: 'this user may not open that port. Set PORT to one above 1023',
  EADDRNOTAVAIL: 'this machine has no such address. Check HOST',
  ENOTFOUND: 'that name is not known. Check HOST',
};

function pathOf({ url = '' }: IncomingMessage): string {
  const queryAt = url.indexOf('?');
  return queryAt === -1 ? url : url.slice(0, queryAt);
}

async function listen(server: Server, { host, port }: ServerOptions): Promise<string> {
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening');
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot listen on ${host}:${port}: ${LISTEN_FAULTS[code] ?? message}.`);
  }
  const reachable = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`;
}

export async function startServer(service: Service, options: ServerOptions): Promise<RunningServer> {
  const { logger } = service;
  const api = options.api && (await (await import('./api')).createApi(service, options.api, options.version));
  const routes = new Map([...monitoringRoutes(service, options.version), ...(api?.routes ?? [])]);
  const otherwise: Route = api?.otherwise ?? ((_request, response) => notFound(response));

  const server = createServer({ IncomingMessage: WebSocketOnlyUpgrades });
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  server.headersTimeout = KEEP_ALIVE_MS + 1000;
  server.requestTimeout = 0;
  const connections = trackConnections(server);

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    connections.answering(request, response);
    const fail = (error: unknown): void => sendFailure(response, failureOf(error, logger));
    try {
      const path = pathOf(request);
      const answering = (routes.get(path) ?? otherwise)(request, response, path);
      if (answering) answering.catch(fail);
    } catch (error) {
      fail(error);
    }
  });

  server.on('upgrade', (request: IncomingMessage, socket: Duplex, head: Buffer) => {
    connections.upgraded(socket);
    socket.on('error', () => socket.destroy());
    if (api?.upgrade(pathOf(request), request, socket, head)) return;
    socket.end('HTTP/1.1 404 Not Found\r\nconnection: close\r\ncontent-length: 0\r\n\r\n', () => socket.destroy());
  });

  const url = await listen(server, options).catch(async (error) => {
    await api?.close();
    throw error;
  });
  server.on('error', (err) => logger.error({ err }, 'A connection could not be accepted'));

  function waitFor(work: Promise<void>, ms: number, what: string): Promise<void> {
    return withDeadline(work, ms, () => new Error(`Still open after ${ms} ms`)).catch((err) =>
      logger.warn({ err }, `${what} were cut off at shutdown`),
    );
  }

  async function shutDown(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    await waitFor(connections.drain(), DRAIN_MS, 'Requests');
    if (api) await waitFor(api.close(), SUBSCRIBER_GOODBYE_MS, 'Subscriptions');
    connections.destroyAll();
    await closed;
  }

  let closing: Promise<void> | undefined;
  return { url, close: () => (closing ??= shutDown()) };
}
