import { once } from 'node:events';
import { AddressInfo, createServer } from 'node:net';

export type Handler = (head: string, body: string, reply: (response: string) => void) => void;

export function responseOf(status: string, body: string, headers = '') {
  const length = Buffer.byteLength(body);
  return `HTTP/1.1 ${status}\r\n${headers}content-type: application/json\r\ncontent-length: ${length}\r\n\r\n${body}`;
}

/**
 * HTTP/1.1 for requests that state their length, on a bare socket. The simulator shares its cores with what is
 * measured, and `node:http` would make two streams for each request.
 */
export async function listen(handle: Handler, fail: (error: unknown) => void) {
  const server = createServer((socket) => {
    let chunks: Buffer[] = [];
    let [heldBytes, neededBytes] = [0, 0];
    const reply = (response: string) => void socket.write(response);

    /** Handles each whole request, and gives what is left. */
    function consume(data: Buffer) {
      for (neededBytes = 0; data.length > 0; ) {
        const headEnd = data.indexOf('\r\n\r\n');
        if (headEnd < 0) break;
        const head = data.toString('latin1', 0, headEnd);
        const length = /\r\ncontent-length: *(\d+)/i.exec(head)?.[1];
        if (length === undefined) throw new Error(`A request has no length: ${head.split('\r\n')[0]}`);
        const end = headEnd + 4 + Number(length);
        if (data.length < end) {
          neededBytes = end;
          break;
        }
        handle(head, data.toString('utf8', headEnd + 4, end), reply);
        data = data.subarray(end);
      }
      return data;
    }

    // A system that is being stopped resets its connections.
    socket.setNoDelay(true).on('error', () => undefined);
    socket.on('data', (chunk) => {
      chunks.push(chunk);
      if ((heldBytes += chunk.length) < neededBytes) return;
      try {
        const rest = consume(chunks.length === 1 ? chunk : Buffer.concat(chunks));
        chunks = rest.length > 0 ? [rest] : [];
        heldBytes = rest.length;
      } catch (error) {
        fail(error);
        socket.destroy();
      }
    });
  });
  await once(server.listen(0, '127.0.0.1', 4096), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
