/** Each is some tens of microseconds of work, so urgent work waits about a millisecond for the event loop. */
const STEPS_PER_TURN = 25;

const waiting: (() => void)[] = [];

function release(): void {
  for (const resume of waiting.splice(0, STEPS_PER_TURN)) resume();
  if (waiting.length > 0) setImmediate(release);
}

/** Bulk work awaits this before each small step, so that hundreds of steps that become ready together do not run as one. */
export function bulkTurn(): Promise<void> {
  return new Promise((resolve) => {
    if (waiting.push(resolve) === 1) setImmediate(release);
  });
}
