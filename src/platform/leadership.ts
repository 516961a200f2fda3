import { pause } from './clock';
import { Platform } from './platform';
import { randomId } from './random';

const LOCK_MS = 4500;
const RENEW_MS = 1500;
const RETRY_MS = 1000;

/** A signal that aborts with `parent`, or by itself. Call `abort` when done with it. */
export function childController(parent: AbortSignal): AbortController {
  const child = new AbortController();
  const abort = (): void => child.abort();
  if (parent.aborted) abort();
  parent.addEventListener('abort', abort);
  child.signal.addEventListener('abort', () => parent.removeEventListener('abort', abort));
  return child;
}

/**
 * Runs `work` unless another process is running it, and says whether it did. The lock only saves effort: all that runs
 * under one is safe to run twice, so when the lock's store is down, every process goes ahead.
 */
export async function exclusively(
  { coordination }: Platform,
  name: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<boolean> {
  const owner = randomId();
  const lock = (): Promise<boolean> => coordination.lock(name, owner, LOCK_MS).catch(() => true);
  if (!(await lock())) return false;
  const term = childController(signal);
  const renewal = setInterval(() => void lock().then((held) => held || term.abort()), RENEW_MS);
  try {
    await work(term.signal);
    return true;
  } finally {
    clearInterval(renewal);
    term.abort();
    await coordination.unlock(name, owner).catch(() => undefined);
  }
}

/** Keeps `work` running in one process until `signal` aborts, through failures of the work and of that process. */
export async function lead(
  platform: Platform,
  name: string,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  while (!signal.aborted) {
    const finished = await exclusively(platform, name, signal, work).catch((err) => {
      platform.logger.error({ err, task: name }, 'A background task failed and will start again');
      return false;
    });
    if (!finished) await pause(RETRY_MS, signal);
  }
}
