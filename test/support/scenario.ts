import { afterEach } from 'vitest';
import { SIMULATORS, SimulatorOptions } from '../simulators';
import { apiOf } from './api';
import { startTidings, TidingsOptions } from './app';

/** Starts servers and simulators that are stopped when the test ends. Call it once, at the top of a file. */
export function scenarios() {
  let cleanups: (() => Promise<unknown>)[] = [];
  afterEach(async () => {
    const due = cleanups.reverse();
    cleanups = [];
    for (const cleanup of due) await cleanup();
  });
  return {
    async start(options: TidingsOptions = {}) {
      const tidings = await startTidings(options);
      cleanups.push(tidings.stop);
      return Object.assign(tidings, apiOf(tidings));
    },
    async simulate(type: keyof typeof SIMULATORS, options: SimulatorOptions = {}) {
      const simulator = await SIMULATORS[type](options);
      cleanups.push(simulator.close);
      return simulator;
    },
  };
}

export type Running = Awaited<ReturnType<ReturnType<typeof scenarios>['start']>>;

export const addressesOf = ({ accepted }: { accepted: { to: string }[] }) => accepted.map(({ to }) => to).sort();

/** The sums that the schema promises of a final job. */
export function sumsOf(job: any, channels = 1) {
  const ended = job.sent + job.failed + job.skipped + job.digested + job.expired + job.cancelled;
  return { scanned: job.scanned * channels - job.enqueued - job.skippedDuplicate, enqueued: job.enqueued - ended };
}

export const BALANCED = { scanned: 0, enqueued: 0 };

/** Every row of every table, in a fixed order. */
export async function dumpTables({ service }: Running, tables: readonly string[]) {
  const dump: Record<string, string[]> = {};
  for (const table of tables) {
    const rows = await service.database.bulk
      .selectFrom(table as any)
      .selectAll()
      .execute();
    dump[table] = rows.map((row) => JSON.stringify(row)).sort();
  }
  return dump;
}
