import { ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pause } from '../platform/clock';
import { Logger } from '../platform/logger';
import { Duties } from './duties';

const RESTART_PAUSE_MS = 1000;

/** Keeps a child running these duties at a lower CPU priority. */
export function superviseBulkChild(duties: Duties, port: string, logger: Logger): { stop(): Promise<void> } {
  const stopping = new AbortController();
  let child: ChildProcess | undefined;

  async function supervise(): Promise<void> {
    while (!stopping.signal.aborted) {
      child = fork(join(__dirname, 'bulk-main'), [JSON.stringify(duties)], { env: { ...process.env, PORT: port } });
      const [code, signal] = await once(child, 'exit').catch(() => []);
      if (!stopping.signal.aborted) logger.error({ code, signal }, 'The bulk process ended and will start again');
      await pause(RESTART_PAUSE_MS, stopping.signal);
    }
  }

  const supervising = supervise();
  return {
    stop() {
      stopping.abort();
      child?.kill('SIGTERM');
      return supervising;
    },
  };
}
