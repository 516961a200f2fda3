import { arch, cpus, release, totalmem, type } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { version } from '../package.json';
import { Timed } from './campaigns';
import { System } from './system';
import { Latencies, timeMs } from './timing';
import { peakMegabytes, withCpu } from './usage';

/** For up to a minute after any work, V8 runs full collections to give memory back. */
const REST_BEFORE_IDLING_MS = 60_000;
const PARTIES = ['parent', 'child', 'commands', 'PostgreSQL', 'RabbitMQ', 'Redis', 'simulator', 'driver'];

export const whole = (value: number) => Math.round(value).toLocaleString('en-US');
export const duration = (ms: number) => (ms < 1000 ? `${ms.toFixed(1)} ms` : `${(ms / 1000).toFixed(2)} s`);
export const rateOf = ({ count, elapsedMs }: Timed) => (count * 1000) / elapsedMs;
export const verdict = (isMet: boolean) => (isMet ? 'met' : 'MISSED');

export const describeLatencies = ({ count, p50Ms, p99Ms, maxMs }: Latencies) =>
  `p50 ${duration(p50Ms)}, p99 ${duration(p99Ms)}, max ${duration(maxMs)} of ${whole(count)}`;

export interface Result extends Timed {
  bytesEach?: number;
  /** The size of a SQLite file lags by up to a checkpoint. */
  isRough?: boolean;
  codes?: Latencies;
}

export function describe(result: Result) {
  const { count, elapsedMs, bytesEach, isRough, codes } = result;
  return [
    `${whole(count)} in ${duration(elapsedMs)}, ${whole(rateOf(result))}/s`,
    ...(bytesEach === undefined
      ? []
      : [`${whole(bytesEach)} bytes stored each${isRough ? ' to within a checkpoint' : ''}`]),
    ...(codes ? [`codes ${describeLatencies(codes)}`] : []),
  ].join('; ');
}

export function printMachine() {
  const memory = `${(totalmem() / 2 ** 30).toFixed(1)} GiB`;
  console.log(`Tidings ${version} on Node.js ${process.versions.node}, ${type()} ${release()}`);
  console.log(`${cpus().length} ${arch()} cores (model: ${cpus()[0]?.model}) and ${memory}, shared by every party`);
}

/** Runs a workload, and prints its result with what each party spent on it. */
export async function measure<T>(system: System, name: string, work: () => Promise<T>, words: (result: T) => string) {
  await system.settle();
  const { result, cpu } = await withCpu(system, work);
  console.log(`  ${name.padEnd(12)}${words(result)}`);
  const spent = PARTIES.filter((party) => cpu[party] > 0).map((party) => `${party} ${cpu[party].toFixed(2)}`);
  const peaks = peakMegabytes(system).map(whole);
  if (spent.length > 0) {
    console.log(`${' '.repeat(14)}CPU s: ${spent.join(', ')}; peak RSS so far: ${peaks.join(', ')} MB`);
  }
  return result;
}

export async function describeIdling(system: System, seconds: number) {
  await delay(REST_BEFORE_IDLING_MS);
  const { result: elapsedMs, cpu } = await withCpu(system, () => timeMs(() => delay(seconds * 1000)));
  if (cpu.parent === undefined) return 'not measured: there is no /proc';
  const percent = ((cpu.parent + (cpu.child ?? 0)) * 100_000) / elapsedMs;
  return `${percent.toFixed(2)}% of a core over ${seconds} s (target under 1%: ${verdict(percent < 1)})`;
}

export function printTable(rows: string[][]) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join('  '));
  console.log(`\n${lines.map((line) => line.trimEnd()).join('\n')}`);
}
