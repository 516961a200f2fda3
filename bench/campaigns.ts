import { strict as assert } from 'node:assert';
import { setTimeout as delay } from 'node:timers/promises';
import { JOB_FIELDS } from '../test/support/api';
import { filterOf } from './messages';
import { Expectation } from './simulator/ledger';
import { System } from './system';
import { nowMs, poll } from './timing';

export type Campaign = Omit<Expectation, 'count' | 'single'>;

export interface Timed {
  count: number;
  elapsedMs: number;
}

export const jobOf = (system: System, id: string) =>
  system.ask(`query($id: ID!) { job(id: $id) { ${JOB_FIELDS} } }`, { id });

export async function launchJob(system: System, input: object): Promise<string> {
  return (await system.ask('mutation($input: CampaignInput!) { launchCampaign(input: $input) { id } }', { input })).id;
}

/** Tells the simulator what is coming, and gives the input that launches it. */
export async function planCampaign(system: System, campaign: Campaign) {
  const { channel, step = 1, html } = campaign;
  const count = Math.ceil(system.recipients / step);
  const tag = await system.simulator.expect({ ...campaign, count });
  const templateId = html ? 'newsletter' : 'offer';
  const input = { campaignId: tag, templateId, channels: [channel], filter: filterOf(step), variables: { code: tag } };
  return { tag, count, input };
}

export async function jobWhen(system: System, id: string, holds: (job: any) => boolean, everyMs = 20) {
  let job: any;
  await poll(`job ${id}`, async () => holds((job = await jobOf(system, id))), { everyMs, timeoutMs: 30 * 60_000 });
  return job;
}

export const isOver = ({ status }: any) => status !== 'QUEUED' && status !== 'RUNNING';

/** Asks about the job only once a second until the provider has it all, so that asking costs the system little. */
export async function completion(system: System, id: string, { tag, count }: { tag: string; count: number }) {
  let arrived = false;
  const arrival = system.simulator.arrival(tag, count).finally(() => (arrived = true));
  if (system.kind === 'baseline') return (await arrival).lastAtMs;
  do await Promise.race([arrival, delay(1000)]);
  while (!arrived && !isOver(await jobOf(system, id)));
  const job = await jobWhen(system, id, isOver, 10);
  const completedMs = nowMs();
  assert(job.status === 'COMPLETED' && job.sent === count, `Not all ${count} were sent: ${JSON.stringify(job)}`);
  await arrival;
  return completedMs;
}

/** From the launch request until the job reads COMPLETED, or for the baseline until its last message arrives. */
export async function runCampaign(system: System, campaign: Campaign) {
  const plan = await planCampaign(system, campaign);
  const startedMs = nowMs();
  const id = await launchJob(system, plan.input);
  return { ...plan, id, elapsedMs: (await completion(system, id, plan)) - startedMs };
}

/** Also finds how much the database grew for each notification. */
export async function withStorage<T extends Timed>(system: System, work: () => Promise<T>) {
  const before = await system.storedBytes();
  const result = await work();
  await system.settle();
  return {
    ...result,
    bytesEach: ((await system.storedBytes()) - before) / result.count,
    isRough: system.kind === 'embedded',
  };
}
