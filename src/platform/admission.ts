/** Runs `work` once there is room for `size` more. */
export type Admit = <Result>(size: number, work: () => Promise<Result>) => Promise<Result>;

/** Work starts in order of arrival whenever less than `capacity` is running, so no size is too large to start. */
export function createAdmission(capacity: number): Admit {
  const waiting: { size: number; start(): void }[] = [];
  let running = 0;

  function startWaiting(): void {
    while (running < capacity) {
      const next = waiting.shift();
      if (!next) return;
      running += next.size;
      next.start();
    }
  }

  return async (size, work) => {
    await new Promise<void>((start) => {
      waiting.push({ size, start });
      startWaiting();
    });
    try {
      return await work();
    } finally {
      running -= size;
      startWaiting();
    }
  };
}
