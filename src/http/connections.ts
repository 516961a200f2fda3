import { IncomingMessage, Server, ServerResponse } from 'node:http';
import { Duplex } from 'node:stream';

/**
 * Node hands every request with an `Upgrade` header to the `upgrade` listener, so clients that offer HTTP/2 that way,
 * as Java's does by default, would get no answer. Requests of this class upgrade only to a WebSocket.
 */
export class WebSocketOnlyUpgrades extends IncomingMessage {
  private declare offered: boolean;

  get upgrade(): boolean {
    return this.offered && (this.method === 'CONNECT' || this.headers.upgrade?.toLowerCase() === 'websocket');
  }

  set upgrade(offered: boolean) {
    this.offered = offered;
  }
}

export interface Connections {
  answering(request: IncomingMessage, response: ServerResponse): void;
  upgraded(socket: Duplex): void;
  /** Closes idle connections now and busy ones after their answer, and resolves when only WebSockets are left. */
  drain(): Promise<void>;
  destroyAll(): void;
}

export function trackConnections(server: Server): Connections {
  const latest = new Map<Duplex, ServerResponse | 'new' | 'upgraded'>();
  server.on('connection', (socket) => {
    latest.set(socket, 'new');
    socket.once('close', () => latest.delete(socket));
  });

  function closeWhenIdle(socket: Duplex): void {
    const response = latest.get(socket);
    if (typeof response !== 'object' || response.writableFinished) return void socket.destroy();
    response.shouldKeepAlive = false;
    response.once('close', () => closeWhenIdle(socket));
  }

  return {
    answering: ({ socket }, response) => void latest.set(socket, response),
    upgraded: (socket) => void latest.set(socket, 'upgraded'),
    async drain() {
      const plain = [...latest.keys()].filter((socket) => latest.get(socket) !== 'upgraded');
      const closing = plain.map((socket) => new Promise((resolve) => socket.once('close', resolve)));
      plain.forEach(closeWhenIdle);
      await Promise.all(closing);
    },
    destroyAll: () => latest.forEach((_, socket) => socket.destroy()),
  };
}
