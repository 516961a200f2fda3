import { ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pause } from '../platform/clock';
import { Logger } from '../platform/logger';
import { Duties } from './duties';

const RESTART_PAUSE_MS = 1000;
/** With three times V8's usual room for new objects, most of a message's garbage is dead before it is first copied. */
const NODE_FLAGS = ['--max-semi-space-size=48'];

/** Keeps a child running these duties. */
export function superviseChild(duties: Duties, port: string, logger: Logger): { stop(): Promise<void> } {
  const stopping = new AbortController();
  let child: ChildProcess | undefined;

  async function supervise(): Promise<void> {
    while (!stopping.signal.aborted) {
      child = fork(join(__dirname, 'child-main'), [JSON.stringify(duties)], {
        env: { ...process.env, PORT: port },
        execArgv: [...NODE_FLAGS, ...process.execArgv],
      });
      const [code, signal] = await once(child, 'exit').catch(() => []);
      if (!stopping.signal.aborted) logger.error({ code, signal }, 'A child process ended and will start again');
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
