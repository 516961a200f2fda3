import { setTimeout as delay } from 'node:timers/promises';

/** The system's monotonic clock, which reads the same in every process. */
export const nowMs = () => Number(process.hrtime.bigint()) / 1e6;

export async function timeMs(work: () => Promise<unknown>) {
  const startedMs = nowMs();
  await work();
  return nowMs() - startedMs;
}

/** Asks at a fixed pace, since a growing pause would be counted as the time of what is awaited. */
export async function poll(what: string, holds: () => Promise<boolean>, { everyMs = 20, timeoutMs = 300_000 } = {}) {
  const deadlineMs = nowMs() + timeoutMs;
  while (!(await holds())) {
    if (nowMs() > deadlineMs) throw new Error(`Gave up waiting for ${what} after ${timeoutMs / 1000} s.`);
    await delay(everyMs);
  }
}

/** Does `work` for each number below `count`, from this many clients that each wait for their answer. */
export async function fromClients(clients: number, count: number, work: (index: number) => Promise<unknown>) {
  let next = 0;
  const client = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: clients }, client));
}

export interface Latencies {
  count: number;
  p50Ms: number;
  p99Ms: number;
  maxMs: number;
}

export function latenciesOf(samplesMs: number[]): Latencies {
  const sorted = [...samplesMs].sort((a, b) => a - b);
  const at = (share: number) => sorted[Math.ceil(sorted.length * share) - 1];
  return { count: sorted.length, p50Ms: at(0.5), p99Ms: at(0.99), maxMs: at(1) };
}

export async function sample(times: number, work: (index: number) => Promise<unknown>) {
  const samplesMs: number[] = [];
  for (let index = 0; index < times; index++) samplesMs.push(await timeMs(() => work(index)));
  return latenciesOf(samplesMs);
}
