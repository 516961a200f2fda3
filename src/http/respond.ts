import { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import getRawBody from 'raw-body';
import { LIMITS } from '../domain/limits';
import { Refusal, RefusalCode } from '../domain/refusal';
import { SECOND_MS } from '../domain/vocabulary';
import { Logger } from '../platform/logger';
import { isUnavailable } from '../platform/sql/errors';

/** `path` is as received, without the query. */
export type Route = (request: IncomingMessage, response: ServerResponse, path: string) => void | Promise<void>;

const STATUSES: Partial<Record<RefusalCode, number>> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  UNKNOWN_PROVIDER: 404,
  LIMIT_EXCEEDED: 413,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};

export function statusOf({ code }: Refusal): number {
  return STATUSES[code] ?? 400;
}

export function send(response: ServerResponse, status: number, headers: OutgoingHttpHeaders, body: string): void {
  response
    .writeHead(status, {
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'content-length': Buffer.byteLength(body),
      ...headers,
    })
    .end(body);
}

export function sendJson(response: ServerResponse, status: number, value: object, headers?: OutgoingHttpHeaders): void {
  send(response, status, { 'content-type': 'application/json', ...headers }, `${JSON.stringify(value)}\n`);
}

export function notFound(response: ServerResponse): void {
  sendJson(response, 404, { code: 'NOT_FOUND', message: 'Nothing is served at this address.' });
}

export function only(methods: readonly string[], route: Route): Route {
  const allow = methods.join(', ');
  return (request, response, path) =>
    methods.includes(request.method ?? '')
      ? route(request, response, path)
      : sendJson(response, 405, { code: 'METHOD_NOT_ALLOWED', message: `Use ${methods.join(' or ')}.` }, { allow });
}

export interface Failure {
  status: number;
  code: string;
  message: string;
}

/** What a caller may be told. The rest goes to the log, without the URL, which may hold a token or a secret. */
export function failureOf(error: unknown, logger: Logger): Failure {
  if (error instanceof Refusal) return { status: statusOf(error), code: error.code, message: error.message };
  if (isUnavailable(error)) {
    logger.warn({ err: error }, 'A request was refused because a store is unavailable');
    return { status: 503, code: 'UNAVAILABLE', message: 'A store is unavailable. Try again shortly.' };
  }
  logger.error({ err: error }, 'A request failed');
  return { status: 500, code: 'INTERNAL', message: 'The request failed inside the server.' };
}

export function sendFailure(response: ServerResponse, { status, code, message }: Failure): void {
  if (!response.headersSent) {
    sendJson(response, status, { code, message }, status === 429 || status === 503 ? { 'retry-after': 1 } : {});
  } else if (!response.writableEnded) {
    response.destroy();
  }
}

export class BodyTooLarge extends Refusal {}

export async function readBody(request: IncomingMessage, limitBytes: number): Promise<Buffer> {
  // The server itself has no such timeout, since an import may take as long as it needs.
  const giveUp = setTimeout(() => request.destroy(), LIMITS.uploadSeconds * SECOND_MS);
  try {
    return await getRawBody(request, { limit: limitBytes, length: request.headers['content-length'] });
  } catch (error) {
    // Many clients read no answer until their upload has ended.
    request.resume();
    throw (error as getRawBody.RawBodyError).type === 'entity.too.large'
      ? new BodyTooLarge('LIMIT_EXCEEDED', `The body is over the limit of ${limitBytes} bytes.`)
      : new Refusal('INVALID_INPUT', 'The upload was cut short.');
  } finally {
    clearTimeout(giveUp);
  }
}
