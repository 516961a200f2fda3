import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Simulator } from '../simulators';
import { startServices } from '../support/services';
import { Cluster, isDispatcher, MEMBERS } from './cluster';
import { Providers, TIMEOUT_MS } from './providers';
import { seeded } from './random';

export type Services = Awaited<ReturnType<typeof startServices>>;

export interface Stage {
  services: Services;
  cluster: Cluster;
  providers: Providers;
  /** The share of the campaign that has reached a provider. */
  progress(): number;
  note(line: string): void;
}

interface Fault {
  /** Faults overlap, unless they have the same target. */
  target: string;
  name: string;
  /** Resolves once it is over. */
  inflict(): Promise<unknown>;
}

const PAST_LOCK_MS = 6000;
const PAST_LEASE_MS = TIMEOUT_MS + 17_000;
/** The last fault is due at this share of the campaign. */
const LAST_SHARE = 0.7;
/** A campaign that one fault has stalled gets the next all the same. */
const LONGEST_GAP_MS = 1500;

async function cutOff(simulators: Simulator[], ms: number) {
  await Promise.all(simulators.map((simulator) => simulator.close()));
  await delay(ms);
  await Promise.all(simulators.map((simulator) => simulator.reopen()));
}

/** Every process is killed and frozen, and every service and provider fails. The seed picks how, and in which order. */
export function planFaults(seed: number, { services, cluster, providers }: Stage): Fault[] {
  const { next, between, pick } = seeded(seed, 'faults');
  const sleeper = pick([undefined, ...MEMBERS.filter(isDispatcher)]);
  const faults = MEMBERS.flatMap((member): Fault[] => {
    const downMs = between(0, 1000);
    const frozenMs = member === sleeper ? PAST_LEASE_MS : pick([between(300, 1500), between(1500, 3000), PAST_LOCK_MS]);
    async function kill() {
      if (await cluster.kill(member)) await delay(downMs).then(() => cluster.start(member));
    }
    async function freeze() {
      cluster.signal(member, 'SIGSTOP');
      await delay(frozenMs);
      cluster.signal(member, 'SIGCONT');
    }
    const killing = { target: member, name: `kill ${member}`, inflict: kill };
    const freezing = { target: member, name: `freeze ${member} for ${frozenMs} ms`, inflict: freeze };
    // A kill would have to wait out the long freeze, and would then come after the campaign.
    return member === sleeper ? [freezing] : [killing, freezing];
  });
  for (const target of ['postgres', 'rabbitmq', 'redis'] as const) {
    const how = target === 'postgres' ? 'restart' : pick(['restart', 'wipe'] as const);
    faults.push({ target, name: `${how} ${target}`, inflict: services[target][how] });
  }
  for (const ranks of [['primary'], pick([['fallback'], ['primary', 'fallback']])] as ('primary' | 'fallback')[][]) {
    const [ms, simulators] = [between(500, 2500), ranks.flatMap((rank) => providers[rank])];
    const name = `cut off ${ranks.join(' and ')} for ${ms} ms`;
    faults.push({ target: 'providers', name, inflict: () => cutOff(simulators, ms) });
  }
  // What a dispatcher leaves behind waits for a lease, so those faults lean early and the wait overlaps the others.
  const placed = faults.map((fault) => ({ fault, place: next() * (isDispatcher(fault.target) ? 0.6 : 1) }));
  return placed.sort((a, b) => a.place - b.place).map(({ fault }) => fault);
}

async function until(holds: () => boolean, atMostMs: number) {
  for (const deadline = Date.now() + atMostMs; !holds() && Date.now() < deadline; ) await delay(10);
}

/** Gives how many faults there were, and how many began while the campaign was under way. */
export async function inflictFaults(faults: Fault[], { providers, progress, note }: Stage) {
  const busy = new Map<string, Promise<unknown>>();
  let midCampaign = 0;

  async function inflict(fault: Fault) {
    // Just as a provider takes a message, whose sender then has yet to hear the answer.
    if (isDispatcher(fault.target)) await Promise.race([once(providers.events, 'campaign'), delay(LONGEST_GAP_MS)]);
    if (progress() < 1) midCampaign++;
    note(fault.name);
    await fault.inflict();
  }

  await until(() => progress() > 0, 30_000);
  for (const [index, fault] of faults.entries()) {
    await until(() => progress() >= (LAST_SHARE * (index + 1)) / faults.length, LONGEST_GAP_MS);
    const inflicting = Promise.resolve(busy.get(fault.target)).then(() => inflict(fault));
    inflicting.catch(() => undefined);
    busy.set(fault.target, inflicting);
  }
  await Promise.all(busy.values());
  return { count: faults.length, midCampaign };
}

/** Answers 503 until the function that it gives is called. Cutting calls instead would leave their outcomes unknown. */
function goDown(simulators: Simulator[]) {
  const scripts = simulators.map(({ script }) => script);
  for (const simulator of simulators) simulator.script = () => 'ERROR';
  return () => simulators.forEach((simulator, index) => (simulator.script = scripts[index]));
}

/** The primary goes down mid-campaign, and then the fallback too for a third as long. Gives what went wrong. */
export async function inflictOutage(primaryDownMs: number, { providers, progress, note }: Stage) {
  const { primary, fallback } = providers;
  await until(() => progress() >= 0.05, 30_000);
  note('the primary goes down');
  const mendPrimary = goDown(primary);
  const before = progress();
  await delay(primaryDownMs);
  const carried = progress() - before;
  const midCampaign = Number(before < 1) + Number(progress() < 1);
  note('the fallback goes down');
  const mendFallback = goDown(fallback);
  await delay(Math.max(primaryDownMs / 3, 8000));
  note('both come back');
  mendPrimary();
  mendFallback();
  return { count: 2, midCampaign, problem: carried > 0.25 ? undefined : 'the fallback did not carry the campaign' };
}
