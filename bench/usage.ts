/** CPU time and memory from /proc. Elsewhere, and for servers in containers, there are no figures. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;
const SERVERS: Record<string, string> = { postgres: 'PostgreSQL', 'beam.smp': 'RabbitMQ', 'redis-server': 'Redis' };

export interface Parties {
  serverPid: number;
  simulatorPid: number;
}

function read(pid: number, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    // It has ended since it was listed.
    return '';
  }
}

function processes() {
  return (existsSync('/proc') ? readdirSync('/proc') : [])
    .map(Number)
    .filter(Boolean)
    .flatMap((pid) => {
      const [, name, rest] = /\((.*)\) (.*)/.exec(read(pid, 'stat')) ?? [];
      if (!rest) return [];
      const fields = rest.split(' ').map(Number);
      const [ownSeconds, reapedSeconds] = [11, 13].map((at) => (fields[at] + fields[at + 1]) / TICKS_PER_SECOND);
      return [{ pid, name, parent: fields[1], ownSeconds, reapedSeconds }];
    });
}

/** CPU seconds so far, by party. `parent` and `child` are the system's own processes, and `commands` its CLI. */
function cpuSeconds({ serverPid, simulatorPid }: Parties) {
  const all = processes();
  const parents = new Map(all.map(({ pid, parent }) => [pid, parent]));
  const isOurs = (pid?: number): boolean => pid === process.pid || (Boolean(pid) && isOurs(parents.get(pid!)));
  const seconds: Record<string, number> = {};
  const add = (party: string, amount: number) => (seconds[party] = (seconds[party] ?? 0) + amount);
  for (const { pid, name, parent, ownSeconds, reapedSeconds } of all) {
    if (pid === serverPid) add('parent', ownSeconds);
    else if (parent === serverPid) add('child', ownSeconds);
    else if (pid === simulatorPid) add('simulator', ownSeconds);
    else if (SERVERS[name] && isOurs(pid)) add(SERVERS[name], ownSeconds + reapedSeconds);
    else if (pid === process.pid) {
      add('driver', ownSeconds);
      add('commands', reapedSeconds);
    }
  }
  return seconds;
}

export async function withCpu<T>(parties: Parties, work: () => Promise<T>) {
  const [before, { serverPid }] = [cpuSeconds(parties), parties];
  const result = await work();
  // A restarted server's counters start again.
  if (parties.serverPid !== serverPid) return { result, cpu: {} as Record<string, number> };
  const used = Object.entries(cpuSeconds(parties)).map(([party, seconds]) => [party, seconds - (before[party] ?? 0)]);
  return { result, cpu: Object.fromEntries(used) as Record<string, number> };
}

/** Since each process started: the parent's, then its children's. */
export function peakMegabytes({ serverPid }: Parties) {
  const children = processes().filter(({ parent }) => parent === serverPid);
  return [serverPid, ...children.map(({ pid }) => pid)].flatMap((pid) => {
    const kilobytes = /VmHWM:\s*(\d+)/.exec(read(pid, 'status'))?.[1];
    return kilobytes ? [(Number(kilobytes) * 1024) / 1e6] : [];
  });
}
