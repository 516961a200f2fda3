import { SECOND_MS } from '../domain/vocabulary';
import { Settings } from './settings';

/** Resolves at the first SIGTERM or SIGINT. Later ones are ignored, since a shell and npm each pass one on. */
export function untilSignalled(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => resolve());
  });
}

/** Draining takes no longer than a provider's timeout, unless the log is down; leases then cover what is left. */
export async function stopWithin({ providers }: Settings, stop: () => Promise<unknown>): Promise<void> {
  const patienceMs = Math.max(0, ...providers.map(({ timeoutMs }) => timeoutMs)) + 20 * SECOND_MS;
  const giveUp = setTimeout(() => {
    process.stderr.write(
      'Stopped before everything was recorded; attempts in flight will be settled when their leases end.\n',
    );
    process.exit(1);
  }, patienceMs);
  await stop();
  clearTimeout(giveUp);
}
