/** Everything else that users call. */
import { strict as assert } from 'node:assert';
import { completion, isOver, jobOf, jobWhen, launchJob, planCampaign, runCampaign } from '../campaigns';
import { COHORTS, idOf, tokenOf } from '../messages';
import { Options, recipientsOf, sizesOf } from '../options';
import { checkAudience, ensureRecipients, prepareImport } from '../recipients';
import { describe, describeIdling, describeLatencies, duration, measure, verdict, whole } from '../report';
import { withScope } from '../scope';
import { CLIENTS, warmUp, withCodes } from '../sends';
import { prepare, serve, System, withSystem } from '../system';
import { fromClients, nowMs, sample, timeMs } from '../timing';
import { timeHistory, timeRecipientPages } from './reads';
import { timeSubscribers } from './subscribers';
import { prepareWebhooks } from './webhooks';

const RECIPIENTS = 100_000;
const MOST_SUBSCRIBERS = 1000;
const START_UP_TARGET_MS = 2000;
const SLOW_SAMPLES = 10;

interface Context {
  system: System;
  options: Options;
  /** A finished email campaign to everyone, run for the first workload that asks. */
  mailed(): ReturnType<typeof runCampaign>;
}

/** Prepares, and gives the part that is measured. */
type Workload = (context: Context) => Promise<() => Promise<string>>;

const WORKLOADS: Record<string, Workload> = {
  async push({ system }) {
    const register = `mutation($id: ID!, $token: String!) {
      registerDevice(recipientId: $id, platform: FCM, token: $token) { id } }`;
    const count = Math.ceil(system.recipients / 10);
    const add = (at: number) => system.ask(register, { id: idOf(at * 10), token: tokenOf(at * 10) });
    const devices = async () => ({ count, elapsedMs: await timeMs(() => fromClients(CLIENTS, count, add)) });
    await measure(system, 'devices', devices, describe);
    return async () => describe(await runCampaign(system, { channel: 'PUSH', step: 10 }));
  },

  async smtp({ system }) {
    const enable = (enabled: boolean) =>
      system.ask(`mutation { setProviderEnabled(name: "sendgrid", enabled: ${enabled}) { name } }`);
    await enable(false);
    return async () => describe(await runCampaign(system, { channel: 'EMAIL', step: 20 }).finally(() => enable(true)));
  },

  async filter({ system }) {
    return async () =>
      `one in ${whole(COHORTS)}: ${describe(await runCampaign(system, { channel: 'SMS', step: COHORTS }))}`;
  },

  async count({ system }) {
    const time = async (step: number) =>
      describeLatencies(await sample(SLOW_SAMPLES, () => checkAudience(system, step)));
    return async () => `everyone: ${await time(1)}; one in ${whole(COHORTS)}: ${await time(COHORTS)}`;
  },

  /** The jobs are scheduled and then cancelled, so that one does not slow the launch of the next. */
  async launch({ system }) {
    const { input } = await planCampaign(system, { channel: 'EMAIL', step: 10 });
    const sendAt = new Date(Date.now() + 86_400_000).toISOString();
    return async () => {
      const ids: string[] = [];
      const launch = async (at: number) =>
        ids.push(await launchJob(system, { ...input, campaignId: `later${at}`, sendAt }));
      const latencies = await sample(SLOW_SAMPLES, launch);
      for (const id of ids) await system.ask('mutation($id: ID!) { cancelJob(id: $id) { id } }', { id });
      return describeLatencies(latencies);
    };
  },

  async duplicates({ system, mailed }) {
    const { input, count } = await mailed();
    return async () => {
      const startedMs = nowMs();
      const job = await jobWhen(system, await launchJob(system, input), isOver);
      assert.deepEqual([job.status, job.skippedDuplicate, job.sent], ['COMPLETED', count, 0]);
      return describe({ count, elapsedMs: nowMs() - startedMs });
    };
  },

  async webhooks({ system, mailed }) {
    const { id, count } = await mailed();
    return prepareWebhooks(system, id, Math.ceil(count / 10));
  },

  async history({ system, mailed }) {
    await mailed();
    return () => timeHistory(system);
  },

  async recipients({ system }) {
    return () => timeRecipientPages(system);
  },

  async replay({ system }) {
    const { tag, count, input } = await planCampaign(system, { channel: 'SMS', step: 10, refusing: true });
    const id = await launchJob(system, { ...input, autoPause: false });
    assert.equal((await jobWhen(system, id, isOver, 200)).failed, count);
    await system.simulator.accept(tag);
    return async () => {
      const startedMs = nowMs();
      assert.equal(await system.ask('mutation($id: ID!) { replayDeadLetters(filter: { jobId: $id }) }', { id }), count);
      const answeredMs = nowMs() - startedMs;
      await jobWhen(system, id, ({ failed }) => failed === 0);
      const elapsedMs = (await completion(system, id, { tag, count })) - startedMs;
      return `${describe({ count, elapsedMs })}; answered in ${duration(answeredMs)}`;
    };
  },

  async subscribers({ system }) {
    return () => timeSubscribers(system, Math.min(MOST_SUBSCRIBERS, system.recipients));
  },

  async import({ system }) {
    const count = system.recipients;
    const run = await prepareImport(system, count);
    return async () => {
      const result = await withCodes(system, async () => ({ count, elapsedMs: await timeMs(run) }));
      await system.settle();
      await checkAudience(system, 10);
      return describe(result);
    };
  },

  async rebuild({ system, mailed }) {
    const { id } = await mailed();
    const before = await jobOf(system, id);
    const { sent } = await system.ask('{ totals { sent } }');
    const time = () => timeMs(() => system.runCommand('rebuild'));
    return async () => {
      const elapsedMs = await (system.kind === 'embedded' ? system.whileStopped(time) : time());
      await system.settle();
      assert.deepEqual(await jobOf(system, id), before);
      await checkAudience(system, 1);
      return `${duration(elapsedMs)} with ${whole(system.recipients)} recipients and ${whole(sent)} sent`;
    };
  },

  async idle({ system, options }) {
    return () => describeIdling(system, options.idleSeconds);
  },
};

export const WIDTH = [...Object.keys(WORKLOADS), 'startup'];

function timeStartUp() {
  return withScope(async (scope) => {
    const site = await prepare(scope, 'embedded');
    const start = () => withScope(async (inner) => (await serve(inner, site)).startUpMs);
    const [firstMs, againMs] = [await start(), await start()];
    const target = `target under 2 s: ${verdict(Math.max(firstMs, againMs) < START_UP_TARGET_MS)}`;
    console.log(`\nembedded\n  startup     ready in ${duration(firstMs)}, again in ${duration(againMs)} (${target})`);
  });
}

export async function width(names: string[], options: Options) {
  const chosen = names.filter((name) => name in WORKLOADS);
  for (const kind of chosen.length > 0 ? sizesOf(options) : []) {
    await withSystem(kind, { fcmAndSmtp: true }, async (system) => {
      await ensureRecipients(system, recipientsOf(options, RECIPIENTS));
      await warmUp(system);
      let mailing: ReturnType<typeof runCampaign> | undefined;
      const mailed = () => (mailing ??= runCampaign(system, { channel: 'EMAIL' }));
      for (const name of chosen)
        await measure(system, name, await WORKLOADS[name]({ system, options, mailed }), String);
    });
  }
  if (names.includes('startup')) await timeStartUp();
}
