import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';

export type Kind = 'postgres' | 'rabbitmq' | 'redis';

export interface Settings {
  port: number;
  /** For RabbitMQ's management API, where it is wanted. */
  apiPort?: number;
  user: string;
  password: string;
}

/** A way to run one server: as a container, or from the installed programs. */
export interface Runner {
  /** Gives the host. The server may not be ready yet. */
  start(): Promise<string>;
  /** The last output of a server that has ended by itself. */
  failure(): string | undefined;
  stop(): Promise<void>;
  /** Ends the server at once and deletes its data. */
  erase(): Promise<void>;
  /** Ends the server at once and leaves nothing of it. */
  remove(): Promise<void>;
}

/** From below the range that outgoing connections use, so that none takes it while its server restarts. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const server = createServer();
    const free = await new Promise((resolve, reject) => {
      server.once('error', (error: NodeJS.ErrnoException) =>
        error.code === 'EADDRINUSE' ? resolve(false) : reject(error),
      );
      server.listen(port, '127.0.0.1', () => server.close(() => resolve(true)));
    });
    if (free) return port;
  }
}
