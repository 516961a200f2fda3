import type { ClientHttp2Session, ClientHttp2Stream } from 'node:http2';
import { Outcome } from '../../../domain/message';
import { Deadline } from './deadline';
import { HttpClient, HttpRequest, HttpSettings, Reply } from './http';
import { unreachable } from './outcomes';

/** Finds a dead connection before a message does, and keeps a live one open through firewalls. */
const PING_EVERY_MS = 15_000;

interface Connection {
  session: ClientHttp2Session;
  /** Rejects if the server never spoke, in which case nothing was written. */
  ready: Promise<void>;
}

/** Every call is a stream of one long-lived connection. */
export async function createHttp2Client({ baseUrl, timeoutMs }: HttpSettings): Promise<HttpClient> {
  const { connect, constants } = await import('node:http2');
  const { origin, pathname } = new URL(baseUrl);
  const prefix = pathname.replace(/\/+$/, '');
  const sessions = new Set<ClientHttp2Session>();
  let current: Connection | undefined;
  let closed = false;

  function open(): Connection {
    const session = connect(origin);
    let isAnswering = true;
    const pings = setInterval(() => {
      if (!isAnswering) return session.destroy(new Error('No answer to a ping'));
      isAnswering = false;
      if (!session.destroyed) session.ping((error) => (isAnswering = !error));
    }, PING_EVERY_MS).unref();
    sessions.add(session);
    const ready = new Promise<void>((resolve, reject) => {
      session.once('remoteSettings', () => resolve()).on('error', reject);
      session.once('close', () => {
        clearInterval(pings);
        sessions.delete(session);
        reject(new Error('The connection was closed'));
      });
    });
    return { session, ready };
  }

  function exchange({ method = 'POST', path, headers, body }: HttpRequest): Promise<Reply | Outcome> {
    if (!current || current.session.closed || current.session.destroyed) current = open();
    const { session, ready } = current;
    const deadline = new Deadline(timeoutMs);
    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let stream: ClientHttp2Stream | undefined;
      let head: Omit<Reply, 'body'> | undefined;
      let failure = 'The connection was closed';

      const settle = (): void => {
        clearTimeout(timer);
        if (head) return resolve({ ...head, body: Buffer.concat(chunks) });
        // A refused stream is one that the server promises not to have acted on.
        const mayHaveLeft = stream && stream.rstCode !== constants.NGHTTP2_REFUSED_STREAM;
        resolve(mayHaveLeft ? { kind: 'UNKNOWN', detail: failure } : unreachable(failure));
      };
      const timer = setTimeout(() => {
        failure = 'Timed out';
        settle();
        stream?.close(constants.NGHTTP2_CANCEL);
        // The connection may be dead: other streams may finish on it, but new ones get another.
        if (stream) session.close();
        else session.destroy();
      }, timeoutMs);

      ready
        .then(() => {
          if (deadline.isNear()) throw new Error('No connection came in time');
          stream = session.request({ ...headers, ':method': method, ':path': prefix + path });
          stream.on('response', (received) => {
            head = { status: Number(received[':status']), rawHeaders: Object.entries(received).flat().map(String) };
          });
          stream.on('data', (chunk: Buffer) => chunks.push(chunk));
          stream.on('error', (error) => (failure = error.message));
          stream.on('close', settle).end(body);
        })
        .catch((error: Error) => {
          failure = error.message;
          settle();
        });
    });
  }

  return {
    async call(request, read) {
      const result = closed ? unreachable('The connection was closed') : await exchange(request);
      return 'kind' in result ? result : read(result);
    },
    async close() {
      closed = true;
      sessions.forEach((session) => session.destroy());
    },
  };
}
