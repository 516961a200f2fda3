import { connect, isIP } from 'node:net';
import { Readable } from 'node:stream';
import type SMTPConnection from 'nodemailer/lib/smtp-connection';
import pLimit from 'p-limit';
import { Deadline } from './common/deadline';
import { Mime } from './common/email';

/** Many servers hang up on a connection that sends more. */
const MAILS_PER_CONNECTION = 100;

export interface SmtpServer {
  host: string;
  port: number;
  secure: boolean;
  requireTLS: boolean;
  ignoreTLS: boolean;
  login?: { user: string; pass: string };
}

export type SmtpResult =
  | { response: string }
  /** `left`: the server was given the mail itself, not just its envelope. */
  | { error: SMTPConnection.SMTPError; left: boolean };

export interface SmtpPool {
  /** Never rejects. */
  send(compose: () => Promise<Mime>): Promise<SmtpResult>;
  close(): void;
}

interface Session {
  smtp: SMTPConnection;
  mails: number;
  /** Settles once the session is ready for a mail. */
  ready: Promise<void>;
  /** Told why the session ended. */
  onEnd?: (error: Error) => void;
  end(error: Error): void;
}

/** Nodemailer's own pool can neither withdraw a mail at a deadline nor tell whether a failed one had left. */
export async function createSmtpPool(server: SmtpServer, size: number, timeoutMs: number): Promise<SmtpPool> {
  const { default: Connection } = await import('nodemailer/lib/smtp-connection/index.js');
  const { login, ...options } = server;
  const limit = pLimit(size);
  const sessions = new Set<Session>();
  let idle: Session[] = [];
  let closed = false;

  function open(): Session {
    const socket = connect(server.port, server.host).setNoDelay(true);
    const smtp = new Connection({
      ...options,
      connection: socket,
      tls: isIP(server.host) ? {} : { servername: server.host },
      greetingTimeout: timeoutMs,
      // This is also what closes an idle session.
      socketTimeout: timeoutMs,
    });
    const end = (error: Error): void => {
      if (!sessions.delete(session)) return;
      idle = idle.filter((other) => other !== session);
      session.onEnd?.(error);
      smtp.close();
      socket.destroy();
    };
    socket.on('error', end);
    smtp.on('error', end).once('end', () => end(new Error('The server closed the connection')));
    const ready = new Promise<void>((resolve) => {
      const logIn = (): void => (login ? smtp.login(login, (error) => (error ? end(error) : resolve())) : resolve());
      socket.once('connect', () => smtp.connect(logIn));
    });
    const session: Session = { smtp, mails: 0, ready, end };
    sessions.add(session);
    return session;
  }

  function release(session: Session): void {
    session.onEnd = undefined;
    if (++session.mails < MAILS_PER_CONNECTION) idle.push(session);
    else session.smtp.quit();
  }

  function transact(session: Session, { envelope, raw }: Mime): Promise<SmtpResult> {
    return new Promise((resolve) => {
      let left = false;
      session.onEnd = (error) => resolve({ error, left });
      // Nodemailer reads this only after the server's go-ahead to DATA.
      const mail = new Readable({
        read() {
          left = true;
          this.push(raw);
          this.push(null);
        },
      });
      void session.ready.then(() =>
        session.smtp.send(envelope, mail, (error, info) => {
          if (error) return session.end(error);
          release(session);
          resolve({ response: info.response });
        }),
      );
    });
  }

  return {
    send: (compose) =>
      new Promise((resolve) => {
        let session: Session | undefined;
        const deadline = new Deadline(timeoutMs);
        const timer = setTimeout(() => {
          if (session) session.end(new Error('Timed out'));
          else resolve({ error: new Error('Timed out'), left: false });
        }, timeoutMs);
        void limit(async () => {
          const mime = await compose();
          if (closed || deadline.isNear()) throw new Error('No connection came in time');
          session = idle.pop() ?? open();
          return transact(session, mime);
        })
          .catch((error: Error) => ({ error, left: false }))
          .then((result) => {
            clearTimeout(timer);
            resolve(result);
          });
      }),
    close() {
      closed = true;
      for (const session of sessions) session.end(new Error('The connection was closed'));
    },
  };
}
