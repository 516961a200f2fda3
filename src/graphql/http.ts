import { IncomingMessage, ServerResponse } from 'node:http';
import { ApolloServer, ApolloServerPlugin, GraphQLRequestListener, HeaderMap } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { ExecutionResult, GraphQLSchema } from 'graphql';
import { LIMITS } from '../domain/limits';
import { BodyTooLarge, readBody } from '../http/respond';
import { Logger } from '../platform/logger';
import { checkStillValid } from './access/authenticate';
import { Context } from './context';
import { ErrorCode, PublicError, publicError } from './execution/errors';
import { Executor, Prepared } from './execution/executor';
import { checkJsonSize } from './execution/nesting';

export interface Transport {
  schema: GraphQLSchema;
  executor: Executor;
  logger: Logger;
  /** Authenticates, and counts one request. */
  contextFor(authorization: string | undefined): Promise<Context>;
}

export interface HttpEndpoint {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>;
  close(): Promise<void>;
}

interface Call {
  context: Context;
  /** Absent when the request has no query, which Apollo refuses. */
  prepared?: Prepared;
}

/** For errors that stop a request before any field runs. The rest are 400. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  UNAUTHENTICATED: 401,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  UNAVAILABLE: 503,
};
const statusOf = (code: unknown): number => STATUSES[code as ErrorCode] ?? 400;

const STATUS_HEADERS: Record<number, object | undefined> = {
  401: { 'www-authenticate': 'Bearer' },
  429: { 'retry-after': '1' },
  503: { 'retry-after': '1' },
};

async function readJson(request: IncomingMessage, { principal }: Context): Promise<unknown> {
  const arriving = !request.complete;
  const body = await readBody(request, LIMITS.bodyBytes);
  if (arriving) await checkStillValid(principal);
  checkJsonSize(body);
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new PublicError('BAD_REQUEST', 'The body is not JSON such as {"query": "{ viewer { name } }"}.');
  }
}

function queryInUrl(search: string): string | null {
  const parameters = new URLSearchParams(search);
  checkJsonSize(Buffer.from(parameters.get('variables') ?? ''));
  return parameters.get('query');
}

function send(response: ServerResponse, status: number, headers: object, body: string): void {
  const own = { 'cache-control': 'no-store', 'content-length': Buffer.byteLength(body) };
  response.writeHead(status, Object.assign(own, STATUS_HEADERS[status], headers)).end(body);
}

function sendErrors(response: ServerResponse, errors: PublicError[], status?: number): void {
  const headers = { 'content-type': 'application/json; charset=utf-8' };
  send(response, status ?? statusOf(errors[0].extensions.code), headers, JSON.stringify({ errors }));
}

/** Apollo keeps the rules of GraphQL over HTTP, while the executor that sockets use too parses and runs the query. */
function executorPlugin({ executor, logger }: Transport): ApolloServerPlugin<Call> {
  const listener: GraphQLRequestListener<Call> = {
    async responseForOperation({ request, contextValue: { context, prepared } }) {
      let result: ExecutionResult;
      try {
        const operation = executor.select(prepared as Prepared, request.operationName, request.variables);
        if (operation.definition.operation === 'subscription')
          throw new PublicError('BAD_REQUEST', 'A subscription needs a WebSocket with the graphql-ws protocol.');
        result = await executor.execute(operation, context);
      } catch (error) {
        result = { errors: [publicError(logger, error)] };
      }
      const status = 'data' in result ? undefined : statusOf(result.errors?.[0]?.extensions.code);
      return { http: { status, headers: new HeaderMap() }, body: { kind: 'single', singleResult: result } };
    },
  };
  return {
    async requestDidStart(requestContext) {
      Object.assign(requestContext, { document: requestContext.contextValue.prepared?.document });
      return listener;
    },
  };
}

export async function createHttpEndpoint(transport: Transport): Promise<HttpEndpoint> {
  const { schema, executor, logger, contextFor } = transport;
  const apollo = new ApolloServer<Call>({
    schema,
    logger,
    documentStore: null,
    persistedQueries: false,
    // Credentials come only from a header, which no browser adds by itself.
    csrfPrevention: false,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    plugins: [
      executorPlugin(transport),
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await apollo.start();

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url = '' } = request;
    const context = await contextFor(request.headers.authorization);
    const search = url.includes('?') ? url.slice(url.indexOf('?')) : '';
    const body = method === 'POST' ? await readJson(request, context) : undefined;
    const query = method === 'GET' ? queryInUrl(search) : (body as { query?: unknown } | null | undefined)?.query;
    const prepared = typeof query === 'string' && query !== '' ? executor.prepare(query) : undefined;
    if (Array.isArray(prepared)) return sendErrors(response, prepared);

    const headers = new HeaderMap();
    // Apollo spends a twentieth of a request on negotiating, and skips it when there is no header.
    const { accept = '*/*' } = request.headers;
    if (accept !== '*/*') headers.set('accept', accept);
    const reply = await apollo.executeHTTPGraphQLRequest({
      httpGraphQLRequest: { method, headers, search, body },
      context: async () => ({ context, prepared }),
    });
    // The schema has no @defer, so no answer comes in parts.
    send(response, reply.status ?? 200, Object.fromEntries(reply.headers), (reply.body as { string: string }).string);
  }

  return {
    handle: (request, response) =>
      answer(request, response).catch((error) => {
        // A client that is still uploading sees a broken connection rather than the answer, unless the rest is read.
        request.resume();
        sendErrors(response, [publicError(logger, error)], error instanceof BodyTooLarge ? 413 : undefined);
      }),
    close: () => apollo.stop(),
  };
}
