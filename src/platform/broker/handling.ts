import { pause } from '../clock';
import { Consumption, UnreadableMessage } from './broker';

/** Keeps a message whose handler fails at once from spinning. */
const RETURN_PAUSE_MS = 500;

export type Verdict = 'done' | 'again' | 'unreadable';

/** Runs a handler and says what becomes of its message. `stopping` cuts short the pause after a failure. */
export async function handleMessage(
  consumption: Consumption,
  message: unknown,
  stopping: AbortSignal,
  report: (error: unknown) => void,
): Promise<Verdict> {
  try {
    await consumption.handle(message);
    return 'done';
  } catch (error) {
    report(error);
    if (error instanceof UnreadableMessage) return 'unreadable';
    await pause(RETURN_PAUSE_MS, stopping);
    return 'again';
  }
}
