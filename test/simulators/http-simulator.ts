import { createServer, IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { Server } from 'node:net';
import { Accepted, listen, RawReply, Refusing, Simulator, SimulatorOptions } from './simulator';

export interface WireRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

/** One provider's API. */
export interface Wire {
  type: string;
  /** Its fields in the providers file. */
  fields(baseUrl: string): Record<string, unknown>;
  path: RegExp;
  /** Answers requests other than sends. */
  other?(request: WireRequest): RawReply | undefined;
  isAuthorised(request: WireRequest): boolean;
  /** The messages of a request, or the reply to one that breaks the provider's rules. */
  read(request: WireRequest): Accepted[] | RawReply | Promise<Accepted[] | RawReply>;
  isAddress(to: string): boolean;
  /** `culprits` are the places of the messages that the answer is about. */
  refuse(answer: Refusing, culprits: number[]): RawReply;
  /** For a provider that turns down bad addresses and takes the rest of the request. */
  acceptsPartly?: boolean;
  accept(messages: Accepted[], badAddresses: number[]): RawReply;
  webhooks?: Simulator['webhooks'];
}

export async function startHttpSimulator(wire: Wire, options: SimulatorOptions, server: Server = createServer()) {
  const { simulator, accept, afterDelay } = await listen(server, options);
  const baseUrl = `http://127.0.0.1:${simulator.port}`;
  simulator.entry = { name: options.name ?? wire.type, type: wire.type, ...wire.fields(baseUrl), baseUrl };
  simulator.webhooks = wire.webhooks;

  async function decide(request: WireRequest): Promise<RawReply | 'HANG' | 'DROP'> {
    if (request.method !== 'POST' || !wire.path.test(request.url)) return wire.other?.(request) ?? { status: 404 };
    const number = ++simulator.counts.requests;
    simulator.counts.bytes += request.body.length;
    if (!wire.isAuthorised(request)) return wire.refuse('UNAUTHORIZED', []);
    const messages = await wire.read(request);
    if (!Array.isArray(messages)) return messages;

    const answers = messages.map(({ to }) =>
      wire.isAddress(to) ? simulator.script?.(to, number) ?? 'OK' : 'BAD_ADDRESS',
    );
    const placesOf = (wanted: unknown) => answers.flatMap((answer, index) => (answer === wanted ? [index] : []));
    const isTaken = (answer: unknown) => answer === 'OK' || answer === 'HANG' || answer === 'DROP';
    const refusal = answers.find((answer) => !isTaken(answer) && !(wire.acceptsPartly && answer === 'BAD_ADDRESS'));
    if (refusal) return typeof refusal === 'object' ? refusal : wire.refuse(refusal as Refusing, placesOf(refusal));

    messages.forEach((message, index) => isTaken(answers[index]) && accept(message));
    if (answers.includes('HANG')) return 'HANG';
    if (answers.includes('DROP')) return 'DROP';
    return wire.accept(messages, wire.acceptsPartly ? placesOf('BAD_ADDRESS') : []);
  }

  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk));
    request.on('end', async () => {
      const { method = '', url = '', headers } = request;
      const reply = await decide({ method, url, headers, body: Buffer.concat(chunks) }).catch(
        (error): RawReply => ({ status: 400, body: `Malformed request: ${error}` }),
      );
      if (reply === 'HANG') return;
      afterDelay(() => {
        if (reply === 'DROP') return void request.socket.destroy(new Error('Dropped'));
        const isText = typeof reply.body === 'string';
        const body = isText ? (reply.body as string) : JSON.stringify(reply.body) ?? '';
        response.writeHead(reply.status, {
          'content-type': isText ? 'text/plain' : 'application/json',
          'content-length': Buffer.byteLength(body),
          ...reply.headers,
        });
        return void response.end(body);
      });
    });
  });
  return simulator;
}

export function basic(user: string, password: string) {
  return `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;
}

export function jsonOf({ body }: WireRequest) {
  return JSON.parse(body.toString());
}

export function formOf({ body }: WireRequest): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(body.toString()));
}

export function jsonWebhook(payload: unknown, query = '') {
  const headers: IncomingHttpHeaders = { 'content-type': 'application/json' };
  return { method: 'POST', query, headers, body: Buffer.from(JSON.stringify(payload)) };
}
