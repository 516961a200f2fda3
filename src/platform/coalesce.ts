interface Waiting<In, Out> {
  input: In;
  resolve(output: Out): void;
  reject(error: unknown): void;
}

/**
 * Serves concurrent calls with one call of `run`, which answers in order. Runs never overlap, and each starts after
 * the calls that it serves, so its reads are fresh. There is no timer: an idle caller waits one turn of the event loop.
 */
export function coalesce<In, Out>(
  run: (inputs: In[]) => Promise<Out[]>,
  maxInputs = 1000,
): (input: In) => Promise<Out> {
  const waiting: Waiting<In, Out>[] = [];
  let running = false;

  async function drain(): Promise<void> {
    while (waiting.length > 0) {
      const group = waiting.splice(0, maxInputs);
      try {
        const outputs = await run(group.map(({ input }) => input));
        group.forEach(({ resolve }, index) => resolve(outputs[index]));
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
    }
    running = false;
  }

  return (input) =>
    new Promise((resolve, reject) => {
      waiting.push({ input, resolve, reject });
      if (running) return;
      running = true;
      setImmediate(drain);
    });
}

/** For work that takes no input: all who ask together share one run, which starts after they asked. */
export function shared<Out>(run: () => Promise<Out>): () => Promise<Out> {
  return coalesce(async (callers: void[]) => {
    const output = await run();
    return callers.map(() => output);
  }, Infinity);
}
