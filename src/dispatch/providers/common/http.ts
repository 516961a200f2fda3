import { checkServerIdentity, PeerCertificate } from 'node:tls';
import type { Dispatcher } from 'undici';
import { Outcome } from '../../../domain/message';
import { Deadline } from './deadline';
import { unreachable } from './outcomes';

/** Under the five seconds after which many servers hang up: a request written to a closing socket has an unknown fate. */
const IDLE_SOCKET_MS = 4000;
const MAX_REPLY_BYTES = 1024 * 1024;
const NO_BYTES = Buffer.alloc(0);

export interface HttpRequest {
  method?: 'GET' | 'POST';
  /** Appended to the base URL. */
  path: string;
  headers: Record<string, string>;
  body?: string | Buffer;
  /** What is left of the provider's timeout, where some was spent before this call. */
  timeoutMs?: number;
}

export interface Reply {
  status: number;
  /** Names and values in turn. */
  rawHeaders: readonly (Buffer | string)[];
  /** Empty if the connection broke after the status came. */
  body: Buffer;
}

export interface HttpClient {
  /** Writes the request at most once, and never rejects. With no reply the result is `RETRY` or `UNKNOWN`. */
  call<T>(request: HttpRequest, read: (reply: Reply) => T): Promise<T | Outcome>;
  close(): Promise<void>;
}

export interface HttpSettings {
  baseUrl: string;
  concurrency: number;
  timeoutMs: number;
}

export async function createHttpClient({ baseUrl, concurrency, timeoutMs }: HttpSettings): Promise<HttpClient> {
  const { Pool } = await import('undici');
  const { origin, pathname } = new URL(baseUrl);
  const prefix = pathname.replace(/\/+$/, '');
  const pool = new Pool(origin, {
    connections: concurrency,
    keepAliveTimeout: IDLE_SOCKET_MS,
    keepAliveMaxTimeout: IDLE_SOCKET_MS,
    // These two restart with every byte, so each call has one timer of its own instead.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: { timeout: timeoutMs, checkServerIdentity: checkHost },
  });
  return {
    call: (request, read) =>
      new Promise((resolve) => {
        const { method = 'POST', path, headers, body } = request;
        const exchange = new Exchange(read, resolve, request.timeoutMs ?? timeoutMs);
        pool.dispatch({ origin, method, path: prefix + path, headers, body, idempotent: false }, exchange);
      }),
    close: () => pool.destroy(),
  };
}

/** Node's own check without its error code, after which undici 5.5 would never use that connection slot again. */
function checkHost(host: string, certificate: PeerCertificate): Error | undefined {
  const error = checkServerIdentity(host, certificate);
  return error && new Error(error.message);
}

/** A class, so that a call does not allocate a closure for each handler. */
class Exchange<T> implements Dispatcher.DispatchHandlers {
  private readonly timer: NodeJS.Timeout;
  private readonly deadline: Deadline;
  private settled = false;
  /** Set just before the request is written. */
  private abort: (() => void) | undefined = undefined;
  private status = 0;
  private rawHeaders: Reply['rawHeaders'] | null = null;
  private body = NO_BYTES;

  constructor(
    private readonly read: (reply: Reply) => T,
    private readonly resolve: (result: T | Outcome) => void,
    timeoutMs: number,
  ) {
    this.deadline = new Deadline(timeoutMs);
    this.timer = setTimeout(Exchange.expire, timeoutMs, this);
  }

  private static expire<T>(exchange: Exchange<T>): void {
    exchange.onError(new Error('Timed out'));
    exchange.abort?.();
  }

  /** Throwing here stops undici from writing: too late, or a second time on a new socket. */
  onConnect(abort: () => void): void {
    if (this.settled || this.abort) throw new Error('The connection was lost');
    if (this.deadline.isNear()) throw new Error('No connection came in time');
    this.abort = abort;
  }

  onHeaders(status: number, rawHeaders: string[] | null): boolean {
    this.status = status;
    this.rawHeaders = rawHeaders;
    return true;
  }

  onData(chunk: Buffer): boolean {
    if (this.body.length > MAX_REPLY_BYTES) throw new Error('The reply is too long');
    this.body = this.body === NO_BYTES ? chunk : Buffer.concat([this.body, chunk]);
    return true;
  }

  onComplete(): void {
    if (this.settled) return;
    try {
      this.settle(this.read({ status: this.status, rawHeaders: this.rawHeaders ?? [], body: this.body }));
    } catch (error) {
      this.settle({ kind: 'UNKNOWN', detail: `Unreadable reply: ${(error as Error).message}` });
    }
  }

  onError(error: Error): void {
    if (this.status >= 200) {
      this.body = NO_BYTES;
      this.onComplete();
    } else {
      this.settle(this.abort ? { kind: 'UNKNOWN', detail: error.message } : unreachable(error.message));
    }
  }

  private settle(result: T | Outcome): void {
    this.settled = true;
    clearTimeout(this.timer);
    this.resolve(result);
  }
}

export function basicAuth(user: string, password: string): string {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}
