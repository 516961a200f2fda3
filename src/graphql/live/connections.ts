import { CloseCode } from 'graphql-ws';
import { WebSocket } from 'ws';
import { LIMITS } from '../../domain/limits';
import { SECOND_MS } from '../../domain/vocabulary';
import { catalog } from '../../projections/catalog/projection';
import { PROJECTED } from '../../projections/checkpoints';
import { Service } from '../../projections/service';
import { Principal } from '../access/permissions';

/** For a revocation whose wake-up was lost, and for tokens that expire. */
const RECHECK_MS = 5000;
const PING_MS = 15_000;
/** How long a peer gets to answer a closing handshake. */
const CLOSING_MS = 1000;

export interface Connection {
  socket: WebSocket;
  /** Set once the socket has authenticated. */
  principal?: Principal;
}

export interface Connections {
  add(socket: WebSocket): Connection;
  close(): Promise<void>;
}

export function hangUp(socket: WebSocket, code: number, reason: string): void {
  socket.close(code, reason);
  setTimeout(() => socket.terminate(), CLOSING_MS).unref();
}

/** Resolves once the message has left, so that each subscription has at most one waiting. */
export function sendWithinBuffer(socket: WebSocket, message: string): Promise<void> {
  // A closing handshake would wait behind all that the peer has not read.
  if (socket.bufferedAmount > LIMITS.subscriberBufferBytes) socket.terminate();
  return new Promise((resolve) => socket.send(message, () => resolve()));
}

/** Keeps the open sockets, and ends those that never authenticate, stop answering, or lose their key. */
export function createConnections({ coordination }: Service): Connections {
  const open = new Set<Connection>();
  const unanswered = new WeakSet<WebSocket>();

  function recheck(): void {
    for (const { socket, principal } of open) {
      // While the store is down no subscription has anything to send either, and the next round decides.
      principal?.isValid().then(
        (valid) => valid || hangUp(socket, CloseCode.Forbidden, 'UNAUTHENTICATED'),
        () => undefined,
      );
    }
  }

  function ping(): void {
    for (const { socket } of open) {
      if (unanswered.has(socket)) socket.terminate();
      else socket.ping();
      unanswered.add(socket);
    }
  }

  const timers = [setInterval(recheck, RECHECK_MS).unref(), setInterval(ping, PING_MS).unref()];
  const stopListening = coordination.listen(PROJECTED, (payload) => {
    if (payload.startsWith(`${catalog.name} `)) recheck();
  });

  return {
    add(socket) {
      const connection: Connection = { socket };
      const deadline = setTimeout(() => {
        if (!connection.principal) hangUp(socket, CloseCode.ConnectionInitialisationTimeout, 'UNAUTHENTICATED');
      }, LIMITS.socketAuthenticationSeconds * SECOND_MS);
      open.add(connection);
      socket.on('pong', () => unanswered.delete(socket));
      socket.on('ping', () => socket.bufferedAmount > LIMITS.subscriberBufferBytes && socket.terminate());
      // ws reports a peer's bad or oversized frame here, having closed the socket with the fitting code.
      socket.on('error', () => undefined);
      socket.once('close', () => {
        clearTimeout(deadline);
        open.delete(connection);
      });
      return connection;
    },

    async close() {
      timers.forEach(clearInterval);
      stopListening();
      const closing = [...open].map(({ socket }) => new Promise((resolve) => socket.once('close', resolve)));
      for (const { socket } of open) hangUp(socket, 1001, 'The server is stopping');
      await Promise.all(closing);
    },
  };
}
