import { ReadReq, ReadResp } from '@eventstore/db-client/generated/streams_pb';
import { Position, START } from '../event-log';
import { Connection } from './connection';
import { logBackwards, positionOf, Recorded } from './messages';
import { noAnswer } from './patience';

export interface Scan {
  /** The read fails after a silence this long. There is no limit on the whole, so a long stream is read to its end. */
  answerMs: number;
  /** Answers whether to go on. */
  take(event: Recorded): boolean;
  /** How long a silence may last before the read stops with what it has, if that is enough. */
  linger?: { ms: number; enough(): boolean };
  signal?: AbortSignal;
}

/** Resolves to whether the server said that there is no more. A missing stream has no events. */
export function scan(connection: Connection, request: ReadReq, options: Scan): Promise<boolean> {
  const { answerMs, take, linger, signal } = options;
  return new Promise((resolve, reject) => {
    let finished = false;
    const silence = setTimeout(() => finish(false, noAnswer(answerMs)), answerMs);
    const lull = linger && setTimeout(() => linger.enough() && stop(), linger.ms);
    const stop = (): void => finish(false);

    function finish(complete: boolean, error?: unknown): void {
      finished = true;
      clearTimeout(silence);
      clearTimeout(lull);
      signal?.removeEventListener('abort', stop);
      hangUp();
      if (error) reject(error);
      else resolve(complete);
    }

    function receive(response: ReadResp): void {
      const event = response.getEvent()?.getEvent();
      if (finished || !event) return;
      silence.refresh();
      lull?.refresh();
      try {
        if (!take(event)) stop();
      } catch (error) {
        finish(false, error);
      }
    }

    const hangUp = connection.call({
      start: (stub, ...callArguments) => stub.read(request, ...callArguments).on('data', receive),
      onEnd: (error) => finish(true, error),
    });
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
  });
}

export async function findFirst(
  connection: Connection,
  request: ReadReq,
  options: Omit<Scan, 'take'> & { where?(event: Recorded): boolean },
): Promise<Recorded | undefined> {
  let found: Recorded | undefined;
  function take(event: Recorded): boolean {
    if (options.where?.(event) ?? true) found = event;
    return !found;
  }
  await scan(connection, request, { ...options, take });
  return found;
}

/** The position of the last event of any kind. */
export async function readHead(connection: Connection, options: Omit<Scan, 'take'>): Promise<Position> {
  const last = await findFirst(connection, logBackwards({ count: 1 }), options);
  return last ? positionOf(last) : START;
}
