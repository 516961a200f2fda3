import { once } from 'node:events';
import { AddressInfo, Server, Socket } from 'node:net';
import { WebhookRequest } from '../../src/dispatch/providers/provider';
import { Receipt } from '../../src/domain/message';

/** A message as its recipient would get it. For SMS and push, `text` is the body and `subject` the title. */
export interface Accepted {
  to: string;
  text: string;
  subject?: string;
  html?: string;
  from?: string;
  senderName?: string;
  replyTo?: string;
  /** Of an email, with names in lower case. */
  headers: Record<string, string>;
  notificationId?: string;
  /** The provider's own id. */
  reference: string;
  /** Where the sender asked for receipts. */
  callbackUrl?: string;
  ttlSeconds?: number;
  idempotencyKey?: string;
  link?: string;
  data?: Record<string, string>;
  collapseKey?: string;
}

export type Refusing = 'ERROR' | 'THROTTLE' | 'UNAUTHORIZED' | 'BAD_ADDRESS' | 'BAD_CONTENT' | 'STOP';

/** `HANG` and `DROP` accept the message, then never answer or cut the connection. Most know no `STOP`. */
export type Answer = 'OK' | 'HANG' | 'DROP' | Refusing;

/** A reply given word for word, with nothing accepted. For SMTP, `status` is the code that answers `RCPT TO`. */
export interface RawReply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

/** Asked about each message of each request. `request` counts from 1. */
export type Script = (to: string, request: number) => Answer | RawReply | undefined;

export interface SimulatorOptions {
  /** In the providers file. Default: the type. */
  name?: string;
  port?: number;
  script?: Script;
  /** Between taking a request and answering it. */
  delayMs?: number;
  /** False keeps `accepted` empty, for long runs. */
  record?: boolean;
  onAccepted?(message: Accepted): void;
}

export interface Report {
  kind: Receipt['kind'];
  /** `STOP` and `START` need only `to`. */
  message: Pick<Accepted, 'to'> & Partial<Accepted>;
  /** Default: now. */
  at?: number;
}

/** `script` and `delayMs` may be changed at any time. */
export interface Simulator extends Pick<SimulatorOptions, 'script' | 'delayMs'> {
  /** For the providers file. */
  entry: Record<string, unknown>;
  port: number;
  accepted: Accepted[];
  counts: { accepted: number; requests: number; connections: number; bytes: number };
  /** The signed requests by which the provider would make these reports. */
  webhooks?(reports: Report[], webhookUrl: string): WebhookRequest[];
  /** Cuts every connection and refuses new ones. */
  close(): Promise<void>;
  /** Listens again on the same port. */
  reopen(): Promise<void>;
}

/** Listens on loopback and keeps the state that all simulators have. */
export async function listen(server: Server, options: SimulatorOptions) {
  const sockets = new Set<Socket>();
  const open = async (port: number) => void (await once(server.listen(port, '127.0.0.1', 4096), 'listening'));
  const simulator: Simulator = {
    entry: {},
    port: 0,
    accepted: [],
    counts: { accepted: 0, requests: 0, connections: 0, bytes: 0 },
    script: options.script,
    delayMs: options.delayMs,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      sockets.forEach((socket) => socket.destroy());
      await closed;
    },
    reopen: () => open(simulator.port),
  };
  server.on('connection', (socket: Socket) => {
    simulator.counts.connections++;
    sockets.add(socket.setNoDelay(true).once('close', () => sockets.delete(socket)));
  });
  await open(options.port ?? 0);
  simulator.port = (server.address() as AddressInfo).port;

  return {
    simulator,
    sockets,
    accept(message: Accepted) {
      simulator.counts.accepted++;
      if (options.record !== false) simulator.accepted.push(message);
      options.onAccepted?.(message);
    },
    afterDelay(answer: () => void) {
      if (simulator.delayMs) setTimeout(answer, simulator.delayMs);
      else answer();
    },
  };
}

/** For providers that sign nothing. */
export const WEBHOOK_SECRET = 'simulated-webhook-secret';

let lastId = 0;

/** Hexadecimal, and unique in the process. */
export function nextId(length = 32) {
  return (++lastId).toString(16).padStart(length, '0');
}

export function isEmailAddress(value: unknown) {
  return typeof value === 'string' && /^[^\s@<>,]+@[^\s@<>,.]+(\.[^\s@<>,.]+)+$/.test(value);
}

export function lowerCaseKeys(headers: Record<string, string> = {}) {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}
