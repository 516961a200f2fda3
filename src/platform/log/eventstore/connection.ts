import { EventStoreDBClient, WrongExpectedVersionError } from '@eventstore/db-client';
import { parseConnectionString } from '@eventstore/db-client/dist/Client/parseConnectionString';
import { StreamsClient } from '@eventstore/db-client/generated/streams_grpc_pb';

type CallArguments = ReturnType<EventStoreDBClient['callArguments']>;

interface GrpcCall {
  cancel(): void;
  on(event: 'error', listener: (error: Error) => void): unknown;
  on(event: 'end', listener: () => void): unknown;
}

export interface CallHandlers<Call> {
  start(stub: StreamsClient, ...callArguments: CallArguments): Call;
  /** Called once, with no error only when the server ended the call in good order. Not called after a hang-up. */
  onEnd(error?: Error): void;
}

export interface Connection {
  /** Starts a call that has no deadline, and gives the function that hangs up. */
  call<Call extends GrpcCall>(handlers: CallHandlers<Call>): () => void;
  softDelete(stream: string, deadlineMs: number): Promise<void>;
  close(): void;
}

const DEFAULT_KEEPALIVE_TIMEOUT_MS = 10_000;

/** grpc-js gives channels with equal options the same socket, so the bulk one differs by a millisecond. */
function connectionStringFor(url: string, bulk: boolean): string {
  let timeoutMs: number;
  try {
    timeoutMs = parseConnectionString(url).keepAliveTimeout ?? 0;
  } catch {
    // The client's own message quotes the password.
    throw new Error('EVENTSTORE_URL is not a connection string such as esdb://localhost:2113?tls=false.');
  }
  if (!bulk) return url;
  const distinctMs = (timeoutMs > 0 ? timeoutMs : DEFAULT_KEEPALIVE_TIMEOUT_MS) + 1;
  return `${url}${url.includes('?') ? '&' : '?'}keepAliveTimeout=${distinctMs}`;
}

/**
 * The client finds the leader, reconnects, and handles TLS and credentials. Calls go through its generated stub,
 * because its methods in 3.3.1 cannot filter a read, pass off a cancelled read as a complete one, and keep the pending
 * appends of all clients in one map, where one broken call makes the next reply on another throw uncaught.
 */
export function connect(url: string, bulk: boolean): Connection {
  const client = EventStoreDBClient.connectionString(connectionStringFor(url, bulk));
  const open = new Set<(error: Error) => void>();
  let lastStub: StreamsClient | undefined;
  let closed = false;

  // Nothing awaits this, and it rejects when a search for the leader fails. The call that began the search reports that.
  const reconnectAfter = client['handleError'];
  client['handleError'] = (stub, error) => reconnectAfter(stub, error).catch(() => undefined);

  function call<Call extends GrpcCall>({ start, onEnd }: CallHandlers<Call>): () => void {
    let started: Call | undefined;

    function hangUp(): void {
      // Cancelling from inside one of the call's own events can crash Node's HTTP/2 session.
      if (open.delete(end)) setImmediate(() => started?.cancel());
    }

    function end(error?: Error): void {
      if (!open.has(end)) return;
      hangUp();
      onEnd(error);
    }

    async function begin(): Promise<void> {
      if (closed) throw new Error('The connection is closed.');
      const stub = (lastStub = await client['execute'](StreamsClient, 'call', async (found) => found));
      if (!open.has(end)) return;
      // A follower node may lag, and every read here must see what has been acknowledged.
      started = start(stub, ...client['callArguments']({ requiresLeader: true }, { deadline: Infinity }));
      started.on('end', end);
      started.on('error', (error) => {
        void client['handleError'](stub, error);
        end(error);
      });
    }

    open.add(end);
    begin().catch(end);
    return hangUp;
  }

  return {
    call,
    async softDelete(stream, deadlineMs) {
      if (closed) throw new Error('The connection is closed.');
      try {
        await client.deleteStream(stream, { requiresLeader: true, deadline: deadlineMs });
      } catch (error) {
        // The server's answer for a stream that was never written.
        if (!(error instanceof WrongExpectedVersionError)) throw error;
      }
    },
    close() {
      closed = true;
      for (const end of open) end(new Error('The connection is closed.'));
      setImmediate(() => lastStub?.close());
    },
  };
}
