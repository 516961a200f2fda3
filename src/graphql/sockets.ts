import { IncomingMessage } from 'node:http';
import { Duplex } from 'node:stream';
import { ExecutionArgs, ExecutionResult } from 'graphql';
import { CloseCode, handleProtocols, makeServer, Server, SubscribePayload } from 'graphql-ws';
import { WebSocket, WebSocketServer } from 'ws';
import { LIMITS } from '../domain/limits';
import { Service } from '../projections/service';
import { Context } from './context';
import { publicError, PublicError, publicResult } from './execution/errors';
import { Operation } from './execution/executor';
import { checkJsonSize } from './execution/nesting';
import { Transport } from './http';
import { Connection, createConnections, hangUp, sendWithinBuffer } from './live/connections';
import { createQuota } from './live/quota';

export interface SocketEndpoint {
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  close(): Promise<void>;
}

interface Call {
  operation: Operation;
  context: Context;
  socket: WebSocket;
}

type Stream = AsyncGenerator<ExecutionResult, void, void>;

const TRY_AGAIN_LATER = 1013;

const CLOSE_CODES: Record<string, number | undefined> = {
  UNAUTHENTICATED: CloseCode.Forbidden,
  LIMIT_EXCEEDED: CloseCode.BadRequest,
  RATE_LIMITED: TRY_AGAIN_LATER,
  UNAVAILABLE: TRY_AGAIN_LATER,
};

/** The reason is the error's code, since a closing frame has no room for a message. */
function refuseSocket(socket: WebSocket, { extensions }: PublicError): void {
  const code = String(extensions.code);
  hangUp(socket, CLOSE_CODES[code] ?? CloseCode.InternalServerError, code);
}

function authorizationIn(parameters: Readonly<Record<string, unknown>> | undefined): string | undefined {
  const given = parameters?.authorization ?? parameters?.Authorization;
  return typeof given === 'string' ? given : undefined;
}

/** graphql-ws passes the context of an operation through to `execute` and `subscribe`. */
const callOf = ({ contextValue }: ExecutionArgs): Call => contextValue as Call;

function createProtocolServer({ schema, executor, logger, contextFor }: Transport): Server<Connection> {
  const takeSocket = createQuota(LIMITS.socketsPerKey, 'sockets');
  const takeSubscription = createQuota(LIMITS.subscriptionsPerKey, 'subscriptions');

  function argsOf(payload: SubscribePayload, context: Context, socket: WebSocket): ExecutionArgs | PublicError[] {
    const prepared = executor.prepare(payload.query);
    if (Array.isArray(prepared)) return prepared;
    const operation = executor.select(prepared, payload.operationName, payload.variables);
    const contextValue: Call = { operation, context, socket };
    return { schema, document: prepared.document, operationName: payload.operationName, contextValue };
  }

  async function subscribe({ operation, context, socket }: Call): Promise<Stream | ExecutionResult> {
    const release = takeSubscription(context.principal.actor);
    const result = await executor
      .subscribe(operation, context)
      .catch((error) => ({ errors: [publicError(logger, error)] }));
    if (!(Symbol.asyncIterator in result)) {
      release();
      return result;
    }
    const source = result as Stream;
    const stream: Stream = {
      ...source,
      async next() {
        const step = await source.next();
        if (step.done) release();
        return step.done ? step : { done: false, value: publicResult(logger, step.value) };
      },
      return() {
        release();
        return source.return();
      },
    };
    // graphql-ws ends only the streams that it already had when the socket closed.
    if (socket.readyState !== socket.OPEN) await stream.return();
    return stream;
  }

  return makeServer<Record<string, unknown>, Connection>({
    // `createConnections` has a deadline that covers the check of the key too.
    connectionInitWaitTimeout: 0,
    async onConnect({ connectionParams, extra: connection }) {
      const { principal } = await contextFor(authorizationIn(connectionParams));
      if (connection.socket.readyState !== WebSocket.OPEN) return;
      connection.socket.once('close', takeSocket(principal.actor));
      connection.principal = principal;
    },
    onSubscribe: ({ connectionParams, extra: { socket } }, { payload }) =>
      contextFor(authorizationIn(connectionParams))
        .then((context) => argsOf(payload, context, socket))
        .catch((error) => [publicError(logger, error)]),
    execute: (args) => executor.execute(callOf(args).operation, callOf(args).context),
    subscribe: (args) => subscribe(callOf(args)).catch((error) => ({ errors: [publicError(logger, error)] })),
  });
}

export function createSocketEndpoint(service: Service, transport: Transport): SocketEndpoint {
  const protocol = createProtocolServer(transport);
  const connections = createConnections(service);
  const server = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: LIMITS.socketMessageBytes,
    handleProtocols,
  });

  function open(socket: WebSocket): void {
    const closed = protocol.opened(
      {
        protocol: socket.protocol,
        send: (message) => sendWithinBuffer(socket, message),
        close: (code, reason) => hangUp(socket, code, CloseCode[code] ?? reason),
        onMessage: (receive) =>
          socket.on('message', async (message: Buffer) => {
            if (socket.readyState !== WebSocket.OPEN) return;
            try {
              checkJsonSize(message);
              await receive(message.toString());
            } catch (error) {
              refuseSocket(socket, publicError(service.logger, error));
            }
          }),
      },
      connections.add(socket),
    );
    socket.once('close', (code, reason) => void closed(code, reason.toString()));
  }

  return {
    upgrade: (request, socket, head) => server.handleUpgrade(request, socket, head, open),
    close() {
      server.close();
      return connections.close();
    },
  };
}
